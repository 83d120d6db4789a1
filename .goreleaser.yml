# `make dist` runs this, and makes the wheel and the npm package from its binaries.
version: 2
project_name: holdfast
dist: .cache/release/goreleaser

env:
  - CGO_ENABLED=0

before:
  hooks:
    - env GOWORK=off go -C tools build -o ../.cache/release/ ./release
    - sh -c '.cache/release/release ./provider/cmd/pulumi-resource-openstack >.cache/release/plugin-notices.txt'
    - sh -c '.cache/release/release ./provider/pkg/cmd/holdfast >.cache/release/holdfast-notices.txt'

# The version is the one in provider/version.go, which the SDKs ask for, whatever Git says.
snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &build
    id: plugin
    main: ./provider/cmd/pulumi-resource-openstack
    binary: pulumi-resource-openstack
    # `make dist` puts its PLATFORMS here.
    targets: [darwin_amd64, darwin_arm64, linux_amd64, linux_arm64, windows_amd64, windows_arm64]
    ldflags: [-s -w]
  - <<: *build
    id: holdfast
    main: ./provider/pkg/cmd/holdfast
    binary: holdfast

# Pulumi expects this name, the files at the top, and a tar.gz on Windows too.
archives:
  - id: plugin
    ids: [plugin]
    name_template: &name "{{ .Binary }}-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    files: [LICENSE, NOTICE, {src: .cache/release/plugin-notices.txt, dst: THIRD_PARTY_NOTICES.txt}]
  - id: holdfast
    ids: [holdfast]
    name_template: *name
    files: [LICENSE, NOTICE, {src: .cache/release/holdfast-notices.txt, dst: THIRD_PARTY_NOTICES.txt}]

checksum:
  name_template: checksums.txt

# The release workflow publishes these files together with the packages.
release:
  disable: true
changelog:
  disable: true
