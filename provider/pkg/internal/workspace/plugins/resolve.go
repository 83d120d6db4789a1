package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// Resolve returns the path of the plugin behind a project's shim: the one that Pulumi would have
// started, and installed if need be, except that Holdfast's own plugin takes the official one's place.
func Resolve(wanted project.Plugin) (string, error) {
	return outsideRun(func() (string, error) { return resolve(wanted) })
}

func LocateInstalled(wanted project.Plugin) (string, error) {
	return outsideRun(func() (string, error) { return locate(wanted) })
}

var environmentLock sync.Mutex

func outsideRun(find func() (string, error)) (path string, err error) {
	environmentLock.Lock()
	defer environmentLock.Unlock()
	// Inside a run, the cache and PATH hold shims. The plugin still gets the run's environment, as it may call the CLI.
	for _, variable := range []string{"PATH", homeVariable, overridesVariable} {
		defer func(value string) { err = errors.Join(err, restore(variable, value)) }(os.Getenv(variable))
	}
	if _, err := leaveOuterRun(); err != nil {
		return "", err
	}
	return find()
}

func locate(wanted project.Plugin) (string, error) {
	if path := uncached(wanted.Name); path != "" || wanted.Version == "" {
		return path, nil
	}
	return pathInCacheOrEmpty(wanted)
}

func resolve(wanted project.Plugin) (string, error) {
	path, err := locate(wanted)
	if path != "" || err != nil {
		return path, err
	}
	if env.DisableAutomaticPluginAcquisition.Value() {
		command := "pulumi plugin install resource " + wanted.Name + " " + wanted.Version
		if wanted.Server != "" {
			command += " --server " + explain.ShellQuote(wanted.Server)
		}
		return "", fmt.Errorf("the plugin %s is not installed, and PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION is set; run `%s`", wanted, command)
	}
	if path, err = install(pulumi.New(runningCLI(), "."), wanted); path == "" {
		return "", errors.Join(fmt.Errorf("cannot install the plugin %s", wanted), err)
	}
	return path, nil
}

// install does what the engine skips, since it takes a plugin that the project lists to be installed.
func install(cli pulumi.CLI, wanted project.Plugin) (string, error) {
	if wanted.Server == "" {
		// The program knows the servers of its own plugins. If one of those fails, the default is no substitute.
		failed := cli.InstallForProgram()
		if path, err := pathInCacheOrEmpty(wanted); path != "" || err != nil {
			return path, err
		}
		if failed != nil && strings.Contains(failed.Error(), wanted.Name+"-"+wanted.Version) {
			return "", failed
		}
	}
	if err := cli.Install(apitype.ResourcePlugin, wanted); err != nil {
		return "", err
	}
	return pathInCacheOrEmpty(wanted)
}

func pathInCacheOrEmpty(wanted project.Plugin) (string, error) {
	installed, err := pulumi.Installed(wanted.Name)
	if err != nil || len(installed) == 0 {
		return "", err
	}
	dir, ok := installed[project.Plugin{Name: wanted.Name, Version: wanted.Version}]
	if highest := slices.MinFunc(slices.Collect(maps.Keys(installed)), project.Plugin.Compare); highest.IsHoldfastPlugin() && !wanted.IsHoldfastPlugin() {
		dir, ok = installed[highest], true
	}
	if !ok {
		return "", nil
	}
	return programPathIn(dir, wanted.Name), nil
}

func programPathIn(dir, name string) string {
	path := filepath.Join(dir, providerPrefix+name)
	if found, err := exec.LookPath(path); err == nil { // Adds the extension on Windows.
		return found
	}
	return path
}

// LanguageHost returns the host that Pulumi would start but for the program's shim. It looks where Pulumi does:
// the project's other entries, PATH, beside the CLI, and the plugin cache. workspace.GetPluginPath would look
// beside this executable instead.
func LanguageHost(p *project.Project, runtime string) (string, error) {
	program := project.LanguageHostPrefix + runtime
	for _, e := range p.Languages {
		if e.Name == runtime && !e.NamesProgramShim() {
			return exec.LookPath(filepath.Join(e.Dir, program))
		}
	}
	if path, err := exec.LookPath(program); err == nil && !env.IgnoreAmbientPlugins.Value() {
		return path, nil
	}
	if cli, err := filepath.EvalSymlinks(runningCLI()); err == nil && workspace.IsPluginBundled(apitype.LanguagePlugin, runtime) {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(cli), program)); err == nil {
			return path, nil
		}
	}
	plugins, err := workspace.GetPlugins()
	if err != nil {
		return "", err
	}
	if found := workspace.LegacySelectCompatiblePlugin(plugins, workspace.PluginDescriptor{Kind: apitype.LanguagePlugin, Name: runtime}); found != nil {
		return exec.LookPath(filepath.Join(found.Path, program))
	}
	return "", fmt.Errorf("found no %s on PATH, beside the pulumi command or in the plugin cache; run `pulumi plugin install language %s`",
		program, runtime)
}

