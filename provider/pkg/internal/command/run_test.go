package command

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

func TestRunSaysWhyItCannotStart(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOLDFAST_EXEMPT", "")
	t.Setenv("PULUMI_DEBUG_PROVIDERS", "aws:1,gcp:2")
	self, err := os.Executable()
	assert.NoError(t, err)

	for _, c := range []struct {
		args []string
		code int
		says string
	}{
		{nil, 1, "holdfast: run needs a command"},
		{[]string{"no-such-command", "--yes"}, 127, `holdfast: cannot run "no-such-command"`},
		{[]string{"--exempt", "aws:*", "--", self}, 1, "holdfast: --exempt takes provider names"},
		{[]string{"--exempt", "aws", "--", self, "-test.list=none"}, 1, `holdfast: cannot guard the provider "gcp"`},
	} {
		var stderr strings.Builder
		root := newRootCommand("1.2.3", rules.CatalogOfFiles(catalog))
		root.SetErr(&stderr)
		root.SetArgs(append([]string{"run"}, c.args...))
		assert.Equal(t, c.code, execute(root), c.args)
		assert.True(t, strings.HasPrefix(stderr.String(), c.says), stderr.String())
	}
}
