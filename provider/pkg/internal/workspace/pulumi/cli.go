// Package pulumi knows the Pulumi CLI: it reads its arguments, asks it about a project and its stacks, and has it
// install plugins. For a plugin, it finds the CLI that started it, and what that run is to obey.
package pulumi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/segmentio/encoding/json"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

const Name = "pulumi"

func FindCLI() (string, error) {
	for _, dir := range AbsolutePathFolders() {
		if path, err := exec.LookPath(filepath.Join(dir, Name)); err == nil && !IsSelf(path) {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

func AbsolutePathFolders() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func IsSelf(path string) bool {
	self, err := os.Executable()
	return err == nil && sameFile(self, path)
}

type CLI struct {
	path, dir string
	env       []string
}

// New returns the CLI at path, or with "" the one on PATH. It keeps the environment as it is now.
func New(path, dir string) CLI {
	if path == "" {
		path, _ = FindCLI() // The first command says so.
	}
	return CLI{path: path, dir: dir, env: forOwnCommands(os.Environ())}
}

func (c CLI) Path() string { return c.path }

// Any flag can be set by a variable. Those are for the user's commands: here, --file or --cwd would do harm.
func forOwnCommands(env []string) []string {
	return append(slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, "PULUMI_OPTION_") && !strings.HasPrefix(entry, "PULUMI_OPTION_STACK=")
	}), "PULUMI_SKIP_UPDATE_CHECK=true")
}

var firstWithIgnoreProtect = semver.Version{Major: 3, Minor: 256}

func (c CLI) RefuseIfTooOld() error {
	out, err := c.output("version")
	v, unknown := semver.ParseTolerant(string(out)) // A build from source has none.
	v.Pre = nil
	if err != nil || unknown != nil || v.GTE(firstWithIgnoreProtect) {
		return err
	}
	return fmt.Errorf("this command needs Pulumi %d.%d or newer, and %s is %s; upgrade it. Until then, a plain `pulumi` "+
		"is guarded after `holdfast init`, and under `holdfast run`", firstWithIgnoreProtect.Major, firstWithIgnoreProtect.Minor, c.path, v)
}

func (c CLI) output(args ...string) ([]byte, error) {
	if c.path == "" {
		return nil, errors.New("the pulumi command is not on PATH")
	}
	cmd := exec.Command(c.path, append(args, "--non-interactive", "--color=never")...)
	cmd.Dir, cmd.Env = c.dir, c.env
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		said := strings.TrimSpace(stderr.String())
		if _, reason, ok := strings.Cut(said, "error: "); ok {
			said = reason
		} else if said == "" {
			said = err.Error()
		}
		return nil, fmt.Errorf("`pulumi %s` failed: %s", strings.Join(args[:min(2, len(args))], " "), said)
	}
	return out, nil
}

func (c CLI) outputAsJSON(into any, args ...string) error {
	out, err := c.output(args...)
	if err == nil && json.Unmarshal(out, into) != nil {
		return fmt.Errorf("cannot read what `pulumi %s` printed", strings.Join(args[:2], " "))
	}
	return err
}

type Stack struct {
	Name    string `json:"name"`
	Current bool   `json:"current"`
}

func (s Stack) organizationIfNotDefault() string {
	return s.Name[:max(0, strings.IndexByte(s.Name, '/'))]
}

func (c CLI) Stacks() ([]Stack, error) {
	var stacks []Stack
	err := c.outputAsJSON(&stacks, "stack", "ls", "--json")
	return inCurrentOrganization(stacks), err
}

// inCurrentOrganization keeps the stacks of the selected stack's organization, or else of the default one. The CLI lists
// those of every organization that has a project of this name. Stacks that are all in one are the project's own.
func inCurrentOrganization(stacks []Stack) []Stack {
	org := ""
	if at := slices.IndexFunc(stacks, func(s Stack) bool { return s.Current }); at >= 0 {
		org = stacks[at].organizationIfNotDefault()
	} else if len(stacks) > 0 && !slices.ContainsFunc(stacks, func(s Stack) bool { return s.organizationIfNotDefault() != stacks[0].organizationIfNotDefault() }) {
		org = stacks[0].organizationIfNotDefault()
	}
	return slices.DeleteFunc(stacks, func(s Stack) bool { return s.organizationIfNotDefault() != org })
}

// Backend returns the URL of the backend that the CLI would use. `pulumi whoami` has none for most self-hosted services.
func (c CLI) Backend() string {
	named := ""
	if p, err := project.Find(c.dir); err == nil {
		named = p.BackendURL
	}
	login, _ := workspace.GetStoredCredentials() // The CLI reports a project or a login that cannot be read.
	return cmp.Or(env.BackendURL.Value(), named, login.Current)
}

func (c CLI) FullStackName(name string) (string, error) {
	out, err := c.output(onStack(name, "stack", "--show-name", "--fully-qualify-stack-names")...)
	return strings.TrimSpace(string(out)), err
}

