package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Catalog has the declarations of every package, and reads each once. A nil one declares nothing. It is safe for
// concurrent use.
type Catalog struct {
	load     func(pkg string) (Declarations, error)
	packages sync.Map // name → func() (Declarations, error)
}

func NewCatalog(load func(pkg string) (Declarations, error)) *Catalog { return &Catalog{load: load} }

func CatalogOfFiles(file func(pkg string) []byte) *Catalog {
	if file == nil {
		return nil
	}
	return NewCatalog(func(pkg string) (Declarations, error) { return ParseDeclarations("built-in "+pkg+".yaml", file(pkg)) })
}

func (c *Catalog) For(pkg string) (Declarations, error) {
	if c == nil {
		return Declarations{}, nil
	}
	read, known := c.packages.Load(pkg)
	if !known {
		read, _ = c.packages.LoadOrStore(pkg, sync.OnceValues(func() (Declarations, error) {
			declared, err := c.load(pkg)
			declared.index = newRuleList(declared.rules, c)
			return declared, err
		}))
	}
	return read.(func() (Declarations, error))()
}

// Of returns those of a resource's package. It has none where they are faulty, since that stops the package's own guard.
func (c *Catalog) Of(urn resource.URN) Declarations {
	declared, _ := c.For(PackageOf(urn.Type()))
	return declared
}

func PackageOf(token tokens.Type) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(string(token), providerTypePrefix), ":")
	return name
}

func (c *Catalog) HoldsData(urn resource.URN) bool { return c.Of(urn).HoldsData(urn) }

func (c *Catalog) OnlyGuessesData(urn resource.URN) bool {
	return class.IsOnlyGuessed(string(urn.Type())) && !c.declaresData(string(urn.Type()))
}

func (c *Catalog) WithDeclaredData(list Selectors) Selectors {
	return slice.Map(list, func(s Selector) Selector { return s.WithDeclaredData(c.declaresData) })
}

func (c *Catalog) declaresData(token string) bool {
	declared, _ := c.For(PackageOf(tokens.Type(token))) // as in [Catalog.Of]
	return slices.ContainsFunc(declared.holdsData, func(s Selector) bool { return s.MatchesType(token) })
}

type Index struct {
	Catalog *Catalog

	own *ruleList
}

func NewIndex(own Rules, catalog *Catalog) *Index {
	return &Index{Catalog: catalog, own: newRuleList(own, catalog)}
}

func (x *Index) RulesFor(urn resource.URN) []*Rule {
	return append(x.OwnRulesFor(urn), x.Catalog.Of(urn).index.of(urn)...)
}

func (x *Index) RulesForWipe(urn resource.URN) []*Rule {
	var all []*Rule
	for i, r := range x.own.rules {
		named := !r.Resource.IsClass() && r.Resource.Matches(urn)
		if r.Resource.IsData() || named {
			all = append(all, &x.own.rules[i])
		}
	}
	return all
}

func (x *Index) OwnRulesFor(urn resource.URN) []*Rule { return x.own.of(urn) }

type ruleList struct {
	rules  []Rule
	byName map[string][]int // selectors that end in a name, by that name
	types  []int            // selectors that only a type can match
	others []int
	byType func(tokens.Type) []int // those of types that match it
}

func newRuleList(file Rules, catalog *Catalog) *ruleList {
	x := &ruleList{rules: slices.Clone(file.list), byName: map[string][]int{}}
	x.byType = values.Memo(func(token tokens.Type) []int {
		return slices.DeleteFunc(slices.Clone(x.types), func(i int) bool { return !x.rules[i].Resource.MatchesType(string(token)) })
	})
	for i, r := range x.rules {
		x.rules[i].Resource = r.Resource.WithDeclaredData(catalog.declaresData)
		switch pattern := r.Resource.Pattern(); {
		case r.Resource.EndsInExactName():
			x.byName[r.Resource.ExactName()] = append(x.byName[r.Resource.ExactName()], i)
		case !strings.Contains(pattern, "**") && !strings.Contains(pattern, "::"):
			x.types = append(x.types, i)
		default:
			x.others = append(x.others, i)
		}
	}
	return x
}

func (x *ruleList) of(urn resource.URN) []*Rule {
	if x == nil || len(x.rules) == 0 {
		return nil
	}
	name := string(urn[strings.LastIndexByte(string(urn), ':')+1:])
	found := slices.DeleteFunc(slices.Concat(x.byName[name], x.others), func(i int) bool { return !x.rules[i].Resource.Matches(urn) })
	found = append(found, x.byType(urn.Type())...)
	slices.Sort(found)
	return slice.Map(found, func(i int) *Rule { return &x.rules[i] })
}
