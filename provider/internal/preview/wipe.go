package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
	"github.com/holdfast-iac/holdfast/provider/rules"
)

// destructives holds the declarations of each provider met so far, which say what it updates by wiping data.
type destructives map[string]policy.Declarations

// changedBy returns the destructive properties that an update changes.
func (d destructives) changedBy(s *step) ([]cause, error) {
	provider, _, _ := strings.Cut(string(s.URN.Type()), ":")
	declared, loaded := d[provider]
	if !loaded {
		var err error
		if declared, err = policy.ParseDeclarations(provider+".yaml", rules.For(provider)); err != nil {
			return nil, fmt.Errorf("the built-in declarations of %s: %w", provider, err)
		}
		d[provider] = declared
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
		return x.loggedCauses(s.URN, policy.Destructive)
	}
	return s.wipes
}
