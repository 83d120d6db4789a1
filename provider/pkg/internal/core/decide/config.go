package decide

import (
	"context"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// KeepProvider returns the messages for a change of a provider's configuration that need not replace it, or nil.
// Each cause must be named together with the provider: under a wider selector, stored IDs could come to point
// into another account.
func (p *Policy) KeepProvider(r Resource, first Answer) ([]explain.Message, error) {
	names := func(s rules.Selector) bool {
		return s.NamesOne() || strings.Contains(s.Pattern(), "pulumi:providers:")
	}
	m := rules.Matcher{Olds: r.State.Outputs, News: r.News, Rules: slices.DeleteFunc(p.Judge.Rules.Of(r.URN), func(r *rules.Rule) bool {
		return !names(r.Resource) || r.Run != nil
	})}
	var messages []explain.Message
	for _, path := range first.Causes {
		c := values.At(r.State.Inputs, r.State.Outputs, r.News, path)
		rule, err := m.Verdict(c)
		by := p.Settings.Hatch.Variable
		switch {
		case err != nil || r.News.ContainsUnknowns(): // The engine would not let its resources be confirmed.
			return nil, err
		case slices.ContainsFunc(p.Settings.Hatch.Selectors, func(s rules.Selector) bool { return names(s) && s.Covers(r.URN, path) }):
		case rule.Is(rules.Update):
			by = rule.String()
		default:
			return nil, nil
		}
		messages = append(messages, explain.Cause{URN: r.URN, Path: path}.ProviderKept(by))
	}
	return messages, nil
}

// Reaches returns an error unless the very object that is stored answers a Read.
func (p *Policy) Reaches(ctx context.Context, r Resource, provider Provider) error {
	fresh, found, err := provider.Read(ctx, r.State)
	uid := p.declared.UID(r.URN, r.State.Outputs)
	switch {
	case err != nil:
		return explain.Elsewhere(r.URN, "it could not be read ("+err.Error()+")")
	case !found:
		return explain.Elsewhere(r.URN, "nothing answers to its ID there")
	case !uid.IsNull() && !values.Equal(uid, p.declared.UID(r.URN, fresh.Outputs)):
		return explain.Elsewhere(r.URN, "another object answers to its ID there")
	}
	return nil
}
