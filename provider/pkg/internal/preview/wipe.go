package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
)

// destructives holds the declarations of each provider met so far, which say what it updates by wiping data.
type destructives struct {
	catalog rules.Catalog
	parsed  map[string]rules.Declarations
}

// changedBy returns the destructive properties that an update changes.
func (d destructives) changedBy(s *step) ([]cause, error) {
	provider, _, _ := strings.Cut(string(s.URN.Type()), ":")
	declared, loaded := d.parsed[provider]
	if !loaded {
		var err error
		if declared, err = d.catalog.For(provider); err != nil {
			return nil, fmt.Errorf("the built-in declarations of %s: %w", provider, err)
		}
		d.parsed[provider] = declared
	}
	var keys []string
	for _, text := range slices.AppendSeq(s.Diffs, maps.Keys(s.DetailedDiff)) {
		c := propertyCause(text)
		if len(c.path) > 0 && declared.Wipes(s.URN, c.path) {
			keys = append(keys, c.path[:1].String())
		}
	}
	return mergeCauses(nil, keys, nil), nil
}

// wipeCauses goes by the guard wherever it has spoken of the resource, since it also shows as an
// update what it only writes to the state.
func (x *index) wipeCauses(s *step) []cause {
	if len(x.decisions[s.URN]) > 0 {
		return x.loggedCauses(s.URN, decision.Destructive)
	}
	return s.wipes
}
