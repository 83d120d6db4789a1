package launch

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// shimPath fills the folder that goes first on PATH.
func (f *folder) shimPath(cli string, exempt exemptions) error {
	if err := os.Mkdir(f.bin(), 0o700); err != nil {
		return err
	}
	// With no CLI to stand in for, a shim would only mislead a script that is about to install one.
	if _, err := lookCommand(cliName); err == nil {
		if err := writeShim(f.bin(), cliName); err != nil {
			return err
		}
	}
	if env.IgnoreAmbientPlugins.Value() {
		return nil
	}

	providers := bundledProviders(cli)
	dirs := pathFolders()
	for i := len(dirs) - 1; i >= 0; i-- { // The first on PATH wins.
		for name, path := range providersIn(dirs[i]) {
			providers[name] = path
		}
	}
	for name, path := range providers {
		if exempt[name] {
			continue
		}
		if err := writeProviderShim(f.bin(), name, path); err != nil {
			return err
		}
	}
	return nil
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
