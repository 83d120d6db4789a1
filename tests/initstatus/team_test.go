package initstatus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const (
	oneStore = `db: {type: "native:index:Store", properties: {tier: cold, zone: north}, options: {version: 1.0.0}}`
	denyDB   = "rules:\n  - {resource: '**::db', then: deny}\n"
)

// A checkout is one person's copy of a project. The harness has holdfast on PATH.
type checkout struct {
	*harness.Stack
	t     testing.TB
	cloud store.Dir
}

func native(t testing.TB) string { return harness.Build(t, "./tests/internal/fixture/native") }

func on(t testing.TB, s *harness.Stack) checkout {
	c := checkout{Stack: s.Through(), t: t, cloud: store.Dir(t.TempDir())}
	c.Setenv(store.DirVariable + "=" + string(c.cloud))
	return c
}

// deployed returns a project with one store, which has not seen Holdfast yet.
func deployed(t testing.TB) checkout {
	c := on(t, harness.New(t))
	c.Install("native", "1.0.0", native(t))
	c.Program(oneStore)
	c.Up().Succeeds()
	return c
}

func (c checkout) with(entries ...string) checkout {
	c.Stack = c.With(entries...)
	return c
}

func (c checkout) holdfast(args ...string) harness.Result {
	c.t.Helper()
	return c.Run(c.Exec(harness.Holdfast(c.t), args...))
}

func (c checkout) init(args ...string) harness.Result {
	c.t.Helper()
	return c.holdfast(append([]string{"init", "--yes"}, args...)...).Succeeds()
}

// initUnprotected takes out the rule that protects a store, for a test that is about something else.
func (c checkout) initUnprotected() harness.Result {
	c.t.Helper()
	r := c.init()
	c.Rules(strings.Replace(c.ReadFile("holdfast.yaml"), "  - resource: holdfast:data\n    then: protect\n", "", 1))
	return r
}

func (c checkout) status(code int) harness.Result {
	c.t.Helper()
	r := c.holdfast("status")
	require.Equal(c.t, code, r.Code, r.Text())
	return r
}

func (c checkout) underRun(flags ...string) *harness.Stack {
	return c.Through(append(append([]string{harness.Holdfast(c.t), "run"}, flags...), "--")...)
}

// clone commits the project, and returns a colleague's checkout. Their Git turns line ends into Windows' own.
func (c checkout) clone() checkout {
	dir := filepath.Join(c.t.TempDir(), "a colleague's clone")
	git := c.With("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	git.Run(git.Exec("sh", "-ec", `git init -q; git add -A; git -c user.name=a -c user.email=a@example.invalid commit -qm init
		git clone -q -c core.autocrlf=true . "$0"`, dir)).Succeeds()
	c = c.with()
	c.Dir = dir
	return c
}

// withoutHoldfast returns a view from a machine that has only Pulumi.
func (c checkout) withoutHoldfast() checkout {
	dir := c.t.TempDir()
	for _, name := range []string{"pulumi", "pulumi-language-yaml"} {
		require.NoError(c.t, os.Symlink(filepath.Join(filepath.Dir(harness.CLI(c.t)), name), filepath.Join(dir, name)))
	}
	return c.with("PATH=" + dir)
}

// servedBy returns the version of the plugin that created a store.
func (c checkout) servedBy(name string) any {
	object, err := c.cloud.Load(c.ID(name))
	require.NoError(c.t, err)
	return object["version"]
}

// isGuarded requires that a store cannot move.
func isGuarded(s *harness.Stack) {
	s.Edit("north", "south")
	defer s.Edit("south", "north")
	s.With("PROVIDER_DENY_REPLACEMENTS=true").Pulumi("preview").Fails().SaysOnce("holdfast: deny zone")
}
