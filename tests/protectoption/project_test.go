package protectoption

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const protectDB = "rules:\n  - {resource: '**::db*', then: protect}\n"

// A project has the native fixture, and a plain pulumi.
type project struct {
	*harness.Stack
	t     *testing.T
	cloud store.Dir
}

func newProject(t *testing.T) project {
	p := project{harness.New(t), t, store.Dir(t.TempDir())}
	p.Setenv(store.DirVariable + "=" + string(p.cloud))
	p.Install("native", "1.0.0", harness.Build(t, "./tests/internal/fixture/native"))
	return p
}

func (p project) init(args ...string) {
	p.t.Helper()
	p.Run(p.Exec(harness.Holdfast(p.t), append([]string{"init", "--yes"}, args...)...)).Succeeds()
}

// runs makes a shell command the program. Its host is in the plugin cache.
func (p project) runs(command string) {
	dir := filepath.Join(p.Home, "plugins", "language-fixture-v1.0.0")
	require.NoError(p.t, os.MkdirAll(dir, 0o755))
	require.NoError(p.t, os.Symlink(harness.Build(p.t, "./tests/internal/fixture/host"), filepath.Join(dir, "pulumi-language-fixture")))
	p.WriteFile("Pulumi.yaml", "name: app\nruntime:\n  name: fixture\n  options:\n    run: |\n      "+command+"\n")
}

// What protects a resource in the state.
const (
	nothing   = "nothing"
	byProgram = "the option"
	byRule    = "the option and the mark"
	markAlone = "the mark"
)

func (p project) protections() map[string]string {
	found := map[string]string{}
	for name, r := range p.Resources() {
		marked := slices.Contains(r.AdditionalSecretOutputs, "holdfast:protect")
		found[name] = map[[2]bool]string{{}: nothing, {true}: byProgram, {true, true}: byRule, {false, true}: markAlone}[[2]bool{r.Protect, marked}]
	}
	return found
}
