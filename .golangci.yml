version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocognit
    - misspell
    - revive
    - unconvert
  settings:
    gocognit:
      min-complexity: 25
    # Imports point one way: command and guard, then workspace, then protocol, then core.
    depguard:
      rules:
        command:
          files: ["**/provider/pkg/internal/command/**", "!$test"]
          deny:
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/guard
        guard:
          files: ["**/provider/pkg/internal/guard/**", "!$test"]
          deny:
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/command
        workspace:
          files: ["**/provider/pkg/internal/workspace/**", "!$test"]
          deny:
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/command
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/guard
        protocol:
          files: ["**/provider/pkg/internal/protocol/**", "!$test"]
          deny:
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/command
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/guard
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace
        core:
          files: ["**/provider/pkg/internal/core/**", "!$test"]
          deny:
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/command
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/guard
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace
            - pkg: github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol
            - {pkg: google.golang.org/grpc, desc: core has no gRPC}
            - {pkg: os, desc: core has no processes and no files}
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    rules:
      - {path: _test\.go$, linters: [gocognit]}
      # Nobody outside reads these, and a comment there is for what the name cannot say.
      - {path: /internal/, linters: [revive], text: "^exported: "}

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
