package checktest

import (
	"os"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// The scripts of the example workflow run here as GitHub would run them.
func TestTheExampleWorkflow(t *testing.T) {
	text, err := os.ReadFile(harness.Root("examples", "github-actions", "pulumi.yml"))
	require.NoError(t, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ ID, Run string } }
	}
	require.NoError(t, yaml.Unmarshal(text, &workflow))
	scripts := map[string]string{}
	for _, step := range workflow.Jobs["pulumi"].Steps {
		scripts[step.ID] = step.Run
	}

	s := harness.OnCloud(t)
	s.UseStock()
	require.FileExists(t, harness.Holdfast(t))
	run := func(id string) harness.Result {
		require.NotEmpty(t, scripts[id])
		runner := s.With("RUNNER_TEMP="+s.Dir, "GITHUB_STEP_SUMMARY=summary.md", "PULUMI_EXPERIMENTAL=true")
		return runner.Run(runner.Exec("bash", "-e", "-c", scripts[id])).NeverSays(planted)
	}
	s.Program(`net: {type: "openstack:networking:Network", properties: {valueSpecs: {description: one}}}`)
	run("preview").Succeeds()
	run("gate").Succeeds().Says("::notice title=holdfast check::nothing would be destroyed")
	run("up").Succeeds()
	id := s.ID("net")

	// What comes up after the gate is outside the plan.
	run("preview").Succeeds()
	s.Edit("description: one", "description: two")
	run("up").Fails().Says("plan")
	assert.Equal(t, id, s.ID("net"))

	run("preview").Succeeds()
	assert.Equal(t, 2, run("gate").Says("::error title=holdfast check::Destroyed: replace").Code)
	assert.Contains(t, s.ReadFile("report.md"), "`valueSpecs.description`")
}
