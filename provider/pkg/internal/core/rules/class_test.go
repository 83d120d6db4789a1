package rules

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAuthorsHoldsDataJoinsTheClassOfOneCatalog(t *testing.T) {
	catalog := CatalogOfFiles(func(pkg string) []byte {
		return []byte(map[string]string{"acme": `holdsData: ["acme:index:Rule"]`, "kafka": `holdsData: ["kafka:index:Acl"]`}[pkg])
	})
	own, err := Parse("f", []byte(`rules: [{resource: "holdfast:data", then: protect}, {resource: "holdfast:routine", then: allow}]`))
	require.NoError(t, err)
	verbs := func(c *Catalog, token string) (all []Outcome) {
		for _, r := range NewIndex(own, c).RulesFor(resource.URN("urn:pulumi:s::p::" + token + "::a")) {
			all = append(all, r.Then)
		}
		return all
	}
	assert.Equal(t, []Outcome{Protect}, verbs(catalog, "acme:index/rule:Rule"))
	assert.Equal(t, []Outcome{Protect}, verbs(catalog, "kafka:index/acl:Acl"))
	assert.Empty(t, verbs(catalog, "acme:index/grant:Grant"))
	assert.Empty(t, verbs(catalog, "other:index/rule:Rule"))
	assert.Empty(t, verbs(nil, "acme:index/rule:Rule"))
	assert.Equal(t, []Outcome{Allow}, verbs(nil, "kafka:index/acl:Acl"))
}
