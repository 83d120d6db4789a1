package run

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const install = ` plugin install resource native 1.0.0 --file "$NATIVE"`

// inFolder returns a new folder that holds the native provider.
func inFolder(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.Symlink(native(t), filepath.Join(dir, "pulumi-resource-native")))
	return dir
}

func TestACachedProviderIsGuardedUnlessExempt(t *testing.T) {
	t.Parallel()
	s := deployed(t)
	isGuarded(s.Pulumi("preview"))
	isGuarded(s.script(`"$CLI" preview`))
	isGuarded(s.script(`"$HOLDFAST" run -- "$HOLDFAST" run pulumi preview`))
	s.With("HOLDFAST_EXEMPT=other, native").Preview().Replaces("db")
	s.Through(harness.Holdfast(t), "run", "--exempt", "native", "--", "sh", "-c", `pulumi "$@"`).Preview().Replaces("db")
}

func TestAProviderOnPathIsGuarded(t *testing.T) {
	t.Parallel()
	s := deployed(t)
	s.uninstall()
	s.Setenv("PULUMI_IGNORE_AMBIENT_PLUGINS=")
	dir := inFolder(t)
	isGuarded(s.With("PATH=" + dir + ":" + s.EnvVars()["PATH"]).Pulumi("preview"))
	isGuarded(s.script(`PATH="$LATE:$PATH" pulumi preview`, "LATE="+dir))
}

func TestAHomeThatTheCommandChoosesIsGuarded(t *testing.T) {
	t.Parallel()
	s := deployed(t)
	isGuarded(s.script(`PULUMI_HOME="$OWN" pulumi preview`, "OWN="+s.Home, "PULUMI_HOME="+t.TempDir()))
}

func TestAProviderInstalledDuringTheRun(t *testing.T) {
	t.Parallel()
	s := deployed(t)

	s.uninstall()
	isGuarded(s.script(`pulumi` + install + `; pulumi preview`))
	assert.FileExists(t, filepath.Join(s.Home, "plugins/resource-native-v1.0.0/pulumi-resource-native"))

	s.uninstall()
	s.script(`! "$CLI"` + install + `; ! "$CLI"` + install + `; ! "$CLI" preview`).Fails().
		Says("tried to install a plugin where it would have run unguarded").NeverSays("to replace")
}

func TestProvidersThatCannotBeGuardedAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := deployed(t)
	refused := func(r harness.Result, why string) {
		r.Fails().Says(`cannot guard the provider "native"`, why, "--exempt native").NeverSays("to replace", "prematurely")
	}
	program, dir := s.ReadFile("Pulumi.yaml"), inFolder(t)

	refused(s.script(`PULUMI_DEBUG_PROVIDERS=native:1 pulumi preview`), "PULUMI_DEBUG_PROVIDERS")

	for key, value := range map[string]string{
		"plugins":  `{providers: [{name: native, path: "` + dir + `"}]}`,
		"packages": `{native: "` + dir + `"}`,
	} {
		s.WriteFile("Pulumi.yaml", program+key+": "+value)
		refused(s.Pulumi("preview"), key)
		s.With("HOLDFAST_EXEMPT=native").Preview().Replaces("db")
	}
	elsewhere := s.Exec(harness.Holdfast(t), "run", "sh", "-c", `cd "$0" && pulumi preview`, s.Dir)
	elsewhere.Dir = t.TempDir()
	refused(s.Run(elsewhere), "Pulumi.yaml")
	byVariable := s.With("PULUMI_OPTION_CWD=" + s.Dir)
	byVariable.Dir = t.TempDir()
	refused(byVariable.Pulumi("preview"), "Pulumi.yaml")

	s.WriteFile("Pulumi.yaml", program)
	cached := s.Install("native", "1.0.0", native(t))
	require.NoError(t, os.Remove(filepath.Join(cached, "pulumi-resource-native")))
	require.NoError(t, os.WriteFile(filepath.Join(cached, "PulumiPlugin.yaml"), []byte("runtime: yaml\n"), 0o600))
	refused(s.Pulumi("preview"), "source code")
}

func TestLoginAndStackSelectionReachTheRealHome(t *testing.T) {
	t.Parallel()
	for _, cli := range []string{"pulumi", `"$CLI"`} {
		s := newStack(t)
		s.Stack = s.Without("PULUMI_BACKEND_URL", "PULUMI_STACK")
		s.script(cli+` login "file://$STATE"; `+cli+` stack select test`, "STATE="+s.Backend).Succeeds()
		s.Through().Pulumi("stack", "--show-name").Succeeds().Says("test")
		s.script(cli + ` logout --all`).Succeeds()
		assert.NoFileExists(t, filepath.Join(s.Home, "credentials.json"))
	}
}
