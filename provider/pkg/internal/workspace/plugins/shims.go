package plugins

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// tripwire is an empty folder in the run's plugin cache, named like the remains of a failed install.
// The CLI removes such folders before it unpacks a plugin, and the home's link to the cache leads
// through this one. So an install cuts the link and fails, even for root, whom permissions don't stop.
const tripwire = "holdfast.tmp0"

func (f *folder) mirrorCacheWithShims(exempt project.Exemptions) error {
	if err := os.MkdirAll(filepath.Join(f.cache(), tripwire), 0o700); err != nil {
		return err
	}
	route := f.cache()
	if runtime.GOOS != "windows" { // Windows drops the detour from the path without walking it.
		route += "/" + tripwire + "/.."
	}
	if err := os.Symlink(route, filepath.Join(f.home(), workspace.PluginDir)); err != nil {
		return err
	}

	plugins, err := workspace.GetPluginsFromDir(filepath.Join(f.RealHome, workspace.PluginDir))
	if err != nil {
		return err
	}
	for _, plugin := range plugins {
		if err := mirror(filepath.Join(f.cache(), filepath.Base(plugin.Path)), plugin, exempt); err != nil {
			return err
		}
	}
	keepSchemas(filepath.Join(f.RealHome, schemaDir), plugins)
	return nil
}

func needsShim(plugin workspace.PluginInfo, exempt project.Exemptions) bool {
	return plugin.Kind == apitype.ResourcePlugin && !exempt[plugin.Name] && !project.IsSourceFolder(plugin.Path, plugin.Name)
}

func mirror(dir string, plugin workspace.PluginInfo, exempt project.Exemptions) error {
	if needsShim(plugin, exempt) {
		return writeProviderShim(dir, plugin.Name, programPathIn(plugin.Path, plugin.Name))
	}
	return linkEntries(dir, plugin.Path) // The CLI skips a plugin folder that is itself a link.
}

// disarm takes the tripwire out of the route to the cache, for an install that will find a shim in place.
func (f *folder) disarm() error {
	link := filepath.Join(f.path, "link")
	if f.hasDownloaded.Swap(true) || runtime.GOOS == "windows" {
		return nil
	}
	if err := os.Symlink(f.cache(), link); err != nil {
		return err
	}
	return os.Rename(link, filepath.Join(f.home(), workspace.PluginDir))
}

var schemaSuffix = regexp.MustCompile(`(-[0-9a-f]{12}){0,2}\.json$`)

// keepSchemas dates the valid cached schemas to now. The CLI distrusts a schema that is older than
// its plugin's folder, and would otherwise fetch each of them again on every run.
func keepSchemas(dir string, plugins []workspace.PluginInfo) {
	owners := map[string]*workspace.PluginInfo{}
	for i, plugin := range plugins {
		if plugin.Kind == apitype.ResourcePlugin {
			owners[plugin.String()] = &plugins[i]
		}
	}
	entries, _ := os.ReadDir(dir) // It is only a cache.
	for _, entry := range entries {
		owner := owners[schemaSuffix.ReplaceAllString(entry.Name(), "")]
		if info, err := entry.Info(); owner != nil && err == nil && info.ModTime().After(owner.InstallTime()) {
			_ = os.Chtimes(filepath.Join(dir, entry.Name()), time.Time{}, time.Now())
		}
	}
}

func (f *folder) checkNothingInstalledUnguarded(exempt project.Exemptions) error {
	const remedy = "install plugins before the run, or with the `pulumi` that is on PATH"
	plugins, err := workspace.GetPluginsFromDir(f.cache())
	if err != nil {
		return err
	}
	var errs []error
	for _, plugin := range plugins {
		_, err := PluginBehindShim(filepath.Join(plugin.Path, providerPrefix+plugin.Name))
		if err != nil && needsShim(plugin, exempt) {
			errs = append(errs, fmt.Errorf("the provider %q was put into the run's own plugin cache, "+
				"and may have run unguarded; %s", plugin.Name, remedy))
		}
	}
	if _, err := os.Stat(filepath.Join(f.cache(), tripwire)); err != nil && len(errs) == 0 && !f.hasDownloaded.Load() {
		return errors.New("the command tried to install a plugin where it would have run unguarded; " + remedy)
	}
	return errors.Join(errs...)
}

