package provider

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The command's module cannot import this package, and the other files are not Go.
func TestEveryPinIsThisVersion(t *testing.T) {
	ours := regexp.MustCompile(`1\d\d\.\d+\.\d+`)
	for _, file := range []string{
		"provider/pkg/cmd/holdfast/main.go", "examples/yaml/sdks/openstack.yaml", "examples/typescript/package.json", "docs/install.md",
		"examples/github-actions/pulumi.yml",
	} {
		text, err := os.ReadFile("../" + file)
		require.NoError(t, err)
		assert.Equal(t, []string{Version}, slices.Compact(ours.FindAllString(string(text), -1)), file)
	}
}
