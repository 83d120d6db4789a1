//go:build wild

package providers

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

var (
	edit    = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)
	edited  = regexp.MustCompile(`(?m)^(\w+): .*«`)
	awsType = regexp.MustCompile(`aws:index:(\w+)`)
	capital = regexp.MustCompile(`[A-Z]`)
)

func TestWithNoSettingsAWSReplacesAsItWouldUnguarded(t *testing.T) {
	program := readProgram(t, "aws")
	var types []string
	for _, match := range awsType.FindAllStringSubmatch(program, -1) {
		types = append(types, "aws"+strings.ToLower(capital.ReplaceAllString(match[1], "_$0")))
	}
	sweep(t, harness.AWS(t, types...), program)
}

func TestWithNoSettingsKubernetesReplacesAsItWouldUnguarded(t *testing.T) {
	sweep(t, harness.Kubernetes(t), readProgram(t, "kubernetes"))
}

func readProgram(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".yaml")
	require.NoError(t, err)
	return string(data)
}

// sweep makes a real, replacing edit to each resource. The guard has no reason to drop one, or to stop the run.
func sweep(t *testing.T, s *harness.Stack, program string) {
	t.Helper()
	s.Program(edit.ReplaceAllString(program, "$1"))
	s.Up().Succeeds()
	s.Program(edit.ReplaceAllString(program, "$2"))

	stock, guarded := s.Through().Preview(), s.Preview()
	require.Zero(t, stock.Code, stock.String())
	require.Zero(t, guarded.Code, guarded.String())
	for _, match := range edited.FindAllStringSubmatch(program, -1) {
		assert.Equal(t, "replace", stock.Op(match[1]), "the edit of %s", match[1])
	}
	for name := range s.Resources() {
		assert.Equal(t, stock.Ops(name), guarded.Ops(name), "%s: %v", name, guarded.Decisions(name))
	}
}
