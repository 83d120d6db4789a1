package plan

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
)

// names holds, for each name in the stack, the one resource that has it, or "" if several do.
type names map[string]resource.URN

// names is empty unless the preview lists every resource.
func (p *Preview) names() names {
	n := names{}
	for _, s := range p.steps {
		name := string(s.URN[strings.LastIndex(string(s.URN), resource.URNNameDelimiter)+len(resource.URNNameDelimiter):])
		if other, taken := n[name]; taken && other != s.URN {
			n[name] = ""
		} else if p.stream {
			n[name] = s.URN
		}
	}
	return n
}

func (n names) isUnique(urn resource.URN) bool { return n[urn.Name()] == urn }

// selector returns the shortest that names this resource alone, in any stack.
func (n names) selector(urn resource.URN) string {
	if n.isUnique(urn) {
		return "**::" + explain.Pattern(urn.Name())
	}
	return explain.InAnyStack(urn)
}

// shorten does the same for the selectors in the guard's remedies, which cannot know the rest of the stack.
func (n names) shorten(urn resource.URN, remedies []explain.Remedy) []explain.Remedy {
	remedies = slices.Clone(remedies)
	for i, r := range remedies {
		remedies[i].Setting = strings.ReplaceAll(r.Setting, explain.InAnyStack(urn), n.selector(urn))
		remedies[i].Selectors = nil
	}
	return remedies
}

// shown is the resource's name, after those of its parents' types if it has a namesake of its own type.
func (n names) shown(urn resource.URN) string {
	if parents := strings.TrimSuffix(string(urn.QualifiedType()), resource.URNTypeDelimiter+string(urn.Type())); !n.isUnique(urn) && urn.QualifiedType() != urn.Type() {
		return urn.Name() + " (in " + parents + ")"
	}
	return urn.Name()
}

// shortType is a type as people say it, such as "aws rds Instance" or "kubernetes Job".
func shortType(urn resource.URN) string {
	parts := strings.Split(string(urn.Type()), ":")
	if len(parts) == 3 {
		if parts[1], _, _ = strings.Cut(parts[1], "/"); parts[1] == "index" || parts[0] == "kubernetes" {
			parts = slices.Delete(parts, 1, 2)
		}
	}
	return strings.Join(parts, " ")
}
