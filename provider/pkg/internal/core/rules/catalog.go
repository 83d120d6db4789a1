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

// BuiltIn returns the catalog of declarations files. file returns nil for a package that has none.
func BuiltIn(file func(pkg string) []byte) *Catalog {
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
	declared, _ := c.For(Package(urn.Type()))
	return declared
}

// Package returns the package that a type belongs to, or that it is the provider of.
func Package(token tokens.Type) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(string(token), providerTypes), ":")
	return name
}

func (c *Catalog) HoldsData(urn resource.URN) bool { return c.Of(urn).HoldsData(urn) }

// Guesses reports whether that is only because its provider has no list.
func (c *Catalog) Guesses(urn resource.URN) bool {
	return class.Guessed(string(urn.Type())) && !c.declaresData(string(urn.Type()))
}

// WithClasses returns the selectors with each package's holdsData in their classes.
func (c *Catalog) WithClasses(list Selectors) Selectors {
	return slice.Map(list, func(s Selector) Selector { return s.WithData(c.declaresData) })
}

func (c *Catalog) declaresData(token string) bool {
	declared, _ := c.For(Package(tokens.Type(token))) // as in [Catalog.Of]
	return slices.ContainsFunc(declared.holdsData, func(s Selector) bool { return s.MatchesType(token) })
}

// An Index finds a resource's rules without trying each selector on each resource.
type Index struct {
	// Catalog has the rules that follow the user's own.
	Catalog *Catalog

	own *ruleList
}

// NewIndex puts the user's rules before those that each package declares.
func NewIndex(own Rules, catalog *Catalog) *Index {
	return &Index{Catalog: catalog, own: newRuleList(own, catalog)}
}

func (x *Index) Of(urn resource.URN) []*Rule {
	return append(x.Own(urn), x.Catalog.Of(urn).index.of(urn)...)
}

// OfData is [Index.Of] for a change that loses data, whatever the class of the resource's type.
func (x *Index) OfData(urn resource.URN) []*Rule {
	var all []*Rule
	for i, r := range x.own.rules {
		named := !r.Resource.IsClass() && r.Resource.Matches(urn)
		if r.Resource.IsData() || named {
			all = append(all, &x.own.rules[i])
		}
	}
	return all
}

// Own is [Index.Of] without the declared rules.
func (x *Index) Own(urn resource.URN) []*Rule { return x.own.of(urn) }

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
		x.rules[i].Resource = r.Resource.WithData(catalog.declaresData)
		switch pattern := r.Resource.Pattern(); {
		case r.Resource.NamesOne():
			x.byName[r.Resource.Name()] = append(x.byName[r.Resource.Name()], i)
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
