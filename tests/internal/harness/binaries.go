package harness

import (
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the repository's folder, joined with elem.
func Root(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", "..", ".."}, elem...)...)
}

// CLI returns the path of the pinned Pulumi CLI, or of the installed one that TEST_CLI names.
func CLI(t testing.TB) string {
	t.Helper()
	if installed := os.Getenv("TEST_CLI"); installed != "" {
		return installed
	}
	pinned(t, "pulumi-language-yaml", "tools", "tools")
	return pinned(t, "pulumi", "tools/cli", "tools")
}

// Provider builds the guarded OpenStack plugin, and returns its path.
func Provider(t testing.TB) string {
	t.Helper()
	return build(t, "./provider/cmd/pulumi-resource-openstack", Root("bin", "pulumi-resource-openstack"))
}

// Stock builds the unguarded OpenStack plugin, and returns its path.
func Stock(t testing.TB) string {
	t.Helper()
	return build(t, "./tests/internal/stock", Root("bin", "test", "stock", "pulumi-resource-openstack"))
}

// Holdfast builds the holdfast command, and returns its path.
func Holdfast(t testing.TB) string {
	t.Helper()
	return build(t, "./provider/pkg/cmd/holdfast", Root("bin", "holdfast"))
}

// Build builds a main package, such as "./tests/internal/fixture/sdkv2", and returns the binary's path.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	return build(t, pkg, Root("bin", "test", pkg, path.Base(pkg)))
}

var readied sync.Map

// once readies a binary the first time that a test run asks for it.
func once(file string, ready func() error) error {
	first, _ := readied.LoadOrStore(file, sync.OnceValue(ready))
	return first.(func() error)()
}

// build writes to the same path in every run, so that Go links again only after a change.
func build(t testing.TB, pkg, file string) string {
	t.Helper()
	require.NoError(t, once(file, func() error {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		cmd := exec.Command("go", "build", "-buildvcs=false", "-o", file, pkg)
		cmd.Dir = Root()
		// On one file system Go renames the binary into place, so a test in another process never runs half of it.
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+filepath.Dir(file))
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("go build %s: %w\n%s", pkg, err, out)
		}
		return nil
	}))
	return file
}

// pinned returns the path of another project's program, which a make target builds from the go.mod in a folder.
// Such a build takes minutes, so a test only checks it.
func pinned(t testing.TB, name, folder, target string) string {
	t.Helper()
	file := Root("bin", name)
	require.NoError(t, once(file, func() error { return checkPins(file, Root(folder, "go.mod")) }), "run `make %s`", target)
	return file
}

// checkPins fails unless each module in a binary has the version that a go.mod requires.
func checkPins(binary, goMod string) error {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(goMod)
	if err != nil {
		return err
	}
	words := strings.Join(strings.Fields(string(text)), " ") + " "
	for _, module := range append(info.Deps, &info.Main) {
		if module.Sum != "" && !strings.Contains(words, " "+module.Path+" "+module.Version+" ") {
			return fmt.Errorf("%s has %s %s, which %s does not pin", binary, module.Path, module.Version, goMod)
		}
	}
	return nil
}
