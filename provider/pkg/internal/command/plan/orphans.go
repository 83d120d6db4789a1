package plan

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// An orphan is a rule that matches a resource now, and would match none after the run.
type orphan struct {
	Rule string `json:"rule"`
	// From is the resource that it matches, and To the name that an alias gives it.
	From resource.URN `json:"from"`
	To   resource.URN `json:"to"`

	namesStack bool
}

// orphans lists the rules that a rename would leave with nothing to guard. Only the stream has every resource.
func (a *assessor) orphans() []orphan {
	renamed := slices.DeleteFunc(slices.Clone(a.steps), func(s *step) bool {
		return s.object().urn == s.URN || a.accepting.Assess(loss.Question{Resource: s.renamed()}).Named
	})
	if !a.stream || len(renamed) == 0 {
		return nil
	}
	done := map[*rules.Rule]bool{}
	for _, s := range a.steps {
		if s.Op != opRefresh && !strings.HasPrefix(string(s.Op), opDelete) && !strings.HasPrefix(string(s.Op), "discard") {
			for _, r := range a.judge.Rules.Own(s.URN) {
				done[r] = true
			}
		}
	}
	var found []orphan
	for _, s := range renamed {
		for _, r := range a.judge.Rules.Own(s.object().urn) {
			if !done[r] && !r.Allows() {
				done[r] = true
				found = append(found, orphan{r.String(), s.object().urn, s.URN, strings.HasPrefix(r.Resource.Pattern(), resource.URNPrefix+string(s.URN.Stack()))})
			}
		}
	}
	return found
}

func (o orphan) item(n names) report.Item {
	pattern := n.selector(o.To)
	if o.namesStack {
		pattern = explain.Pattern(string(o.To))
	}
	return report.Item{
		Level: report.Blocking, Title: report.Say("%s", o.Rule),
		Details:  []report.Line{report.Say("it matches %s, which becomes %s", label(o.From), label(o.To))},
		Remedies: []decision.Remedy{{Effect: "to keep it in force, give it the new name", Setting: "resource: " + explain.Quoted(pattern)}},
	}
}

func (s *step) renamed() *stack.Resource {
	r := *s.Old
	r.Alias = s.URN
	return &r
}
