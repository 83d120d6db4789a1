# Holdfast's rules for this project. "holdfast status" shows what each one matches.
# A protected resource is neither replaced nor deleted, unless HOLDFAST_ALLOW names it.
rules:
  - resource: "openstack:blockstorage/volume:Volume"
    then: protect
    reason: it holds data