func (f *folder) shimPath(cli string, exempt project.Exemptions) error {
	// A project's own shims look for this command on PATH.
	if err := writeShim(f.bin(), "holdfast"); err != nil {
		return err
	}
	// With no CLI to stand in for, a shim would only mislead a script that is about to install one.
	if _, err := pulumi.FindCLI(); err == nil {
		if err := writeShim(f.bin(), pulumi.Name); err != nil {
			return err
		}
	}
	if env.IgnoreAmbientPlugins.Value() {
		return nil
	}
	for name, path := range providersBeforeCache(cli) {
		if exempt[name] {
			continue
		}
		if err := writeProviderShim(f.bin(), name, path); err != nil {
			return err
		}
	}
	return nil
}

func providersBeforeCache(cli string) map[string]string {
	providers := providersBesideCLI(cli)
	if !env.IgnoreAmbientPlugins.Value() {
		for _, dir := range slices.Backward(pulumi.AbsolutePathFolders()) { // The first on PATH wins.
			maps.Copy(providers, providersIn(dir))
		}
	}
	return providers
}

func IsOnPathOrBesideCLI(name string) bool {
	path, _ := LocateInstalled(project.Plugin{Name: name}) // With no version, it looks nowhere else.
	return path != ""
}

func uncached(name string) string { return providersBeforeCache(runningCLI())[name] }

func providersBesideCLI(cli string) map[string]string {
	bundled := map[string]string{}
	if path, err := filepath.EvalSymlinks(cli); cli != "" && err == nil {
		for name, path := range providersIn(filepath.Dir(path)) {
			if workspace.IsPluginBundled(apitype.ResourcePlugin, name) {
				bundled[name] = path
			}
		}
	}
	return bundled
}

func providersIn(dir string) map[string]string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	found := map[string]string{}
	entries, _ := os.ReadDir(dir) // PATH often lists folders that do not exist.
	for _, entry := range entries {
		if name, ok := InvokedAsProvider(entry.Name()); ok {
			if path, err := exec.LookPath(filepath.Join(dir, providerPrefix+name)); err == nil {
				found[name] = path
			}
		}
	}
	return found
}

const (
	providerPrefix = project.ProviderProgramPrefix
	// targetSuffix names the file beside a provider's shim that holds the real plugin's path. The
	// engine tells a plugin nothing of the version that it wants, so each shim must know its own.
	targetSuffix = ".holdfast"
)

func IsInvokedAsPulumi(arg0 string) bool {
	return programName(arg0) == pulumi.Name
}

func InvokedAsProvider(arg0 string) (name string, ok bool) {
	return strings.CutPrefix(programName(arg0), providerPrefix)
}

func PluginBehindShim(shim string) (string, error) {
	path, err := os.ReadFile(filepath.Join(filepath.Dir(shim), programName(shim)+targetSuffix))
	if err != nil {
		return "", fmt.Errorf("only `holdfast run` can put holdfast in a provider's place: %w", err)
	}
	return string(path), nil
}

func programName(path string) string {
	name := filepath.Base(path)
	if runtime.GOOS == "windows" {
		switch ext := filepath.Ext(name); strings.ToLower(ext) {
		case ".exe", ".cmd", ".bat", ".com":
			return strings.TrimSuffix(name, ext)
		}
	}
	return name
}

func writeShim(dir, program string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	return os.Symlink(self, filepath.Join(dir, program))
}

func writeProviderShim(dir, name, target string) error {
	if err := writeShim(dir, providerPrefix+name); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, providerPrefix+name+targetSuffix), []byte(target), 0o600)
}
