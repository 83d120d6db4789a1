package plugins

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// tripwire is an empty folder in the run's plugin cache, named like the remains of a failed install.
// The CLI removes such folders before it unpacks a plugin, and the home's link to the cache leads
// through this one. So an install cuts the link and fails, even for root, whom permissions don't stop.
const tripwire = "holdfast.tmp0"

// shimCache mirrors the real plugin cache, with a shim in place of each provider.
func (f *folder) shimCache(exempt project.Exemptions) error {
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
	return plugin.Kind == apitype.ResourcePlugin && !exempt[plugin.Name] && !project.IsSource(plugin.Path, plugin.Name)
}

func mirror(dir string, plugin workspace.PluginInfo, exempt project.Exemptions) error {
	if needsShim(plugin, exempt) {
		return writeProviderShim(dir, plugin.Name, programIn(plugin.Path, plugin.Name))
	}
	return linkEntries(dir, plugin.Path) // The CLI skips a plugin folder that is itself a link.
}

// disarm takes the tripwire out of the route to the cache, for an install that will find a shim in place.
func (f *folder) disarm() error {
	link := filepath.Join(f.path, "link")
	if f.disarmed.Swap(true) || runtime.GOOS == "windows" {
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

// checkNoInstall reports a CLI that went round its shim and installed a plugin, or tried to.
func (f *folder) checkNoInstall(exempt project.Exemptions) error {
	const remedy = "install plugins before the run, or with the `pulumi` that is on PATH"
	plugins, err := workspace.GetPluginsFromDir(f.cache())
	if err != nil {
		return err
	}
	var errs []error
	for _, plugin := range plugins {
		_, err := Target(filepath.Join(plugin.Path, providerPrefix+plugin.Name))
		if err != nil && needsShim(plugin, exempt) {
			errs = append(errs, fmt.Errorf("the provider %q was put into the run's own plugin cache, "+
				"and may have run unguarded; %s", plugin.Name, remedy))
		}
	}
	if _, err := os.Stat(filepath.Join(f.cache(), tripwire)); err != nil && len(errs) == 0 && !f.disarmed.Load() {
		return errors.New("the command tried to install a plugin where it would have run unguarded; " + remedy)
	}
	return errors.Join(errs...)
}
