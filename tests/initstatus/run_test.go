package initstatus

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestRunPreviewAndUpWorkAfterInit(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.init()
	// The run brings its own holdfast to a PATH that has none.
	isGuarded(c.withoutHoldfast().underRun())

	c.Edit("cold", "hot")
	c.with("PROVIDER_DENY_REPLACEMENTS=true").underRun("--exempt", "native").Preview().Replaces("db")
	c.holdfast("preview").Fails().Says("tier")
	c.Rules("rules:\n  - {resource: '**::db#tier', then: update}\n")
	c.underRun().Updates("db").SaysOnce("holdfast: update tier")
	c.Edit("hot", "warm")
	c.holdfast("up", "--yes").Succeeds()
	require.Equal(t, "warm", c.Output("db", "tier"))
}

func TestAProviderOnPathComesBeforeTheCache(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	dir := t.TempDir()
	require.NoError(t, os.Rename(filepath.Join(c.Home, "plugins/resource-native-v1.0.0/pulumi-resource-native"), filepath.Join(dir, "pulumi-resource-native")))
	c = c.with("PULUMI_IGNORE_AMBIENT_PLUGINS=", "PATH="+dir+":"+c.EnvVars()["PATH"])
	c.init()
	isGuarded(c.Stack)
	isGuarded(c.underRun())
}

func TestAnEntryForTheOwnPluginCountsAsGuarded(t *testing.T) {
	t.Parallel()
	c := on(t, harness.New(t))
	c.Program(`net: {type: "openstack:networking:Network"}`)
	c.WriteFile("Pulumi.yaml", c.ReadFile("Pulumi.yaml")+"plugins:\n  providers:\n    - {name: openstack, path: .}\n")
	link := filepath.Join(c.Dir, "pulumi-resource-openstack")

	require.NoError(t, os.Symlink(harness.Provider(t), link))
	c.holdfast("run", "true").Succeeds()
	c.status(0).Says("openstack: guarded")

	require.NoError(t, os.Remove(link))
	require.NoError(t, os.Symlink(harness.Stock(t), link))
	c.holdfast("run", "true").Fails().Says(`cannot guard the provider "openstack"`)
	c.status(2).Says("openstack: unguarded")
}

func TestOutsideTheProjectOnlyNamedRulesApply(t *testing.T) {
	t.Parallel()
	const warning = "holdfast: warning: no rules apply"
	c := deployed(t)
	c.Rules("rules:\n  - {resource: '**::db', then: protect}\n")
	c.init()
	away := c.with()
	away.Dir = t.TempDir()
	destroy := []string{"destroy", "--yes", "--skip-preview", "-s", "organization/" + harness.Project + "/" + harness.StackName}

	away.with("HOLDFAST_RULES=" + filepath.Join(c.Dir, "holdfast.yaml")).underRun().Pulumi(destroy...).Fails().Says("HOLDFAST_ALLOW").NeverSays(warning)
	away.Rules(c.ReadFile("holdfast.yaml"))
	away.underRun().Pulumi(destroy...).Fails().Says("HOLDFAST_ALLOW").NeverSays(warning)
	away.Dir = t.TempDir()
	require.Contains(t, away.underRun().Pulumi(destroy...).Succeeds().Stderr, warning)
}
