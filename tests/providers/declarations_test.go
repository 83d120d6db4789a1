package providers

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestDeclarationsNameWhatTheSchemasHave(t *testing.T) {
	for _, name := range []string{"postgresql", "random", "tls"} {
		t.Run(name, func(t *testing.T) { checkNames(t, name, declarations.For(name), terraformSchema(t, name)) })
	}
}

func checkNames(t *testing.T, name string, declarations, schema []byte) {
	t.Helper()
	parsed, err := policy.ParseDeclarations(name, declarations)
	require.NoError(t, err)
	require.NoError(t, parsed.Check(name, schema))
}

func terraformSchema(t *testing.T, name string) []byte {
	t.Helper()
	return schemaOf(harness.Terraform(t, name), "terraform-provider", harness.TerraformProvider(t, name))
}

func schemaOf(s *harness.Stack, source ...string) []byte {
	return []byte(s.Through().Pulumi(append([]string{"package", "get-schema"}, source...)...).Succeeds().Stdout)
}
