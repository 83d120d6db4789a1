package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the repository's folder, joined with elem.
func Root(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", "..", ".."}, elem...)...)
}

// CLI returns the path of the Pulumi CLI.
func CLI(t testing.TB) string {
	t.Helper()
	built(t, "pulumi-language-yaml", "tools")
	return built(t, "pulumi", "tools")
}

// Provider returns the path of the guarded OpenStack plugin.
func Provider(t testing.TB) string {
	t.Helper()
	return built(t, "pulumi-resource-openstack", "build")
}

// Stock returns the path of the unguarded OpenStack plugin.
func Stock(t testing.TB) string {
	t.Helper()
	return built(t, "stock/pulumi-resource-openstack", "stock")
}

// Holdfast returns the path of the holdfast command.
func Holdfast(t testing.TB) string {
	t.Helper()
	return built(t, "holdfast", "build")
}

func built(t testing.TB, name, target string) string {
	t.Helper()
	file := Root("bin", name)
	require.FileExists(t, file, "run `make %s`", target)
	return file
}

var builds sync.Map

// Build compiles a main package, such as "./tests/internal/fixture/sdkv2", once per test run, and returns the
// binary's path. The path is the same in every run, so that Go links again only after a change.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	build, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return compile(pkg) }))
	file, err := build.(func() (string, error))()
	require.NoError(t, err)
	return file
}

func compile(pkg string) (string, error) {
	dir := Root("bin", "test", pkg)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	file := filepath.Join(dir, path.Base(pkg))
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", file, pkg)
	cmd.Dir = Root()
	// On one file system Go renames the binary into place, so a test in another process never runs half of it.
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+dir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build %s: %w\n%s", pkg, err, out)
	}
	return file, nil
}
