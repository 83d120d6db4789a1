# Copy this file to .github/workflows/. docs/ci.md explains it.
#
# Set these in the repository:
#   variables  HOLDFAST_REPOSITORY (owner/name of your copy of Holdfast's source), HOLDFAST_REF (a commit of it)
#   secrets    PULUMI_ACCESS_TOKEN, and your cloud's credentials
name: Pulumi

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

concurrency: pulumi-${{ github.ref }}

env:
  PULUMI_STACK: production
  PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
  PULUMI_EXPERIMENTAL: "true" # for update plans

jobs:
  pulumi:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6

      # Holdfast has no published release, so it is built from source.
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.HOLDFAST_REPOSITORY }}
          ref: ${{ vars.HOLDFAST_REF }}
          path: .holdfast
      - uses: actions/setup-go@v6
        with:
          go-version-file: .holdfast/provider/go.mod
          cache-dependency-path: .holdfast/provider/go.sum
      - name: Build holdfast
        run: |
          go -C .holdfast build -o "$RUNNER_TEMP/bin/" ./provider/cmd/holdfast
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      - uses: pulumi/actions@v6 # With no command, this only installs the CLI.
      - run: pulumi install

      # The preview and the plan hold your resources' values. Do not upload them.
      - name: Preview
        id: preview
        run: |
          holdfast run -- pulumi preview --json --show-replacement-steps \
            --save-plan "$RUNNER_TEMP/plan.json" > "$RUNNER_TEMP/preview.json"

      - name: Gate
        id: gate
        if: ${{ !cancelled() && steps.preview.outcome != 'skipped' }}
        run: |
          allow=(
            # What you mean to destroy, for reviewers to see. For example:
            # --allow '**::scratch-volume'
          )
          holdfast check "$RUNNER_TEMP/preview.json" "${allow[@]}" --format markdown > "$RUNNER_TEMP/report.md" || true
          cat "$RUNNER_TEMP/report.md" >> "$GITHUB_STEP_SUMMARY"
          holdfast check "$RUNNER_TEMP/preview.json" "${allow[@]}" --format github

      - name: Comment
        if: ${{ !cancelled() && steps.gate.outcome != 'skipped' && github.event_name == 'pull_request' }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: gh pr comment "$PULL_REQUEST" --body-file "$RUNNER_TEMP/report.md" --edit-last --create-if-none

      # The cloud can move after the preview. Under the plan, Pulumi refuses any step that the gate did not see.
      - name: Up
        id: up
        if: github.event_name == 'push'
        run: holdfast run -- pulumi up --yes --skip-preview --plan "$RUNNER_TEMP/plan.json"