func (c CLI) SelectInteractively(name string) error {
	cmd := exec.Command(c.path, onStack(name, "stack", "select")...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.env, os.Stdin, os.Stderr, os.Stderr
	return cmd.Run()
}

func onStack(name string, args ...string) []string {
	if name == "" {
		return args
	}
	return append(args, "--stack="+name)
}

// Export returns the text of a stack's state, or with "" that of the selected one. It takes no lock. In the middle of an
// update it is at least as new as the start, and on Pulumi Cloud no newer.
func (c CLI) Export(name string, showSecrets bool) ([]byte, error) {
	args := onStack(name, "stack", "export")
	if showSecrets {
		args = append(args, "--show-secrets")
	}
	return c.output(args...)
}

type State struct {
	Resources        []*stack.Resource
	PluginByProvider map[string]project.Plugin
}

func (c CLI) StateWithoutSecrets(name string) (State, error) {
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

func (c CLI) States(stacks []Stack) ([]State, []error) {
	states, errs := make([]State, len(stacks)), make([]error, len(stacks))
	var group errgroup.Group
	group.SetLimit(4)
	for i, one := range stacks {
		group.Go(func() error {
			states[i], errs[i] = c.StateWithoutSecrets(one.Name)
			return nil
		})
	}
	_ = group.Wait() // Each has kept its own error.
	return states, errs
}

func StateOf(resources []*stack.Resource) (State, error) {
	state := State{resources, map[string]project.Plugin{}}
	for _, r := range resources {
		if name := rules.PackageOf(r.URN.Type()); r.IsProvider() && name != EngineProvider {
			p, err := pluginOf(name, r.Inputs.Map().Mappable())
			if err != nil {
				return State{}, fmt.Errorf("cannot tell which plugin %s uses: %w", r.URN, err)
			}
			state.PluginByProvider[r.ProviderReference()] = p
		}
	}
	return state, nil
}

func (s State) AllPlugins() []project.Plugin {
	return slices.SortedFunc(maps.Values(s.PluginByProvider), project.Plugin.Compare)
}

// Managing returns those that manage a resource, in order. The others have only components and functions in use.
func (s State) Managing() []project.Plugin {
	found := map[project.Plugin]bool{}
	for _, r := range s.Resources {
		if plugin, known := s.PluginByProvider[r.Provider]; known && r.IsManagedObject() {
			found[plugin] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), project.Plugin.Compare)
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

const (
	// DefaultServer is where Pulumi looks first for a plugin that names no server.
	DefaultServer  = "github://api.github.com/pulumi"
	EngineProvider = "pulumi"
)

// ProgramPlugins returns the providers that the program says it needs, installed or not. It does not run the program.
func (c CLI) ProgramPlugins() ([]project.Plugin, error) {
	var about struct {
		Plugins *[]struct {
			Name, Version string
			Kind          apitype.PluginKind
		}
		Errors []string
	}
	// No stack can have this name, so the CLI loads none.
	if err := c.outputAsJSON(&about, "about", "--json", "--stack=?"); err != nil {
		return nil, err
	}
	if about.Plugins == nil {
		at := slices.IndexFunc(about.Errors, func(e string) bool { return !strings.Contains(e, "about the host") })
		return nil, errors.New(strings.Join(about.Errors[max(at, 0):at+1], ""))
	}
	var plugins []project.Plugin
	for _, listed := range *about.Plugins {
		if listed.Kind != apitype.ResourcePlugin || listed.Name == EngineProvider {
			continue
		}
		p, err := project.NewPlugin(listed.Name, listed.Version)
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, p)
	}
	return plugins, nil
}

func (c CLI) InstallForProgram() error {
	_, err := c.output("plugin", "install")
	return err
}

func (c CLI) Install(kind apitype.PluginKind, p project.Plugin) error {
	// Unlike the engine, the command would look the name up in the project's packages, and in a registry.
	c.dir, c.env = os.TempDir(), append(slices.Clip(c.env), "PULUMI_DISABLE_REGISTRY_RESOLVE=true")
	_, err := c.output("plugin", "install", string(kind), p.Name, p.Version, "--exact", "--server="+p.Server)
	if err != nil && p.Server == "" && strings.Contains(err.Error(), "Unable to resolve package") {
		// It takes the default only for the names that it knows, and the engine does for any.
		p.Server = DefaultServer
		return c.Install(kind, p)
	}
	return err
}

func Installed(name string) (map[project.Plugin]string, error) {
	plugins, err := workspace.GetPlugins()
	found := map[project.Plugin]string{}
	for _, p := range plugins {
		if p.Kind == apitype.ResourcePlugin && p.Name == name {
			found[project.Plugin{Name: name, Version: p.Version.String()}] = p.Path
		}
	}
	return found, err
}
