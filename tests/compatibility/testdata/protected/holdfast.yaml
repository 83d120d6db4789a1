# Holdfast's rules for this project. "holdfast status" shows what each one matches.
# A protected resource is neither replaced nor deleted until somebody names it.
rules:
  - resource: holdfast:data
    then: protect
  - resource: holdfast:routine
    then: allow
