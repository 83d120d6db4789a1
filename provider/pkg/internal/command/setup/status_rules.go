package setup

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/segmentio/encoding/json"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const (
	maxExamples = 5
	// Each suggestion looks at every name, so a limit keeps the work linear.
	maxSuggestions = 20
)

type rule struct {
	Source   string        `json:"source"`
	Selector string        `json:"selector"`
	Then     rules.Outcome `json:"then"`
	// Matches leaves out the resources of exempt providers, which Exempt counts.
	Matches      int      `json:"matches"`
	Exempt       int      `json:"exempt,omitempty"`
	Examples     []string `json:"examples"`
	OtherStack   bool     `json:"otherStack,omitempty"`
	Nearest      string   `json:"nearest,omitempty"`
	UnknownStack string   `json:"unknownStack,omitempty"`
	// UnseenProperty is the rule's property, if no resource that it matches has it. It may be one that none has set.
	UnseenProperty  string `json:"unseenProperty,omitempty"`
	NearestProperty string `json:"nearestProperty,omitempty"`
}

func matchRules(own rules.Rules, index *rules.Index, state pulumi.State, exempt map[string]bool, setsOption bool, others func() []*stack.Resource) []rule {
	var (
		found       = make([]rule, len(own.All()))
		here        = matches(own, index, state.Resources)
		elsewhere   [][]*stack.Resource
		known       *knownNames
		properties  = values.Memo(propertyNames)
		suggestions int
	)
	for i, r := range own.All() {
		f := rule{Source: r.Source, Selector: r.Resource.WithProperty(r.Property).String(), Then: r.Then, Examples: []string{}}
		reached := slices.DeleteFunc(slices.Clone(here[i]), func(res *stack.Resource) bool {
			needsGuard := !setsOption || r.NeedsGuardedProvider()
			return exempt[state.PluginByProvider[res.Provider].Name] && needsGuard
		})
		f.Matches, f.Exempt = len(reached), len(here[i])-len(reached)
		for _, res := range reached[:min(len(reached), maxExamples)] {
			f.Examples = append(f.Examples, string(res.URN))
		}
		f.UnseenProperty, f.NearestProperty = missingKeyAndNearest(r.Property, reached, properties)

		if len(here[i]) == 0 && !r.Resource.IsClass() {
			if known == nil {
				rest := others()
				elsewhere, known = matches(own, index, rest), namesOf(slices.Concat(state.Resources, rest))
			}
			f.OtherStack = len(elsewhere[i]) > 0
			if !f.OtherStack && suggestions < maxSuggestions {
				suggestions++
				f.Nearest = known.nearest(r.Resource.WithProperty(r.Property))
			}
		}
		found[i] = f
	}
	return found
}

// matches returns each rule's resources. Only what a provider manages counts: a rule for a component protects
// none of its children.
func matches(own rules.Rules, index *rules.Index, resources []*stack.Resource) [][]*stack.Resource {
	found := make([][]*stack.Resource, len(own.All()))
	for _, res := range resources {
		if res.Custom && !res.External {
			for _, r := range index.OwnRulesFor(res.URN) {
				found[r.Order] = append(found[r.Order], res)
			}
		}
	}
	return found
}

func propertyNames(r *stack.Resource) (names []string) {
	for _, part := range [][]byte{r.Inputs.RawJSON, r.Outputs.RawJSON} {
		var some map[string]json.RawMessage
		_, _ = json.Parse(part, &some, json.DontCopyRawMessage) // Either may be missing.
		names = slices.AppendSeq(names, maps.Keys(some))
	}
	return names
}

func missingKeyAndNearest(path resource.PropertyPath, resources []*stack.Resource, properties func(*stack.Resource) []string) (key, nearest string) {
	if len(path) > 0 {
		key, _ = path[0].(string)
	}
	if key == "" || key == values.Wildcard || len(resources) == 0 {
		return "", ""
	}
	seen := map[string]bool{}
	for _, r := range resources {
		for _, name := range properties(r) {
			seen[name] = true
		}
		if seen[key] {
			return "", ""
		}
	}
	return key, prose.Nearest(key, slices.Sorted(maps.Keys(seen)))
}

type knownNames struct {
	urns []resource.URN
	// The middle of a URN is its project and its type.
	stacks, middles, resources, types []string
}

func namesOf(resources []*stack.Resource) *knownNames {
	var n knownNames
	stacks, middles, types := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range resources {
		if !r.Custom || r.External {
			continue
		}
		n.urns, n.resources = append(n.urns, r.URN), append(n.resources, r.URN.Name())
		token := string(r.URN.Type())
		stacks[string(r.URN.Stack())], types[token] = true, true
		middles[string(r.URN.Project())], middles[string(r.URN.QualifiedType())] = true, true
		types[rules.TypeAsCLIShows(token)] = true
	}
	n.stacks, n.middles, n.types = slices.Sorted(maps.Keys(stacks)), slices.Sorted(maps.Keys(middles)), slices.Sorted(maps.Keys(types))
	return &n
}

// nearest returns the selector with each part put right, or "" if that would match nothing either.
// It keeps the wildcards and the property, so that the rule still means what it did.
func (n *knownNames) nearest(mistyped rules.Selector) string {
	parts := strings.Split(mistyped.Pattern(), "::")
	for i, part := range parts {
		switch stack, isStack := strings.CutPrefix(part, resource.URNPrefix); {
		case isStack:
			parts[i] = resource.URNPrefix + respell(stack, n.stacks)
		case len(parts) == 1:
			parts[i] = respell(part, n.types)
		case i == len(parts)-1:
			parts[i] = respell(part, n.resources)
		default:
			parts[i] = respell(part, n.middles)
		}
	}
	meant, err := rules.ParseSelector(strings.Join(parts, "::"))
	if err != nil || !slices.ContainsFunc(n.urns, meant.Matches) {
		return ""
	}
	return meant.WithProperty(mistyped.Property()).String()
}

// respell returns the nearest of the names, or else the word. Beside a wildcard, the word is one end of a name.
func respell(word string, names []string) string {
	stem := strings.Trim(word, "*")
	if stem == "" || strings.Contains(stem, "*") {
		return word
	}
	before, after, _ := strings.Cut(word, stem)
	if stem != word {
		var ends []string
		for _, size := range []int{len(stem), len(stem) + 1, len(stem) - 1} {
			for _, name := range names {
				if after != "" {
					ends = append(ends, name[:min(size, len(name))])
				}
				if before != "" {
					ends = append(ends, name[max(0, len(name)-size):])
				}
			}
		}
		names = ends
	}
	if name := prose.Nearest(stem, names); name != "" && !slices.Contains(names, stem) {
		return before + name + after
	}
	return word
}
