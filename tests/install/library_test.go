package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/page"
)

func TestLibraryGuide(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	s.Install("acme", "0.3.0", buildFromGuide(t))
	s.Program(`
admin: {type: "acme:index/user:User", properties: {region: north}}
data: {type: "acme:index/volume:Volume", properties: {region: east, size: 2G, poolId: fast, filesystem: ext4}}`)
	s.Up().Succeeds()

	s.Edit("north", "south", "2G", "2048M")
	s.Keeps("admin", "data").Decides("admin", "address", "region").Decides("data", "same", "size").
		Says("the API takes a size in any unit")

	s.Edit("ext4", "xfs")
	s.Preview().Updates("data").Decides("data", "destructive", "filesystem")

	s.Edit("xfs", "ext4", "fast", "slow")
	s.With("PULUMI_ACME_DISABLE_REPLACEMENTS=true").Refuses("data").Says("holdfast: deny poolId")

	s.Edit("slow", "fast", "east", "west")
	s.Replaces("data").Decides("data", "replace", "region")
}

// buildFromGuide follows docs/library.md in a module outside the workspace, and returns the plugin.
func buildFromGuide(t *testing.T) string {
	const library, command = "github.com/holdfast-iac/holdfast/provider/pkg", "cmd/pulumi-resource-acme/"
	guide, module := page.BlocksOf(t, page.Read(t, "library.md")), t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(module, name), []byte(text), 0o644))
	}
	shell := func(script string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = module
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "CGO_ENABLED=0", "CHECKOUT="+harness.Root())
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s\n%s", script, out)
		return string(out)
	}

	// The author starts with the library's versions, so that Go's build cache already has the bridge.
	require.NoError(t, os.CopyFS(module, os.DirFS("testdata/acme")))
	shell(`cp "$CHECKOUT/provider/pkg/go.mod" "$CHECKOUT/provider/go.sum" . && go mod edit -module example.com/acme`)
	// Every bridged provider has this line already, since the bridge needs Pulumi's fork.
	shell(`grep '^replace github.com/hashicorp/terraform-plugin-sdk/v2 ' "$CHECKOUT/provider/go.mod" >>go.mod`)

	shell(guide.Next("sh"))
	require.Contains(t, shell("cat go.mod"), library+" => "+harness.Root(), "nothing may be downloaded from the placeholder path")

	diff := guide.Next("diff")
	assert.LessOrEqual(t, strings.Count(diff, "\n+"), 5, "lines that an author writes")
	_, entryPoint := page.Sides(diff)
	write(command+"main.go", entryPoint)
	shell("go build -mod=mod -o bin/ ./" + command)

	without, with := page.Sides(guide.Next("diff"))
	require.Contains(t, entryPoint, without)
	write(command+"main.go", strings.Replace(entryPoint, without, with, 1))
	write(command+"declarations.yaml", guide.Next("yaml"))
	write(command+"main_test.go", guide.Next("go"))
	shell(guide.Next("sh"))

	assert.NotContains(t, shell("go list -deps ./..."), "openstack")
	assert.Equal(t, "0.3.0\n", shell("bin/pulumi-resource-acme -version"))
	assert.Contains(t, shell("bin/pulumi-resource-acme -get-provider-info"), "acme:index/volume:Volume")
	return filepath.Join(module, "bin", "pulumi-resource-acme")
}
