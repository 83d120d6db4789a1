package pulumi

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// The plugins of a state become the names of the shims' folders, from which they are read again.
func FuzzState(f *testing.F) {
	const provider = "urn:pulumi:s::p::pulumi:providers:db::default"
	for _, inputs := range []string{
		`{"version": "v1.2.3-rc.1+x"}`, `{"__internal": {"name": "terraform-provider", "version": "1.0", "parameterization": "e30="}}`,
	} {
		f.Add([]byte(`{"deployment": {"resources": [{"urn": "` + provider + `", "inputs": ` + inputs + `},
			{"urn": "urn:pulumi:s::p::db:index:Table::t", "custom": true, "provider": "` + provider + `::1"}]}}`))
	}
	f.Fuzz(func(t *testing.T, export []byte) {
		resources, _ := stack.Decode(export)
		state, err := StateOf(resources)
		if err != nil {
			return
		}
		for _, p := range state.PluginByProvider {
			require.Regexp(t, `^\w[\w.@+-]*$`, p.String())
			again, err := project.ParseNameAtVersion(p.String())
			require.NoError(t, err)
			require.Equal(t, project.Plugin{Name: p.Name, Version: p.Version}, again)
		}
	})
}

func TestOnlyTheCurrentOrganizationsStacksAreRead(t *testing.T) {
	dev, prod, other := Stack{Name: "dev"}, Stack{Name: "acme/prod"}, Stack{Name: "other/prod"}
	selected := Stack{Name: "acme/app/test", Current: true}
	assert.Equal(t, []Stack{dev}, inCurrentOrganization([]Stack{prod, dev, other}))
	assert.Equal(t, []Stack{prod, selected}, inCurrentOrganization([]Stack{prod, dev, other, selected}))
	assert.Equal(t, []Stack{prod}, inCurrentOrganization([]Stack{prod}))
	assert.Empty(t, inCurrentOrganization([]Stack{prod, other}))
}
