package plugins

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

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

// programName is the name by which a program is called.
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
