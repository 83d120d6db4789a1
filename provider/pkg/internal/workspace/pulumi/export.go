package pulumi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// Export returns the text of a stack's state, or with "" that of the selected one. It takes no lock. In the middle of an
// update it is at least as new as the start, and on Pulumi Cloud no newer.
func (c CLI) Export(name string, showSecrets bool) ([]byte, error) {
	args := onStack(name, "stack", "export")
	if showSecrets {
		args = append(args, "--show-secrets")
	}
	return c.output(args...)
}

// A State is what a stack holds.
type State struct {
	Resources []*stack.Resource
	// Plugins has the plugin of each provider resource, by the reference to that.
	Plugins map[string]project.Plugin
}

// State exports a stack, and decrypts no secret.
func (c CLI) State(name string) (State, error) {
	out, err := c.Export(name, false)
	if err != nil {
		return State{}, err
	}
	resources, err := stack.Decode(out)
	if err != nil {
		return State{}, err
	}
	return StateOf(resources)
}

// States exports the stacks, a few at a time. Each has its own error.
func (c CLI) States(stacks []Stack) ([]State, []error) {
	states, errs := make([]State, len(stacks)), make([]error, len(stacks))
	var group errgroup.Group
	group.SetLimit(4)
	for i, one := range stacks {
		group.Go(func() error {
			states[i], errs[i] = c.State(one.Name)
			return nil
		})
	}
	_ = group.Wait() // Each has kept its own error.
	return states, errs
}

// StateOf finds the plugins of the resources.
func StateOf(resources []*stack.Resource) (State, error) {
	state := State{resources, map[string]project.Plugin{}}
	for _, r := range resources {
		if name := rules.Package(r.URN.Type()); r.IsProvider() && name != BuiltIn {
			p, err := pluginOf(name, r.Inputs.Map().Mappable())
			if err != nil {
				return State{}, fmt.Errorf("cannot tell which plugin %s uses: %w", r.URN, err)
			}
			state.Plugins[r.Reference()] = p
		}
	}
	return state, nil
}

// Used returns the plugins in order, perhaps more than once.
func (s State) Used() []project.Plugin {
	return slices.SortedFunc(maps.Values(s.Plugins), project.Plugin.Compare)
}

// pluginOf reads a provider's inputs as the engine does. A parameterized package has its base plugin in __internal.
func pluginOf(name string, inputs map[string]any) (project.Plugin, error) {
	internal, hasInternal := inputs["__internal"].(map[string]any)
	if !hasInternal {
		internal = map[string]any{"pluginDownloadURL": inputs["pluginDownloadURL"]}
	}
	if _, parameterized := internal["parameterization"]; parameterized {
		inputs = internal
	}
	base, _ := internal["name"].(string)
	version, _ := inputs["version"].(string)
	p, err := project.NewPlugin(cmp.Or(base, name), version)
	p.Server, _ = internal["pluginDownloadURL"].(string)
	return p, err
}
