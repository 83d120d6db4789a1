package plugins

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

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

func uncached(name string) string { return uncachedProviders(runningCLI())[name] }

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

const (
	providerPrefix = project.ProgramPrefix
	// targetSuffix names the file beside a provider's shim that holds the real plugin's path. The
	// engine tells a plugin nothing of the version that it wants, so each shim must know its own.
	targetSuffix = ".holdfast"
)

// IsCLIShim reports whether a process with this first argument stands in for the Pulumi CLI.
func IsCLIShim(arg0 string) bool {
	return programName(arg0) == pulumi.Name
}

// ProviderShim returns the provider that a process with this first argument stands in for.
func ProviderShim(arg0 string) (name string, ok bool) {
	return strings.CutPrefix(programName(arg0), providerPrefix)
}

// Target returns the path of the plugin behind a provider's shim.
func Target(shim string) (string, error) {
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
