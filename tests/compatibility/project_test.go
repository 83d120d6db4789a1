package compatibility

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// A project is one that a released `holdfast init` set up, with its stored stack and real volumes and a network.
type project struct {
	*harness.Stack
	t      *testing.T
	cloud  harness.Cloud
	volume string
}

func releasedProject(t *testing.T, folder string) project {
	p := project{Stack: harness.New(t), t: t, cloud: harness.LocalCloud(t)}
	p.Setenv(append(harness.OnCloud(t).Environ(), p.Environ()...)...)
	p.UseStock()
	require.NoError(t, os.Remove(filepath.Join(p.Dir, "Pulumi.yaml")))
	require.NoError(t, os.CopyFS(p.Dir, os.DirFS("testdata/"+folder)))

	create := func(service, path, kind, fields string) string {
		id := p.cloud.Call("POST", service, path, `{"`+kind+`": `+fields+`}`).(map[string]any)[kind].(map[string]any)["id"].(string)
		t.Cleanup(func() {
			if p.cloud.Has(service, path+"/"+id) {
				p.cloud.Call("DELETE", service, path+"/"+id, "")
			}
		})
		return id
	}
	ids := map[string]string{
		"data":  create("volumev3", "/volumes", "volume", `{"name": "data", "size": 1}`),
		"spare": create("volumev3", "/volumes", "volume", `{"name": "spare", "size": 1}`),
		"net":   create("network", "/v2.0/networks", "network", `{"name": "before"}`),
	}
	p.volume = "/volumes/" + ids["data"]
	for _, name := range []string{"data", "spare"} {
		for p.cloud.Get("volumev3", "/volumes/"+ids[name], "volume.status") == "creating" {
			time.Sleep(100 * time.Millisecond)
		}
	}

	text := p.ReadFile("state.json")
	var state struct{ Deployment apitype.DeploymentV3 }
	require.NoError(t, json.Unmarshal([]byte(text), &state))
	for _, r := range state.Deployment.Resources {
		if id, ok := ids[r.URN.Name()]; ok {
			text = strings.ReplaceAll(text, string(r.ID), id)
		}
	}
	p.WriteFile("state.json", text)
	p.Pulumi("stack", "import", "--file", "state.json").Succeeds()
	return p
}

func (p project) holdfast(args ...string) harness.Result {
	return p.Run(p.Exec(harness.Holdfast(p.t), args...))
}

// works checks that the project has no change, takes an ordinary one, and refuses to replace its volume.
func (p project) works() {
	p.Preview().Leaves("data", "net")
	p.Edit("name: before", "name: after")
	p.holdfast("up", "--yes").Succeeds()
	assert.Equal(p.t, "after", p.cloud.Get("network", "/v2.0/networks/"+p.ID("net"), "network.name"))
	p.holdfast("status").Succeeds()

	p.Edit("availabilityZone: nova", "availabilityZone: other")
	p.Up().Fails().Says("holdfast.yaml:4")
	p.Edit("availabilityZone: other", "availabilityZone: nova")
}

func TestAReleasedProjectWorksAsItIs(t *testing.T) {
	t.Parallel()
	p := releasedProject(t, "project")
	p.works()
	assert.Equal(t, read(t, "project/holdfast.yaml"), p.ReadFile("holdfast.yaml"))

	p.Destroy().Fails().Says("holdfast.yaml:4")
	require.True(t, p.cloud.Has("volumev3", p.volume))
	p.With("HOLDFAST_ALLOW=**::data").Destroy().Succeeds()
	assert.False(t, p.cloud.Has("volumev3", p.volume))
}

func TestAReleasedProjectWorksAfterANewInit(t *testing.T) {
	t.Parallel()
	p := releasedProject(t, "project")
	p.holdfast("init", "--yes").Succeeds()
	assert.Contains(t, p.ReadFile("holdfast.yaml"), read(t, "project/holdfast.yaml"))
	assert.Contains(t, p.ReadFile("Pulumi.yaml"), "# The team's own comment.")
	p.works()

	// Pulumi now has the protection, and stops before it deletes the network too.
	p.Pulumi("destroy", "--yes").Fails()
	require.Len(t, p.Resources(), 2)
	p.holdfast("destroy", "--yes", "--allow", "**::data").Succeeds()
	assert.False(t, p.cloud.Has("volumev3", p.volume))

	p.holdfast("init", "--undo", "--yes").Succeeds()
	assert.NotContains(t, p.ReadFile("Pulumi.yaml"), "plugins")
}

// Its last run had a HOLDFAST_ALLOW for spare, which left the mark there without the protect option.
func TestAReleasedProjectWithTheProgramsShimWorksAsItIs(t *testing.T) {
	t.Parallel()
	p := releasedProject(t, "protected")
	assert.Equal(t, 2, p.holdfast("status").Says("not yet in the state", "spare").Code)
	assert.Equal(t, 2, p.holdfast("destroy", "--yes", "--allow", "**::data").Says("--allow '**::spare'").Code)
	p.works()
	assert.True(t, p.Resource("data").Protect && p.Resource("spare").Protect)

	p.holdfast("init", "--yes").Succeeds()
	for _, file := range []string{"Pulumi.yaml", "holdfast.yaml"} {
		assert.Equal(t, read(t, "protected/"+file), strings.Replace(p.ReadFile(file), "name: after", "name: before", 1))
	}

	p.Pulumi("destroy", "--yes").Fails()
	require.Len(t, p.Resources(), 3)
	p.holdfast("destroy", "--yes", "--allow", "holdfast:data").Succeeds()
	assert.False(t, p.cloud.Has("volumev3", p.volume))
}
