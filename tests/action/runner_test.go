package action

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

type step struct {
	ID, If, Run, Uses string
	Env, With         map[string]string
}

func load(t *testing.T, into any, path ...string) {
	text, err := os.ReadFile(harness.Root(path...))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, into))
}

// A scope holds the values of GitHub's expressions, by names such as "inputs.stack".
type scope map[string]string

var (
	expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`^(\S+) ([=!])= '(.*)'$`)
)

func (s scope) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(found string) string { return s[strings.Trim(found, "${ }")] })
}

// allows evaluates an `if`, of the few forms that the Action and the example have.
func (s scope) allows(t *testing.T, condition string, failed bool) bool {
	condition, always := strings.CutPrefix(strings.Trim(condition, "${ }"), "!cancelled() && ")
	if condition == "" || failed && !always {
		return !failed
	}
	for term := range strings.SplitSeq(condition, " && ") {
		parts := comparison.FindStringSubmatch(term)
		require.NotNil(t, parts, "the test cannot evaluate %q", term)
		if (s[parts[1]] == parts[3]) != (parts[2] == "=") {
			return false
		}
	}
	return true
}

// An event is what started a run, with its payload.
type event struct{ name, payload string }

func pullRequest(from string) event {
	return event{"pull_request", fmt.Sprintf(
		`{"pull_request": {"number": 7, "head": {"repo": {"full_name": %q}}, "base": {"repo": {"full_name": %q}}}}`, from, repository)}
}

var push = event{"push", "{}"}

// A runner runs the Action in a stack's project, as GitHub's would.
type runner struct {
	*harness.Stack
	*github
	t *testing.T
}

func newRunner(t *testing.T, s *harness.Stack) runner { return runner{s.Through(), newGitHub(t), t} }

// An outcome is that of one use of the Action. Its Result is that of the step which failed, or else of the command.
type outcome struct {
	harness.Result
	outputs       scope
	summary, path string
}

func (r runner) use(e event, with map[string]string) (o outcome) {
	r.t.Helper()
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct{ Steps []step }
	}
	load(r.t, &action, "action.yml")
	values := scope{"github.token": workflowToken, "github.action_repository": "holdfast-iac/holdfast"}
	for name, input := range action.Inputs {
		values["inputs."+name] = values.expand(input.Default)
	}
	for name, value := range with {
		require.Contains(r.t, action.Inputs, name)
		values["inputs."+name] = value
	}

	temp := r.t.TempDir()
	job := r.With("RUNNER_TEMP="+temp, "RUNNER_OS=Linux", "RUNNER_ARCH="+map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH],
		"GITHUB_ACTION_PATH="+harness.Root(), "GITHUB_SERVER_URL="+r.url, "GITHUB_API_URL="+r.url+"/api",
		"GITHUB_REPOSITORY="+repository, "GITHUB_RUN_ID=9").Without("PULUMI_STACK")
	write := func(variable, text string) {
		require.NoError(r.t, os.WriteFile(filepath.Join(temp, variable), []byte(text), 0o644))
		job.Setenv(variable + "=" + filepath.Join(temp, variable))
	}
	read := func(variable string) string {
		text, err := os.ReadFile(filepath.Join(temp, variable))
		require.NoError(r.t, err)
		return string(text)
	}
	write("GITHUB_EVENT_PATH", e.payload)
	write("GITHUB_STEP_SUMMARY", "")
	for _, step := range action.Runs.Steps {
		require.NotContains(r.t, step.Run, "${{", "GitHub would paste text into this script")
		if !values.allows(r.t, step.If, o.Code != 0) {
			continue
		}
		write("GITHUB_OUTPUT", "")
		write("GITHUB_PATH", "")
		cmd := job.Exec("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+values.expand(value))
		}
		if result := job.Run(cmd).NeverSays(workflowToken, personalToken); o.Code == 0 && (result.Code != 0 || step.ID == "run") {
			o.Result = result
		}
		maps.Insert(values, outputsOf(step.ID, read("GITHUB_OUTPUT")))
		if added := strings.TrimSpace(read("GITHUB_PATH")); added != "" {
			o.path = added
			job.Setenv("PATH=" + added + ":" + job.EnvVars()["PATH"])
		}
	}
	o.summary, o.outputs = read("GITHUB_STEP_SUMMARY"), scope{}
	for name, output := range action.Outputs {
		o.outputs[name] = values.expand(output.Value)
	}
	return o
}

// outputsOf reads the lines NAME=VALUE, and the blocks that start with NAME<<DELIMITER.
func outputsOf(id, file string) func(yield func(string, string) bool) {
	return func(yield func(string, string) bool) {
		for file != "" {
			var line string
			line, file, _ = strings.Cut(file, "\n")
			name, value, plain := strings.Cut(line, "=")
			if !plain {
				name, line, _ = strings.Cut(line, "<<")
				value, file, _ = strings.Cut(file, "\n"+line+"\n")
			}
			if !yield("steps."+id+".outputs."+name, value) {
				return
			}
		}
	}
}

// workflow runs the example's jobs, and returns the outcomes of those that ran. between runs after the preview.
// Other steps than Holdfast's only fetch the project and the CLI, which are here.
func (r runner) workflow(e event, between func()) map[string]outcome {
	r.t.Helper()
	var workflow struct {
		Jobs map[string]struct {
			If, Needs, Environment string
			Outputs                map[string]string
			Steps                  []step
		}
	}
	load(r.t, &workflow, "examples", "github-actions", "pulumi.yml")
	order := []string{"preview", "up", "up-with-approval"}
	require.Len(r.t, workflow.Jobs, len(order))

	values, ran := scope{"github.event_name": e.name}, map[string]outcome{}
	for _, name := range order {
		job := workflow.Jobs[name]
		if !values.allows(r.t, job.If, ran[job.Needs].Code != 0) {
			continue
		}
		if job.Needs != "" && between != nil {
			between()
		}
		step := job.Steps[len(job.Steps)-1]
		require.Contains(r.t, step.Uses, "holdfast-iac/holdfast@")
		require.Equal(r.t, job.Environment, step.With["approved-in"])
		for input, value := range step.With {
			step.With[input] = values.expand(value)
		}
		step.With["stack"] = harness.StackName
		ran[name] = r.use(e, step.With)
		for output, value := range ran[name].outputs {
			values["steps."+step.ID+".outputs."+output] = value
		}
		for output, value := range job.Outputs {
			values["needs."+name+".outputs."+output] = values.expand(value)
		}
	}
	return ran
}
