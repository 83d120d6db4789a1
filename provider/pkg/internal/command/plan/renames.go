package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agext/levenshtein"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Past this many pairs of one type, only equal names are paired.
const maxPairs = 250_000

// A Rename is a deleted resource and the created one that it has become.
type Rename struct {
	From, To resource.URN
	// plain is set if the names alone say which resources are meant.
	plain bool
}

// String is the value of --rename for the pair.
func (r Rename) String() string {
	if r.plain {
		return r.From.Name() + "=" + r.To.Name()
	}
	return string(r.From) + "=" + string(r.To)
}

// Renames returns the likely renames among the deletions that need approval.
func (r *Result) Renames() []Rename {
	var all []Rename
	for _, c := range r.Changes {
		if c.RenamedTo != "" && c.needsApproval() && c.RenamedTo.Type() == c.URN.Type() {
			all = append(all, Rename{c.URN, c.RenamedTo, r.names.isUnique(c.URN) && r.names.isUnique(c.RenamedTo)})
		}
	}
	return all
}

// A candidate is a resource that comes or goes, with each value in its inputs and the place of that value.
type candidate struct {
	urn    resource.URN
	values map[string]bool
	// fixedName is a name in Kubernetes that the program has chosen. No alias survives a change of it.
	fixedName string
}

func candidateOf(urn resource.URN, inputs resource.PropertyMap) candidate {
	c := candidate{urn: urn, values: map[string]bool{}}
	if rules.Package(urn.Type()) == "kubernetes" && values.Get(inputs, resource.PropertyPath{"metadata", "annotations", "pulumi.com/autonamed"}).IsNull() {
		c.fixedName = stack.KubernetesID(inputs)
	}
	var walk func(at string, v resource.PropertyValue)
	walk = func(at string, v resource.PropertyValue) {
		for _, step := range values.Steps(v) {
			walk(fmt.Sprint(at, ".", step), values.Child(v, step))
		}
		if !v.IsObject() && !v.IsArray() && !v.IsNull() && !v.ContainsUnknowns() {
			c.values[at+"="+v.String()] = true
		}
	}
	walk("", resource.NewProperty(inputs))
	return c
}

// findRenames pairs each deletion with the creation that is most like it. Where two are as like, it does not guess.
func (p *Preview) findRenames(changes []*change) {
	if !slices.ContainsFunc(changes, func(c *change) bool { return c.Action == opDelete }) {
		return
	}
	deleted, created, byName := map[tokens.Type][]candidate{}, map[tokens.Type][]candidate{}, map[string][]resource.URN{}
	for _, s := range p.steps {
		switch token := s.URN.Type(); s.Op {
		case opDelete:
			deleted[token] = append(deleted[token], candidateOf(s.URN, s.Old.Inputs.Map()))
		case opCreate:
			created[token] = append(created[token], candidateOf(s.URN, s.New.Inputs.Map()))
			byName[s.URN.Name()] = append(byName[s.URN.Name()], s.URN)
		}
	}
	became, taken := map[resource.URN]resource.URN{}, map[resource.URN]bool{}
	for token, old := range deleted {
		pair(old, created[token], became, taken)
	}
	for _, c := range changes {
		if c.Action != opDelete || c.leftover {
			continue
		}
		// A resource may also keep its name, and get another type of its package.
		namesakes := byName[c.Name]
		if c.RenamedTo = became[c.URN]; c.RenamedTo == "" && len(namesakes) == 1 && !taken[namesakes[0]] && rules.Package(namesakes[0].Type()) == rules.Package(c.URN.Type()) {
			c.RenamedTo = namesakes[0]
		}
	}
}

func pair(deleted, created []candidate, became map[resource.URN]resource.URN, taken map[resource.URN]bool) {
	type match struct {
		from, to resource.URN
		score    float64
	}
	var matches []match
	for _, old := range deleted {
		for _, now := range created {
			moved := old.urn.Name() == now.urn.Name()
			if len(deleted)*len(created) > maxPairs && !moved || old.fixedName != "" && now.fixedName != "" && old.fixedName != now.fixedName {
				continue
			}
			shared := 0
			for value := range old.values {
				if now.values[value] {
					shared++
				}
			}
			// The inputs decide, and the names only between equals.
			if moved || len(deleted)+len(created) == 2 || shared > 0 && 2*shared >= min(len(old.values), len(now.values)) {
				likeness := float64(2*shared+1) / float64(len(old.values)+len(now.values)+1)
				matches = append(matches, match{old.urn, now.urn, likeness + levenshtein.Similarity(old.urn.Name(), now.urn.Name(), nil)/1e6})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for len(matches) > 0 {
		equals := slices.IndexFunc(matches, func(m match) bool { return m.score < matches[0].score })
		if equals < 0 {
			equals = len(matches)
		}
		open, count := slices.DeleteFunc(matches[:equals], func(m match) bool { return taken[m.from] || taken[m.to] }), map[resource.URN]int{}
		for _, m := range open {
			count[m.from]++
			count[m.to]++
		}
		for _, m := range open {
			if taken[m.from], taken[m.to] = true, true; count[m.from] == 1 && count[m.to] == 1 {
				became[m.from] = m.to
			}
		}
		matches = matches[equals:]
	}
}
