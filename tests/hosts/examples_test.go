//go:build hosts

package hosts

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/page"
)

func TestTheExamplesRunFromTheirReadmes(t *testing.T) {
	for _, language := range []string{"typescript", "python", "go"} {
		t.Run(language, func(t *testing.T) {
			readme, err := os.ReadFile(harness.Root("examples", language, "README.md"))
			require.NoError(t, err)
			blocks := page.BlocksOf(t, string(readme))
			blocks.Next("sh") // The harness has the cloud.
			deploy, region, hatch := blocks.Next("sh"), blocks.Next("sh"), blocks.Next("sh")

			s := harness.OnCloud(t).Without("PULUMI_STACK").With("HOLDFAST="+harness.Root(), "GOBIN="+t.TempDir(), "PULUMI_SKIP_CONFIRMATIONS=true")
			require.NoError(t, os.Remove(s.Dir+"/Pulumi.yaml"))
			sh := func(script string) harness.Result { return s.Run(s.Exec("sh", "-ec", script)).Succeeds() }
			sh(deploy).Says("4 created")
			sh("cd my-project\n" + region).Says("holdfast: address region").NeverSays("replace")
			denied, rest, found := strings.Cut(hatch, "   # fails, and names deviceOwner")
			assert.True(t, found)
			sh("cd my-project\n"+denied+" && exit 1"+rest).Says("holdfast: deny deviceOwner", "holdfast: update deviceOwner", "4 deleted")
		})
	}
}
