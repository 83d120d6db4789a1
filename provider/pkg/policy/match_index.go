package policy

import (
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A ruleIndex finds a resource's rules without trying each selector on each resource.
type ruleIndex struct {
	rules  []rule
	byName map[string][]int // selectors that end in a name, by that name
	types  []int            // selectors that only a type can match
	others []int
	byType sync.Map // token → the []int of types that match it
}

func (x *ruleIndex) init(rules []rule) {
	x.rules, x.byName = rules, map[string][]int{}
	for i, r := range rules {
		switch pattern := r.resource.pattern; {
		case r.resource.namesOne():
			x.byName[lastName(pattern)] = append(x.byName[lastName(pattern)], i)
		case !strings.Contains(pattern, "**") && !strings.Contains(pattern, "::"):
			x.types = append(x.types, i)
		default:
			x.others = append(x.others, i)
		}
	}
}

func lastName(urn string) string {
	return urn[strings.LastIndexByte(urn, ':')+1:]
}

// of returns the rules whose selector matches the resource, in order.
func (x *ruleIndex) of(urn resource.URN) []*rule {
	matching := func(candidates []int) (found []int) {
		for _, i := range candidates {
			if x.rules[i].resource.Matches(urn) {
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
	found := slices.Concat(ofType, matching(x.byName[lastName(string(urn))]), matching(x.others))
	slices.Sort(found)
	rules := make([]*rule, len(found))
	for i, at := range found {
		rules[i] = &x.rules[at]
	}
	return rules
}
