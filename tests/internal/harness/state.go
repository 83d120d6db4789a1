package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
)

func (s *Stack) checkpoint() string {
	return filepath.Join(s.Backend, ".pulumi", "stacks", Project, StackName+".json")
}

// Export returns what `pulumi stack export` would, read straight from the backend. Secrets stay encrypted.
func (s *Stack) Export() apitype.DeploymentV3 {
	s.t.Helper()
	if s.Service != nil {
		var export struct{ Deployment apitype.DeploymentV3 }
		require.NoError(s.t, json.Unmarshal(s.Service.State(StackName), &export))
		return export.Deployment
	}
	data, err := os.ReadFile(s.checkpoint())
	require.NoError(s.t, err)
	var file struct {
		Checkpoint struct{ Latest apitype.DeploymentV3 }
	}
	require.NoError(s.t, json.Unmarshal(data, &file))
	return file.Checkpoint.Latest
}

// Resources returns the state's resources by name, without the stack, providers and those that await deletion.
func (s *Stack) Resources() map[string]apitype.ResourceV3 {
	s.t.Helper()
	found := map[string]apitype.ResourceV3{}
	for _, r := range s.Export().Resources {
		if !r.Delete && !strings.HasPrefix(string(r.Type), "pulumi:") {
			found[r.URN.Name()] = r
		}
	}
	return found
}

// Resource returns one resource of the state.
func (s *Stack) Resource(name string) apitype.ResourceV3 {
	s.t.Helper()
	r, ok := s.Resources()[name]
	require.True(s.t, ok, "the state has no resource named %q", name)
	return r
}

// ID returns a resource's ID.
func (s *Stack) ID(name string) string {
	s.t.Helper()
	return string(s.Resource(name).ID)
}

// Output returns the stored output at a property path, or nil. Numbers are float64.
func (s *Stack) Output(name, property string) any {
	s.t.Helper()
	return at(s.t, s.Resource(name).Outputs, property)
}

// Input returns the stored input at a property path, or nil.
func (s *Stack) Input(name, property string) any {
	s.t.Helper()
	return at(s.t, s.Resource(name).Inputs, property)
}

// EditState changes the state with `pulumi stack import`.
func (s *Stack) EditState(edit func(*apitype.DeploymentV3)) {
	s.t.Helper()
	deployment := s.Export()
	edit(&deployment)
	data, err := json.Marshal(map[string]any{"version": 3, "deployment": deployment})
	require.NoError(s.t, err)
	file := filepath.Join(s.Backend, "edited.json")
	s.write(file, string(data))
	s.Through().Pulumi("stack", "import", "--file", file).Succeeds()
}

// Forget makes a resource's state look as if it were written before a top-level property existed.
func (s *Stack) Forget(name, property string) {
	s.t.Helper()
	require.Contains(s.t, s.Resource(name).Outputs, property)
	s.EditState(func(d *apitype.DeploymentV3) {
		for _, r := range d.Resources {
			if r.URN.Name() != name {
				continue
			}
			delete(r.Inputs, property)
			delete(r.Outputs, property)
			delete(r.Outputs, "__pulumi_raw_state_delta")
			if defaults, ok := r.Inputs["__defaults"].([]any); ok {
				r.Inputs["__defaults"] = slices.DeleteFunc(defaults, func(key any) bool { return key == property })
			}
		}
	})
}

func at(t require.TestingT, document any, property string) any {
	path, err := resource.ParsePropertyPath(property)
	require.NoError(t, err)
	value, _ := path.Get(resource.NewPropertyValue(document))
	return value.Mappable()
}
