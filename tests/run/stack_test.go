package run

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const (
	hatch = "PROVIDER_DISABLE_REPLACEMENTS="
	deny  = "PROVIDER_DENY_REPLACEMENTS=true"

	oneStore = `db: {type: "native:index:Store", properties: {label: first, location: West US, tier: cold, zone: north}}`
)

// A stack runs the CLI through `holdfast run`, and checks after the test that no temporary folder is left.
type stack struct {
	*harness.Stack
	t     testing.TB
	cloud store.Dir
	temp  string
}

func newStack(t testing.TB) stack {
	s := stack{Stack: harness.New(t).Through(harness.Holdfast(t), "run", "--"), t: t, cloud: store.Dir(t.TempDir()), temp: t.TempDir()}
	s.Setenv(store.DirVariable+"="+string(s.cloud), "TMPDIR="+s.temp)
	t.Cleanup(func() { assert.Empty(t, s.folders("*")) })
	return s
}

func native(t testing.TB) string { return harness.Build(t, "./tests/internal/fixture/native") }

// deployed returns a stack with one store, which the program has since moved to another zone. Under deny, the next
// preview fails if and only if the provider is guarded.
func deployed(t testing.TB) stack {
	s := newStack(t)
	s.Install("native", "1.0.0", native(t))
	s.Program(oneStore)
	s.Up().Succeeds()
	s.Edit("north", "south")
	s.Setenv(deny)
	return s
}

func isGuarded(r harness.Result) { r.Fails().Says("holdfast: deny zone") }

func (s stack) folders(kind string) []string {
	found, err := filepath.Glob(filepath.Join(s.temp, "holdfast-"+kind))
	require.NoError(s.t, err)
	return found
}

func (s stack) uninstall() {
	require.NoError(s.t, os.RemoveAll(filepath.Join(s.Home, "plugins")))
}

// inCloud returns what the fixture's cloud holds for a resource.
func (s stack) inCloud(name string) store.Object {
	object, err := s.cloud.Load(s.ID(name))
	require.NoError(s.t, err)
	return object
}

// script runs a shell script through `holdfast run`. $CLI is the CLI's own path, which goes round the shim on PATH.
func (s stack) script(text string, env ...string) harness.Result {
	view := s.With(append(env, "CLI="+harness.CLI(s.t), "HOLDFAST="+harness.Holdfast(s.t), "NATIVE="+native(s.t))...)
	return view.Run(view.Exec(harness.Holdfast(s.t), "run", "--", "sh", "-ec", text))
}
