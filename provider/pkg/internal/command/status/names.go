package status

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/selector"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/suggest"
)

// names are what each part of a selector may have meant.
type names struct {
	urns []resource.URN
	// The middle of a URN is its project and its type.
	stacks, middles, resources, types []string
}

func namesOf(resources []*stack.Resource) *names {
	var n names
	stacks, middles, types := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range resources {
		if !r.Custom || r.External {
			continue
		}
		n.urns, n.resources = append(n.urns, r.URN), append(n.resources, r.URN.Name())
		token := string(r.URN.Type())
		stacks[string(r.URN.Stack())], types[token] = true, true
		middles[string(r.URN.Project())], middles[string(r.URN.QualifiedType())] = true, true
		types[selector.ShortType(token)] = true
	}
	n.stacks, n.middles, n.types = slices.Sorted(maps.Keys(stacks)), slices.Sorted(maps.Keys(middles)), slices.Sorted(maps.Keys(types))
	return &n
}

// nearest returns the selector with each part put right, or "" if that would match nothing either.
// It keeps the wildcards and the property, so that the rule still means what it did.
func (n *names) nearest(mistyped selector.Selector) string {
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
	meant, err := selector.Parse(strings.Join(parts, "::"))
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
	if name := suggest.Nearest(stem, names); name != "" && !slices.Contains(names, stem) {
		return before + name + after
	}
	return word
}
