package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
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
	list = slices.Clone(list)
	for i, s := range list {
		list[i] = s.WithData(c.declaresData)
	}
	return list
}

func (c *Catalog) declaresData(token string) bool {
	declared, _ := c.For(Package(tokens.Type(token))) // as in [Catalog.Of]
	return slices.ContainsFunc(declared.holdsData, func(s Selector) bool { return s.MatchesType(token) })
}
