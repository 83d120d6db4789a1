//go:build hosts

package hosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/page"
)

// A project has a volume of its own, and one in a component package. Where the language has them, it has a dynamic resource.
type project struct {
	*harness.Stack
	t *testing.T
	// source is the program's file, and text what it holds with no alias.
	source, text string
}

func sdk(t *testing.T, language string) string {
	out, err := exec.Command(harness.Root("tools", "release", "sdks"), "tools", language).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return harness.Root(".cache", "sdk", language)
}

func newProject(t *testing.T, runtime string) project {
	p := project{Stack: harness.OnCloud(t), t: t}
	p.UseStock()
	require.NoError(t, os.CopyFS(p.Dir, os.DirFS("testdata/"+runtime)))
	tsconfig, err := os.ReadFile(harness.Root("examples", "typescript", "tsconfig.json"))
	require.NoError(t, err)
	for _, folder := range []string{".", "store", "policy"} {
		if folder != "." {
			require.NoError(t, os.CopyFS(filepath.Join(p.Dir, folder), os.DirFS("testdata/"+folder)))
		}
		p.WriteFile(folder+"/tsconfig.json", string(tsconfig))
		require.NoError(t, os.Symlink(sdk(t, "nodejs")+"/node_modules", filepath.Join(p.Dir, folder, "node_modules")))
	}
	switch runtime {
	case "nodejs":
		p.source = "index.ts"
	case "python":
		p.source, runtime = "__main__.py", "{name: python, options: {virtualenv: '"+sdk(t, "python")+"'}}"
	case "go":
		p.source = "main.go"
		p.Setenv("GOWORK=off", "CGO_ENABLED=0")
		p.sh(`cp "$0"/examples/go/go.* . && go mod edit -replace github.com/holdfast-iac/holdfast/sdk="$0/sdk"`, harness.Root()).Succeeds()
	}
	p.text = p.ReadFile(p.source)
	p.WriteFile("Pulumi.yaml", "name: app\nruntime: "+runtime+"\npackages:\n  store: ./store\n")
	return p
}

func (p project) sh(script string, args ...string) harness.Result {
	p.t.Helper()
	return p.Run(p.Exec("sh", append([]string{"-ec", script}, args...)...))
}

func (p project) set(settings string) {
	p.t.Helper()
	p.sh(`pulumi config set-all --plaintext ` + strings.ReplaceAll(settings, " ", " --plaintext ")).Succeeds()
}

var aliasAdvice = regexp.MustCompile(`if it was renamed, give the new one:\s+(.*)`)

// pasteAlias puts the report's option into the program, as it stands.
func (p project) pasteAlias() {
	p.t.Helper()
	p.WriteFile(p.source, p.text)
	report := p.sh("holdfast preview").Fails().Text()
	advice := aliasAdvice.FindStringSubmatch(report)
	require.NotNil(p.t, advice, report)
	p.WriteFile(p.source, regexp.MustCompile(`(//|#) alias`).ReplaceAllLiteralString(p.text, advice[1]+","))
}

func TestAMonth(t *testing.T) {
	const up = "holdfast up --yes --policy-pack policy"
	policy, err := os.ReadFile("testdata/policy/index.ts")
	require.NoError(t, err)
	assert.Contains(t, page.Read(t, "guide.md"), string(policy))
	for _, runtime := range []string{"nodejs", "python", "go"} {
		t.Run(runtime, func(t *testing.T) {
			p := newProject(t, runtime)
			p.set("release=1 name=orders region=RegionOne")
			p.Pulumi("preview", "--policy-pack", "policy").Fails().Says("not protected")
			p.Up().Succeeds()
			orders, disk := p.ID("orders"), p.ID("store-disk")

			p.sh("holdfast init --yes").Succeeds().NeverSays("unguarded", "left as it is")
			p.WriteFile("holdfast.yaml", p.ReadFile("holdfast.yaml")+"  - {resource: '**::key', then: allow}\n")
			p.sh(up).Succeeds().NeverSays("has no shim")
			p.sh("holdfast status").Succeeds().Says("store: needs no guard")
			assert.True(t, p.Resource("store-disk").Protect)

			p.set("release=2")
			p.sh(up).Succeeds().NeverSays("None holds data", "DISABLE_REPLACEMENTS")
			assert.Equal(t, "2", p.Output("store-disk", "description"))

			for _, move := range []string{"name=shelf-orders shelved=true", "name=orders shelved=false"} {
				p.set(move)
				p.pasteAlias()
				p.sh(up).Succeeds()
			}
			require.Equal(t, []string{orders, disk}, []string{p.ID("orders"), p.ID("store-disk")})

			p.set("region=RegionTwo")
			p.sh("pulumi up --yes").Fails()
			p.sh(up).Fails().Says("--allow '**::orders'")
			p.sh(up + " --allow '**::orders'").Succeeds()
			assert.NotEqual(t, orders, p.ID("orders"))
			assert.True(t, p.Resource("orders").Protect)

			p.sh("holdfast destroy --yes").Fails().Says("store-disk")
			p.sh("holdfast destroy --yes --allow holdfast:data").Succeeds()
			assert.Empty(t, p.Resources())
		})
	}
}

func TestAResourceThatIsMadeInAnApply(t *testing.T) {
	p := newProject(t, "nodejs")
	p.set("release=1 name=orders region=RegionOne")
	p.WriteFile(p.source, strings.Replace(p.text, `new Key(keys, "key", { release });`,
		`new Key(keys, "key", { release }).id.apply(() => new Volume("late", {}));`, 1))
	p.sh("holdfast init --yes openstack@5.5.1 pulumi-nodejs && holdfast up --yes").Succeeds()
	late := p.ID("late")

	p.set("release=2")
	report := p.sh("holdfast up --yes --allow '**::key'").Fails().Says("inside an apply").Text()
	p.sh("holdfast up --yes --allow '**::key' " + regexp.MustCompile(`--exclude '.*'`).FindString(report)).Succeeds()
	assert.Equal(t, late, p.ID("late"))
	p.sh("holdfast destroy --yes --allow holdfast:data").Succeeds()
}