func runningCLI() string {
	if e := pulumi.FindEngine(); e != nil && programName(e.Executable) == pulumi.Name {
		return e.Executable
	}
	path, _ := pulumi.FindCLI() // Without one, nothing is beside it.
	return path
}

// A VersionHint is what the engine has let out about the version of the plugin that it wants. Either field may be empty.
type VersionHint struct {
	Version        string
	StoredProvider providers.Reference
}

func ResolveUnlisted(p *project.Project, name string, hint VersionHint) (string, error) {
	return outsideRun(func() (string, error) {
		wanted, err := project.NewPlugin(name, hint.Version)
		if err != nil {
			return "", err
		}
		if cli := pulumi.New(runningCLI(), p.Root()); wanted.Version == "" && hint.StoredProvider.URN().IsValid() {
			wanted = pluginInState(cli, hint.StoredProvider)
		} else if wanted.Version == "" {
			wanted = onlyUnlistedVersionAskedFor(cli, p, name)
		}
		if wanted.Version == "" {
			return "", fmt.Errorf("cannot tell which version of the provider %q Pulumi wants; run `holdfast init`, and commit "+
				"what it writes. If that finds no new version, name it: `holdfast init %s@VERSION`", name, name)
		}
		wanted.Server = cmp.Or(wanted.Server, project.HighestNamed(p.ListedShims(), name).Server)
		return resolve(wanted)
	})
}

func pluginInState(cli pulumi.CLI, provider providers.Reference) project.Plugin {
	stacks, _ := cli.Stacks()
	at := slices.IndexFunc(stacks, func(s pulumi.Stack) bool { return path.Base(s.Name) == string(provider.URN().Stack()) })
	if at < 0 {
		return project.Plugin{}
	}
	state, _ := cli.StateWithoutSecrets(stacks[at].Name)
	return state.PluginByProvider[provider.String()]
}

func onlyUnlistedVersionAskedFor(cli pulumi.CLI, p *project.Project, name string) project.Plugin {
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

func onCommandLine() (plugins []project.Plugin, _ error) {
	for _, word := range pulumi.FindEngine().Args().Values("") {
		if plugin, err := project.ParseNameAtVersion(word); err == nil {
			plugins = append(plugins, plugin)
		}
	}
	return plugins, nil
}

const answerTime = time.Minute

// Catalog has the declarations that a provider was built with, if it has the guard built in, and otherwise the built-in
// ones. They decide on the protect option, which is set before the engine starts any provider. p may be nil.
func Catalog(p *project.Project, builtIn *rules.Catalog) *rules.Catalog {
	return rules.NewCatalog(func(pkg string) (rules.Declarations, error) {
		wanted := project.Plugin{Name: pkg}
		if p == nil || pkg == pulumi.EngineProvider || wanted.HasHoldfastPlugin() {
			return builtIn.For(pkg)
		}
		path, err := outsideRun(func() (string, error) {
			e, listed := p.EntryFor(wanted)
			if listed && !e.NamesShim() {
				return programPathIn(e.Dir, pkg), nil
			}
			return cmp.Or(programWithoutEntry(project.Plugin{Name: pkg, Version: e.Version}), programWithoutEntry(wanted)), nil
		})
		if err != nil || !project.HasGuardBuiltIn(path) {
			return builtIn.For(pkg)
		}
		file, err := askForDeclarations(path)
		if err != nil {
			return rules.Declarations{}, fmt.Errorf("cannot ask %s what it declares: %w", path, err)
		}
		if file == "" {
			return builtIn.For(pkg)
		}
		return rules.ParseDeclarations("built-in "+pkg+".yaml", []byte(file))
	})
}

// askForDeclarations starts a plugin as one that waits to be attached to. It is never configured.
func askForDeclarations(path string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), answerTime)
	cmd := exec.CommandContext(ctx, path)
	defer func() {
		cancel()
		_ = cmd.Wait() // It has been killed.
	}()
	stdout, err := cmd.StdoutPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		return "", err
	}
	var port uint16
	if _, err := fmt.Fscan(stdout, &port); err != nil {
		return "", fmt.Errorf("it named no port: %w", err)
	}
	conn, err := grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close() }()
	var header metadata.MD
	ctx = metadata.AppendToOutgoingContext(ctx, protocol.DeclarationsHeader, "?")
	_, err = rpc.NewResourceProviderClient(conn).GetPluginInfo(ctx, &emptypb.Empty{}, grpc.Header(&header))
	return strings.Join(header.Get(protocol.DeclarationsHeader), ""), err
}
