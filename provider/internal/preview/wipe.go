package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
	"github.com/holdfast-iac/holdfast/provider/rules"
)

// destructives holds, by provider, the properties that it is declared to update by wiping data.
type destructives map[string][]policy.Selector

// changedBy returns the destructive properties that an update changes.
func (d destructives) changedBy(s *step) ([]cause, error) {
	provider, _, _ := strings.Cut(string(s.URN.Type()), ":")
	selectors, loaded := d[provider]
	if !loaded {
		var err error
		if selectors, err = declaredDestructive(provider); err != nil {
			return nil, fmt.Errorf("the built-in declarations of %s: %w", provider, err)
		}
		d[provider] = selectors
	}
	if len(selectors) == 0 {
		return nil, nil
	}
	var keys []string
	for _, text := range slices.AppendSeq(s.Diffs, maps.Keys(s.DetailedDiff)) {
		c := propertyCause(text)
		if slices.ContainsFunc(selectors, func(one policy.Selector) bool { return one.Covers(s.URN, c.path) }) {
			keys = append(keys, c.path[:1].String())
		}
	}
	return mergeCauses(nil, keys, nil), nil
}

func declaredDestructive(provider string) ([]policy.Selector, error) {
	var file struct {
		Destructive []string `yaml:"destructive"`
	}
	if err := yaml.Unmarshal(rules.For(provider), &file); err != nil {
		return nil, err
	}
	selectors := make([]policy.Selector, len(file.Destructive))
	for i, text := range file.Destructive {
		var err error
		if selectors[i], err = policy.ParseSelector(text); err != nil {
			return nil, err
		}
	}
	return selectors, nil
}

// wipeCauses goes by the guard wherever it has spoken of the resource, since it also shows as an
// update what it only writes to the state.
func (x *index) wipeCauses(s *step) []cause {
	if len(x.decisions[s.URN]) > 0 {
		return x.loggedCauses(s.URN, policy.Destructive)
	}
	return s.wipes
}
