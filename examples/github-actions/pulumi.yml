# Copy this file to .github/workflows/, in a project where `holdfast init` has run. docs/guide.md explains it.
#
# Set these in the repository:
#   secrets      PULUMI_ACCESS_TOKEN, and your cloud's credentials
#   environment  production-approval, with required reviewers
#
# Holdfast has no public release yet. In each job, replace holdfast-iac/holdfast@v100.3.0 with OWNER/REPO@COMMIT of your
# copy, add `install: source`, and put actions/setup-go before it.
name: Pulumi

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

# A waiting run that a newer one displaces loses nothing: the newer one previews it all again, and asks again.
concurrency: pulumi-${{ github.ref }}

env:
  PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
  # Your cloud's credentials go here too.

jobs:
  preview:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    outputs:
      allow: ${{ steps.holdfast.outputs.allow }}
    steps:
      - uses: actions/checkout@v6
      - uses: pulumi/actions@v6 # With no command, this only installs the CLI.
      - uses: holdfast-iac/holdfast@v100.3.0
        id: holdfast
        with:
          stack: production
          fail-if-approval-needed: false

  # An ordinary release asks nobody.
  up:
    needs: preview
    if: github.event_name == 'push' && needs.preview.outputs.allow == ''
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: pulumi/actions@v6
      - uses: holdfast-iac/holdfast@v100.3.0
        with:
          stack: production
          command: up

  # The reviewers read the preview's summary. Their approval covers what it named, and nothing that came after.
  up-with-approval:
    needs: preview
    if: github.event_name == 'push' && needs.preview.outputs.allow != ''
    runs-on: ubuntu-latest
    environment: production-approval
    permissions:
      actions: read
      contents: read
    steps:
      - uses: actions/checkout@v6
      - uses: pulumi/actions@v6
      - uses: holdfast-iac/holdfast@v100.3.0
        with:
          stack: production
          command: up
          approved-in: production-approval
          allow: ${{ needs.preview.outputs.allow }}
