package initstatus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestAPluginThatCannotBeGuardedMattersOnlyIfItManagesAResource(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	require.NoError(t, os.MkdirAll(filepath.Join(c.Home, "plugins", "resource-example.com_acme_parts.git_db-v1.0.0", "db"), 0o755))
	c.WriteFile("parts/PulumiPlugin.yaml", "runtime: nodejs\n")
	c.Edit("runtime: yaml", "runtime: yaml\nplugins:\n  providers:\n    - {name: parts, path: parts}")
	isGuarded(c.underRun())
	c.holdfast("up", "--yes").Succeeds()

	c.Edit("path: parts}", "path: parts}\n    - {name: native, path: "+filepath.Join(c.Home, "plugins", "resource-native-v1.0.0")+"}")
	c.underRun().Preview().Fails().Says(`cannot guard the provider "native"`).NeverSays(`"parts"`)
	c.holdfast("up", "--yes").Fails().Says("`exempt: [native]`")
	c.status(2)

	c.Rules("exempt: [native]\nrules: []")
	c.underRun().Preview().Succeeds()
	c.holdfast("up", "--yes").Succeeds()
	c.status(0).Says("native@1.0.0: exempt")
}

// Only a run makes links, in a folder of its own that it puts in PULUMI_HOME.
func TestAfterInitTheCommandsMakeNoRun(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.initUnprotected()
	spy := t.TempDir()
	script := "#!/bin/sh\necho \"$PULUMI_HOME\" >>" + spy + "/homes\nexec " + harness.CLI(t) + " \"$@\"\n"
	require.NoError(t, os.WriteFile(spy+"/pulumi", []byte(script), 0o755))
	c = c.with("PATH=" + spy + ":" + c.Getenv("PATH"))
	homes := func() string {
		seen, err := os.ReadFile(spy + "/homes")
		require.NoError(t, err)
		return string(seen)
	}

	c.Edit("north", "south")
	c.holdfast("up", "--yes").Fails()
	c.holdfast("up", "--yes", "--allow", "**::db").Succeeds()
	c.holdfast("destroy", "--yes", "--target", "**::db", "--allow", "**::db").Succeeds()
	assert.NotContains(t, homes(), "holdfast-run-")

	// A provider with no shim is still guarded.
	c.Install("other", "1.0.0", native(t))
	c.Edit("native:", "other:")
	c.holdfast("up", "--yes").Succeeds().Says("has no shim")
	assert.Contains(t, homes(), "holdfast-run-")
	c.Rules(denyDB)
	c.Edit("south", "north")
	c.holdfast("preview").Fails().Says("forbidden by the rule at holdfast.yaml:2")
}

func TestInitAndStatusTakeAFolder(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	elsewhere := c.with()
	elsewhere.Dir = t.TempDir()
	elsewhere.init("-C", c.Dir)
	c.Up().Succeeds()
	elsewhere.holdfast("status", "--cwd", c.Dir).Succeeds().Says("native@1.0.0: guarded")
	elsewhere.holdfast("status", "-C", filepath.Join(c.Dir, "missing")).Fails().Says("missing")
}

func TestStatusFindsARuleOnAStackThatWasRenamed(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.init()
	c.Rules(`rules: [{resource: "urn:pulumi:test::**", then: protect}, {resource: "urn:pulumi:review::**", then: allow}]`)
	c.Up().Succeeds()
	c.status(0)
	c.Pulumi("stack", "rename", "production").Succeeds()
	c.with("PULUMI_STACK=production").status(2).Says("there is no stack test")
}

func TestAShimFindsTheCommandInAnEnvironmentOutsideTheProject(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.init()
	environment, tools := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(filepath.Dir(harness.Holdfast(t)), filepath.Join(environment, "bin")))
	poetry := "#!/bin/sh\n[ \"$*\" = 'env info --path' ] && echo " + environment + "\n"
	require.NoError(t, os.WriteFile(filepath.Join(tools, "poetry"), []byte(poetry), 0o755))
	bare := c.withoutHoldfast()
	bare = bare.with("PATH=" + strings.Join([]string{bare.Getenv("PATH"), tools, "/usr/bin", "/bin"}, ":"))

	c.WriteFile("uv.lock", "")
	bare.Preview().Fails()
	isGuarded(bare.With("UV_PROJECT_ENVIRONMENT=" + environment))
	c.WriteFile("poetry.lock", "[[package]]\nname = \"holdfast-iac\"\n")
	isGuarded(bare.Stack)
}
