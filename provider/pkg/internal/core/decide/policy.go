package decide

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type Config struct {
	Provider     string
	Declarations rules.Declarations
	// HasUpdate reports whether a bridged type has an Update at all. Its first call may be slow.
	HasUpdate func(token string) bool
	// InSet reports whether a type's output lies in a set, which a Pulumi schema does not say. It may be nil.
	InSet       func(token string, path resource.PropertyPath) bool
	Settings    rules.Settings
	Rules       rules.Rules
	Judge       loss.Judge
	FindCommand func(dir, program string) (string, error)
	// Schema returns the provider's Pulumi schema. It is called only if there are names to check.
	// If it returns nothing, names go unchecked.
	Schema func() ([]byte, error)
	// Stored lists the resources in the state of the stack that has this one, as far as it can be read. It may be nil.
	Stored func(resource.URN) []resource.URN
}

// A Policy is the settings, rules and declarations of one run, for one provider.
// It is safe for concurrent use.
type Policy struct {
	Settings rules.Settings
	RulesDir string
	Judge    loss.Judge
	Schema   rules.SchemaChecker

	config   Config
	declared rules.Declarations
}

func New(config Config) (*Policy, error) {
	s, own := config.Settings, config.Rules
	p := &Policy{
		Settings: s, RulesDir: own.Dir, config: config, declared: config.Declarations,
		Judge: config.Judge, Schema: rules.NewSchemaChecker(config.Provider, config.Schema, config.Stored),
	}
	return p, p.Schema.Check(own, s.Scopes())
}

func (p *Policy) CheckResourceRules(urn resource.URN) (keeps bool, err error) {
	matching := p.Judge.Rules.RulesFor(urn)
	return anyKeeps(matching), p.Schema.CheckResource(urn, matching, p.Settings.Scopes())
}

func (p *Policy) NeedsDecision(urn resource.URN, first Answer) bool {
	matching := p.Judge.Rules.RulesFor(urn)
	passesOver := func(r *rules.Rule) bool { return r.Warn && !r.Conditional() }
	judgesUpdates := func(r *rules.Rule) bool { return r.Then != rules.Same && !r.Allows() && r.Property != nil }
	needed := first.Replace || slices.ContainsFunc(matching, passesOver)
	if needed || len(first.Changes) == 0 {
		return needed
	}
	return p.declared.JudgesPlainUpdates(urn) || slices.ContainsFunc(matching, judgesUpdates)
}

func (p *Policy) inSetOrNil(urn resource.URN) func(resource.PropertyPath) bool {
	if p.config.InSet == nil {
		return nil
	}
	return func(path resource.PropertyPath) bool { return p.config.InSet(string(urn.Type()), path) }
}

// KeepProvider returns the messages for a change of a provider's configuration that need not replace it, or nil.
// Each cause must be named together with the provider: under a wider selector, stored IDs could come to point
// into another account.
func (p *Policy) KeepProvider(r Resource, first Answer) ([]explain.Message, error) {
	names := func(s rules.Selector) bool {
		return s.EndsInExactName() || strings.Contains(s.Pattern(), "pulumi:providers:")
	}
	m := rules.Matcher{Olds: r.State.Outputs, News: r.News, Rules: slices.DeleteFunc(p.Judge.Rules.RulesFor(r.URN), func(r *rules.Rule) bool {
		return !names(r.Resource) || r.Run != nil
	})}
	var messages []explain.Message
	for _, path := range first.Causes {
		c := values.DifferenceAt(r.State.Inputs, r.State.Outputs, r.News, path)
		rule, err := m.FirstVerdictRule(c)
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

func (p *Policy) CheckSameObjectAnswers(ctx context.Context, r Resource, provider Provider) error {
	fresh, found, err := provider.Read(ctx, r.State)
	uidIn := func(s record.State) string {
		return stack.New(nil, time.Time{}, p.Judge.Rules.Catalog).UID(stack.Resource{URN: r.URN}.With(nil, s.Outputs))
	}
	switch {
	case err != nil:
		return explain.ProviderDoesNotReach(r.URN, "it could not be read ("+err.Error()+")")
	case !found:
		return explain.ProviderDoesNotReach(r.URN, "nothing answers to its ID there")
	case uidIn(r.State) != "" && uidIn(r.State) != uidIn(fresh):
		return explain.ProviderDoesNotReach(r.URN, "another object answers to its ID there")
	}
	return nil
}
