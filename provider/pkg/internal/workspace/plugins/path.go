package plugins

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// shimPath fills the folder that goes first on PATH.
func (f *folder) shimPath(cli string, exempt project.Exemptions) error {
	// A project's own shims look for this command on PATH.
	if err := writeShim(f.bin(), "holdfast"); err != nil {
		return err
	}
	// With no CLI to stand in for, a shim would only mislead a script that is about to install one.
	if _, err := pulumi.Find(); err == nil {
		if err := writeShim(f.bin(), pulumi.Name); err != nil {
			return err
		}
	}
	if env.IgnoreAmbientPlugins.Value() {
		return nil
	}
	for name, path := range uncachedProviders(cli) {
		if exempt[name] {
			continue
		}
		if err := writeProviderShim(f.bin(), name, path); err != nil {
			return err
		}
	}
	return nil
}

// uncachedProviders returns the providers that the CLI takes before it looks at its cache, whatever the version.
func uncachedProviders(cli string) map[string]string {
	providers := bundledProviders(cli)
	if !env.IgnoreAmbientPlugins.Value() {
		for _, dir := range slices.Backward(pulumi.PathFolders()) { // The first on PATH wins.
			maps.Copy(providers, providersIn(dir))
		}
	}
	return providers
}

// IsUncached reports whether the provider is on PATH or beside the CLI.
func IsUncached(name string) bool {
	path, _ := Locate(project.Plugin{Name: name}) // With no version, it looks nowhere else.
	return path != ""
}

func uncached(name string) string {
	cli, _ := pulumi.Find() // Without one, nothing is beside it.
	return uncachedProviders(cli)[name]
}

// bundledProviders returns the dynamic providers, which the CLI finds beside its own executable.
func bundledProviders(cli string) map[string]string {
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

// providersIn maps the names of the provider executables in dir to their paths.
func providersIn(dir string) map[string]string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	found := map[string]string{}
	entries, _ := os.ReadDir(dir) // PATH often lists folders that do not exist.
	for _, entry := range entries {
		if name, ok := ProviderShim(entry.Name()); ok {
			if path, err := exec.LookPath(filepath.Join(dir, providerPrefix+name)); err == nil {
				found[name] = path
			}
		}
	}
	return found
}
