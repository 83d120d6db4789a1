package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// An Index finds a resource's rules without trying each selector on each resource.
type Index struct {
	// Catalog has the rules that follow the user's own.
	Catalog *Catalog

	own      *ruleList
	declared sync.Map // package → *ruleList
}

// NewIndex puts the user's rules before those that each package declares.
func NewIndex(own Rules, catalog *Catalog) *Index {
	return &Index{Catalog: catalog, own: newRuleList(own, catalog)}
}

// Of returns the rules whose selector matches the resource, in order.
func (x *Index) Of(urn resource.URN) []*Rule {
	pkg := Package(urn.Type())
	declared, known := x.declared.Load(pkg)
	if !known {
		declared, _ = x.declared.LoadOrStore(pkg, newRuleList(x.Catalog.Of(urn).rules, x.Catalog))
	}
	return append(x.Own(urn), declared.(*ruleList).of(urn)...)
}

// Own is [Index.Of] without the declared rules.
func (x *Index) Own(urn resource.URN) []*Rule { return x.own.of(urn) }

// A ruleList is the index of one file.
type ruleList struct {
	rules  []Rule
	byName map[string][]int // selectors that end in a name, by that name
	types  []int            // selectors that only a type can match
	others []int
	byType sync.Map // token → the []int of types that match it
}

func newRuleList(file Rules, catalog *Catalog) *ruleList {
	x := &ruleList{rules: slices.Clone(file.list), byName: map[string][]int{}}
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
	matching := func(candidates []int) (found []int) {
		for _, i := range candidates {
			if x.rules[i].Resource.Matches(urn) {
				found = append(found, i)
			}
		}
		return found
	}
	cached, ok := x.byType.Load(urn.Type())
	if !ok {
		cached, _ = x.byType.LoadOrStore(urn.Type(), matching(x.types))
	}
	ofType, _ := cached.([]int)
	name := string(urn[strings.LastIndexByte(string(urn), ':')+1:])
	found := slices.Concat(ofType, matching(x.byName[name]), matching(x.others))
	slices.Sort(found)
	rules := make([]*Rule, len(found))
	for i, at := range found {
		rules[i] = &x.rules[at]
	}
	return rules
}
