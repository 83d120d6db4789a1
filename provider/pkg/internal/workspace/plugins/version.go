package plugins

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A VersionHint is what the engine has let out about the version of the plugin that it wants. Either field may be empty.
type VersionHint struct {
	Version string
	// Stored refers to the provider resource in the state that the plugin is loaded for.
	Stored providers.Reference
}

// ResolveUnlisted is [Resolve] for a version that has no entry of its own in the project.
func ResolveUnlisted(p *project.Project, name string, hint VersionHint) (string, error) {
	return outsideRun(func() (string, error) {
		wanted, err := project.NewPlugin(name, hint.Version)
		if err != nil {
			return "", err
		}
		if cli := pulumi.New("", p.Root()); wanted.Version == "" && hint.Stored.URN().IsValid() {
			wanted = stored(cli, hint.Stored)
		} else if wanted.Version == "" {
			wanted = askedFor(cli, p, name)
		}
		if wanted.Version == "" {
			return "", fmt.Errorf("cannot tell which version of the provider %q Pulumi wants; run `holdfast init`, and commit "+
				"what it writes. If that finds no new version, name it: `holdfast init %s@VERSION`", name, name)
		}
		wanted.Server = cmp.Or(wanted.Server, project.Highest(p.Shims(), name).Server)
		return resolve(wanted)
	})
}

// stored returns the plugin of a provider resource, or the zero value if its stack cannot be read.
func stored(cli pulumi.CLI, provider providers.Reference) project.Plugin {
	stacks, _ := cli.Stacks()
	at := slices.IndexFunc(stacks, func(s pulumi.Stack) bool { return path.Base(s.Name) == string(provider.URN().Stack()) })
	if at < 0 {
		return project.Plugin{}
	}
	state, _ := cli.State(stacks[at].Name)
	return state.Plugins[provider.String()]
}

// askedFor returns the unlisted version that the command line or else the program asks for, if there is just one.
func askedFor(cli pulumi.CLI, p *project.Project, name string) project.Plugin {
	for _, source := range []func() ([]project.Plugin, error){onCommandLine, cli.ProgramPlugins} {
		plugins, _ := source() // One that fails asks for none.
		plugins = slices.Compact(slices.DeleteFunc(plugins, func(plugin project.Plugin) bool {
			e, _ := p.EntryFor(plugin)
			return plugin.Name != name || plugin.Version == "" || e.Version != ""
		}))
		if len(plugins) == 1 {
			return plugins[0]
		}
	}
	return project.Plugin{}
}

// onCommandLine returns what `pulumi package` is given as NAME@VERSION.
func onCommandLine() (plugins []project.Plugin, _ error) {
	for _, word := range pulumi.FindEngine().Args().Values("") {
		if plugin, err := project.ParsePlugin(word); err == nil {
			plugins = append(plugins, plugin)
		}
	}
	return plugins, nil
}
