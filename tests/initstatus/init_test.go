package initstatus

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func (c checkout) files() map[string]string {
	files := map[string]string{}
	require.NoError(c.t, fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		files[name] = ""
		if err == nil && !entry.IsDir() {
			files[name] = c.ReadFile(name)
		}
		return err
	}))
	return files
}

func TestInitAsksAndCanBeRunAgainAndUndone(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	c.WriteFile("Pulumi.yaml", strings.ReplaceAll("# ours\n"+c.ReadFile("Pulumi.yaml")+"variables: {a: 1} # last", "\n", "\r\n"))
	before := c.files()
	answer := func(text string) harness.Result {
		cmd := c.Exec(harness.Holdfast(t), "init")
		cmd.Stdin = strings.NewReader(text)
		return c.Run(cmd)
	}
	answer("").Fails().Says("+     - {name: native, version: 1.0.0, path: .holdfast/native@1.0.0}", "--yes")
	require.Equal(t, before, c.files())

	answer("y\n").Succeeds()
	isGuarded(c.Stack)
	after := c.files()
	for name, text := range after {
		assert.NotContains(t, text, os.TempDir(), name)
		assert.NotContains(t, text, harness.Root(), name)
	}
	c.init().Says("Nothing to change")
	require.Equal(t, after, c.files())

	require.NoError(t, os.RemoveAll(filepath.Join(c.Dir, ".holdfast")))
	c.Pulumi("preview").Fails()
	c.underRun().Pulumi("preview").Fails().Says("missing or damaged", "holdfast init")
	c.status(2).Says("native@1.0.0: stops")
	c.init()
	require.Equal(t, after, c.files())

	c.init("--undo").Says("holdfast.yaml stays", "keeps the protect option")
	before["holdfast.yaml"] = after["holdfast.yaml"]
	assert.Equal(t, before, c.files())
}

func TestInitOnAProjectInJSON(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	program := c.ReadFile("Pulumi.yaml")
	require.NoError(t, os.Remove(filepath.Join(c.Dir, "Pulumi.yaml")))
	const text = "{\n  \"name\": \"app\",\n  \"runtime\": \"yaml\",\n  \"main\": \"src\"\n}\n"
	c.WriteFile("Pulumi.json", text)
	c.WriteFile("src/Main.yaml", strings.Replace(program, "north", "south", 1))
	c.Rules(denyDB)
	c.init()
	c.Pulumi("preview").Fails().Says("holdfast: deny zone")
	c.init("--undo")
	assert.Equal(t, text, c.ReadFile("Pulumi.json"))
}

func TestInitNeedsNeitherAStackNorItsLockNorItsPassphrase(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	locks := filepath.Join(c.Backend, ".pulumi", "locks", "organization", harness.Project, harness.StackName)
	require.NoError(t, os.MkdirAll(locks, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(locks, "a.json"), []byte(`{"pid": 1, "username": "a", "hostname": "b"}`), 0o600))
	c.Up().Fails().Says("locked")
	c.Program("{}") // Only the state knows the provider now.
	c.Stack = c.Without("PULUMI_CONFIG_PASSPHRASE")
	c.initUnprotected().Says("native@1.0.0")
	c.status(0)

	fresh := on(t, harness.New(t).Without("PULUMI_STACK")).with("PULUMI_BACKEND_URL=file://" + t.TempDir())
	fresh.init().Says("Protected: whatever holds data", "Passes unasked: replacing")
	fresh.Edit("  {}", "  "+oneStore)
	fresh.init().Says("native@1.0.0")
	fresh.status(1).Says("no stack selected")
}

func TestInitNamesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	c := deployed(t)
	program := c.ReadFile("Pulumi.yaml")
	fails := func(says string, args ...string) {
		before := c.files()
		c.holdfast(append([]string{"init", "--yes"}, args...)...).Fails().Says(says)
		assert.Equal(t, before, c.files())
	}
	fails("not a version", "native@newest")
	fails("holdfast init other@1.2.3", "other")
	c.WriteFile("Pulumi.yaml", program+"plugins: [")
	fails("Pulumi.yaml")
	c.WriteFile("Pulumi.yaml", program+"x: &x {}\nplugins: *x\n")
	fails("alias")

	c.WriteFile("Pulumi.yaml", program+"plugins:\n  providers:\n    - {name: native, path: .}\n")
	c.init("other@1.0.0").Says("native is left as it is")
	c.init().Says("not every provider is guarded").NeverSays("Nothing to change")
	c.status(2).Says("native@1.0.0: unguarded", "gives its path")

	c.Rules("rules: [")
	fails("holdfast.yaml:1")
	c.Dir = t.TempDir()
	fails("no Pulumi.yaml")
}

func TestTerraformProviderWorksInTheProgramsFolder(t *testing.T) {
	t.Parallel()
	c := on(t, harness.Terraform(t, "random"))
	c.Program(`pw: {type: "random:index:Password", properties: {length: 12}}`)
	c.WriteFile("prog/Main.yaml", c.ReadFile("Pulumi.yaml"))
	require.NoError(t, os.Rename(filepath.Join(c.Dir, "sdks"), filepath.Join(c.Dir, "prog", "sdks")))
	c.WriteFile("Pulumi.yaml", "name: app\nruntime: yaml\nmain: prog/\n")
	c.Rules("rules:\n  - {resource: '**::pw#length', then: deny}\n")
	c.Up().Succeeds()
	before := c.files()
	c.init().Says("+ prog/.holdfast/terraform-provider@1.1.0/", "`pulumi import`")

	c.Up().Succeeds()
	colleague := c.clone()
	colleague.status(0)
	colleague.WriteFile("prog/Main.yaml", strings.Replace(before["prog/Main.yaml"], "12", "13", 1))
	colleague.Pulumi("preview").Fails().Says("holdfast: deny length")
	require.NoError(t, os.RemoveAll(filepath.Join(colleague.Dir, "prog", ".holdfast")))
	colleague.status(2).Says("terraform-provider@1.1.0: stops", "the program's folder, prog/")

	require.NoError(t, os.RemoveAll(filepath.Join(c.Dir, ".git")))
	c.init("--undo")
	before["holdfast.yaml"] = c.ReadFile("holdfast.yaml")
	assert.Equal(t, before, c.files())
}
