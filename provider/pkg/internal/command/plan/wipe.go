package plan

import (
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// wipedBy returns the destructive properties that an update changes.
func wipedBy(declared rules.Declarations, s *step) []cause {
	var keys []string
	for _, text := range slices.AppendSeq(s.Diffs, maps.Keys(s.DetailedDiff)) {
		c := propertyCause(text)
		if len(c.path) > 0 && declared.Wipes(s.URN, c.path) {
			keys = append(keys, c.path[:1].String())
		}
	}
	return mergeCauses(nil, keys, nil)
}

// wipeCauses goes by the guard wherever it has spoken of the resource, since it also shows as an
// update what it only writes to the state. A refusal may take the place of all that it would have said.
func (x *index) wipeCauses(s *step) []cause {
	if said := x.loggedCauses(s.URN, decision.Destructive); said != nil || len(x.decisions[s.URN]) > 0 && !x.refuses(s.URN) {
		return said
	}
	return s.wipes
}

func (x *index) refuses(urn resource.URN) bool {
	return slices.ContainsFunc(x.decisions[urn], func(d resourceMessage) bool { return d.Outcome == decision.Deny })
}
