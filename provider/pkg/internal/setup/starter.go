package setup

import (
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/pulumicli"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
)

const (
	rulesFile = "holdfast.yaml"

	starterHead = `# Holdfast's rules for this project. "holdfast status" shows what each one matches.
# A protected resource is neither replaced nor deleted, unless HOLDFAST_ALLOW names it.
rules:
`
	starterExample = `  # - resource: "**::my-database"
  #   then: protect
`
)

// DataTypes returns a selector for each type among the resources that is declared to hold data.
func DataTypes(resources []pulumicli.Resource, catalog rules.Catalog) ([]string, error) {
	declared := map[string]rules.Declarations{}
	types := map[string]bool{}
	for _, r := range resources {
		token := string(r.URN.Type())
		provider, _, _ := strings.Cut(token, ":")
		if _, ok := declared[provider]; !ok {
			d, err := catalog.For(provider)
			if err != nil {
				return nil, err
			}
			declared[provider] = d
		}
		if r.Managed() && declared[provider].HoldsData(r.URN) {
			types[explain.Pattern(token)] = true
		}
	}
	return slices.Sorted(maps.Keys(types)), nil
}

// starterRules protects each type that holds data.
func starterRules(resources []pulumicli.Resource, catalog rules.Catalog) (string, error) {
	types, err := DataTypes(resources, catalog)
	if len(types) == 0 {
		return starterHead + starterExample, err
	}
	var b strings.Builder
	for _, token := range types {
		b.WriteString("  - resource: " + explain.Quoted(token) + "\n    then: protect\n    reason: it holds data\n")
	}
	return starterHead + b.String(), nil
}
