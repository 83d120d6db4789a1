package status

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/pulumicli"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/suggest"
)

const (
	maxExamples = 5
	// Each suggestion looks at every name, so a limit keeps the work linear.
	maxSuggestions = 20
)

type rule struct {
	Source   string           `json:"source"`
	Selector string           `json:"selector"`
	Then     decision.Outcome `json:"then"`
	Matches  int              `json:"matches"`
	// Examples are the first URNs that it matches.
	Examples []string `json:"examples"`
	// OtherStack is set for a rule that names another of the project's stacks.
	OtherStack bool   `json:"otherStack,omitempty"`
	Nearest    string `json:"nearest,omitempty"`
}

func (r rule) fails() bool { return r.Matches == 0 && !r.OtherStack }

// matchRules counts only what a provider manages: a rule for a component protects none of its children.
func matchRules(own rules.Rules, resources []pulumicli.Resource, stacks func() ([]pulumicli.Stack, error)) []rule {
	found := make([]rule, len(own.All()))
	// Two rules of a flow list can share a line, but with the same selector they also share their matches.
	type key struct{ source, pattern string }
	places := map[key][]int{}
	for i, r := range own.All() {
		found[i] = rule{Source: r.Source, Selector: r.Resource.WithProperty(r.Property).String(), Then: r.Then, Examples: []string{}}
		places[key{r.Source, r.Resource.Pattern()}] = append(places[key{r.Source, r.Resource.Pattern()}], i)
	}

	index := rules.NewIndex(own, rules.Declarations{})
	assigned := map[*rules.Rule]*rule{}
	for _, res := range resources {
		if !res.Managed() {
			continue
		}
		for _, r := range index.Of(res.URN) {
			tally := assigned[r]
			if tally == nil {
				k := key{r.Source, r.Resource.Pattern()}
				tally, places[k] = &found[places[k][0]], places[k][1:]
				assigned[r] = tally
			}
			if tally.Matches++; tally.Matches <= maxExamples {
				tally.Examples = append(tally.Examples, string(res.URN))
			}
		}
	}

	var known *names
	suggestions := 0
	for i, r := range own.All() {
		if found[i].Matches > 0 {
			continue
		}
		found[i].OtherStack = namesOtherStack(r.Resource.Pattern(), resources, stacks)
		if suggestions++; !found[i].OtherStack && suggestions <= maxSuggestions {
			if known == nil {
				known = namesOf(resources)
			}
			found[i].Nearest = known.nearest(r.Resource.Pattern())
		}
	}
	return found
}

// namesOtherStack requires that the stack exists, or a slip in its name would pass everywhere.
func namesOtherStack(pattern string, resources []pulumicli.Resource, stacks func() ([]pulumicli.Stack, error)) bool {
	rest, isURN := strings.CutPrefix(pattern, "urn:pulumi:")
	name, _, _ := strings.Cut(rest, "::")
	if !isURN || len(resources) == 0 || name == string(resources[0].URN.Stack()) {
		return false
	}
	all, _ := stacks() // Then the rule is reported.
	return slices.ContainsFunc(all, func(s pulumicli.Stack) bool { return path.Base(s.Name) == name })
}

// names are what a selector may have meant.
type names struct{ resources, types []string }

func namesOf(resources []pulumicli.Resource) *names {
	var n names
	types := map[string]bool{}
	for _, r := range resources {
		if !r.Managed() {
			continue
		}
		n.resources = append(n.resources, r.URN.Name())
		token := string(r.URN.Type())
		types[token] = true
		// The CLI shows a type without the part after the slash.
		if slash, last := strings.IndexByte(token, '/'), strings.LastIndexByte(token, ':'); 0 < slash && slash < last {
			types[token[:slash]+token[last:]] = true
		}
	}
	n.types = slices.Sorted(maps.Keys(types))
	return &n
}

// nearest returns the pattern with its name or its type put right, or "".
func (n *names) nearest(pattern string) string {
	at := strings.LastIndex(pattern, "::")
	if at < 0 {
		return suggest.Nearest(pattern, n.types)
	}
	switch name := suggest.Nearest(pattern[at+2:], n.resources); name {
	case "":
		return ""
	case pattern[at+2:]: // The slip is before the name.
		return "**::" + name
	default:
		return pattern[:at+2] + name
	}
}
