package check

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestUpgradeReadsARealSchemaAndExport(t *testing.T) {
	s := harness.OnCloud(t)
	s.UseStock()
	s.Program(`net: {type: "openstack:networking:Network", properties: {description: planted-value}}`)
	s.Up().Succeeds()
	schema := s.Pulumi("package", "get-schema", harness.Stock(t)).Succeeds().Stdout
	const flag = `"willReplaceOnChanges"`
	require.True(t, strings.Contains(schema, flag))
	s.WriteFile("new.json", schema)
	s.WriteFile("old.json", strings.Replace(strings.ReplaceAll(schema, flag, `"unused"`), `"unused"`, flag, 40))
	exported := s.Pulumi("stack", "export").Succeeds().Stdout

	holdfast(t, s, exported, "upgrade", "new.json", "new.json", "--state", "-").Succeeds()
	result := holdfast(t, s, exported, "upgrade", "old.json", "new.json", "--state", "-")
	result.Says("Network region\n      concerns "+networkURN+"net\n", "1 resource concerned")
	assert.Equal(t, 2, result.Code)
}
