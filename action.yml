name: Holdfast
description: Run `pulumi install`, preview or update a stack behind Holdfast, and report what it would destroy.

inputs:
  stack:
    description: The stack's name.
    required: true
  command:
    description: preview or up.
    default: preview
  work-dir:
    description: The project's folder.
    default: .
  args:
    description: More arguments for the command, one on each line, such as --refresh or --show-values.
    default: ""
  allow:
    description: Selectors of what may be destroyed, separated by commas. Give it a preview's output of this name.
    default: ""
  approved-in:
    description: >-
      The name of an environment. The step fails unless a reviewer approved this run for it.
      It needs the permission `actions: read`.
    default: ""
  fail-if-approval-needed:
    description: With false, a preview passes if it has something to approve. Use that where a later job asks for the approval.
    default: "true"
  install:
    description: >-
      release downloads the release that has this Action's version. source builds this Action's own commit, with the Go on PATH.
      none uses the holdfast on PATH.
    default: release
  github-token:
    description: "The token for the pull request's comment. It needs the permission `pull-requests: write`."
    default: ${{ github.token }}

outputs:
  needs-approval:
    description: The exact selectors of what still needs approval, separated by commas. It is empty if nothing does.
    value: ${{ steps.run.outputs.needs-approval }}
  allow:
    description: >-
      The same selectors with their letters escaped. Hand this one to another job, since GitHub drops a job's output
      if it holds the value of a secret.
    value: ${{ steps.run.outputs.allow }}

# Inputs reach the scripts through the environment, since GitHub pastes an expression into a script as code.
runs:
  using: composite
  steps:
    - name: Check the approval
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action/approval"'
      env:
        INPUT_APPROVED_IN: ${{ inputs.approved-in }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}

    - name: Install holdfast
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action/install"'
      env:
        INPUT_INSTALL: ${{ inputs.install }}
        # The runner fills this in only under env: https://github.com/actions/runner/issues/2473
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - name: Run holdfast
      id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action/run"'
      env:
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_WORK_DIR: ${{ inputs.work-dir }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_FAIL_IF_APPROVAL_NEEDED: ${{ inputs.fail-if-approval-needed }}

    # The token is in no step that runs the stack's program.
    - name: Comment
      if: ${{ !cancelled() && steps.run.outputs.report != '' }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action/comment"'
      env:
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_WORK_DIR: ${{ inputs.work-dir }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        REPORT: ${{ steps.run.outputs.report }}
