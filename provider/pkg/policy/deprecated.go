package policy

import (
	"context"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/record"
)

// The parts of a decision.
//
// Deprecated: use guard.Wrap, which makes the whole decision.
type (
	// Config says which provider a [Policy] is for, and where its settings come from.
	Config = decide.Config
	// A Resource is what is stored of one resource, and what the program asks for.
	Resource = decide.Resource
	// A Question asks a provider what it would do to get from a state to new inputs.
	Question = decide.Question
	// An Answer is a provider's diff.
	Answer = decide.Answer
	// A Provider is what a decision may ask of the provider.
	Provider = decide.Provider
)

// A Policy is the settings, rules and declarations of one run, for one provider.
//
// Deprecated: use guard.Wrap, which makes the whole decision.
type Policy struct{ inner *decide.Policy }

// A Plan is all that was decided for one resource.
//
// Deprecated: use guard.Wrap, which makes the whole decision.
type Plan struct {
	Decisions           []Decision
	Question            Question
	Answer              Answer
	Rewritten, Promoted []resource.PropertyPath

	inner decide.Plan
}

func (p Plan) plan() decide.Plan {
	p.inner.Question, p.inner.Answer = p.Question, p.Answer
	return p.inner
}

func decisions(messages []decision.Message) (all []Decision) {
	for _, m := range messages {
		all = append(all, m.Decision)
	}
	return all
}

// Load reads the variables and the rules file, and checks them against the provider's schema.
//
// Deprecated: use guard.Wrap, which makes the whole decision.
func Load(config Config) (*Policy, error) {
	inner, err := decide.Load(config)
	if inner == nil {
		return nil, err
	}
	return &Policy{inner}, err
}

// Refused is the first line of an error that lists deny decisions.
//
// Deprecated: use guard.Wrap, which makes the whole decision.
func Refused(urn resource.URN) string { return explain.Refused(urn) }

// ReadTimeout is how long one look at the cloud may take.
func (p *Policy) ReadTimeout() time.Duration { return p.inner.Settings.ReadTimeout }

// Check reports a rule that does not fit the resource, and whether a keep rule applies to it.
func (p *Policy) Check(urn resource.URN) (keeps bool, err error) { return p.inner.Check(urn) }

// Concerns reports whether there can be anything to decide.
func (p *Policy) Concerns(urn resource.URN, first Answer) bool { return p.inner.Concerns(urn, first) }

// Keep puts the stored input back wherever a keep rule holds.
func (p *Policy) Keep(urn resource.URN, was, news resource.PropertyMap) (resource.PropertyMap, []Decision, error) {
	kept, messages, err := p.inner.Keep(urn, was, news)
	return kept, decisions(messages), err
}

// Decide works out what becomes of the provider's first answer.
func (p *Policy) Decide(ctx context.Context, r Resource, first Answer, provider Provider) (Plan, error) {
	plan, err := p.inner.Decide(ctx, r, first, provider)
	return Plan{decisions(plan.Messages), plan.Question, plan.Answer, plan.Rewritten, plan.Promoted, plan}, err
}

// Quieten returns the diff for a refresh to display.
func (p *Policy) Quieten(ctx context.Context, r Resource, first Answer, provider Provider) (Answer, error) {
	return p.inner.ForRefresh(ctx, r, first, provider)
}

// Created returns the record for a new resource.
func (p *Policy) Created(ctx context.Context, r Resource, first Answer, provider Provider) (record.Record, error) {
	return p.inner.Created(ctx, r, first, provider)
}

// Refreshed returns the state to store after a refresh.
func (p *Policy) Refreshed(urn resource.URN, before, after record.State) record.State {
	return p.inner.Refreshed(urn, before, after)
}

// ReadBack returns the state to store for a Read after an update.
func (p *Policy) ReadBack(r Resource, plan Plan, outputs resource.PropertyMap, succeeded bool) record.State {
	return p.inner.ReadBack(r, plan.plan(), outputs, succeeded)
}

// Unconfirmed explains each forced update that the fresh outputs do not bear out.
func (p *Policy) Unconfirmed(ctx context.Context, r Resource, plan Plan, fresh record.State, provider Provider) ([]string, error) {
	return p.inner.Confirm(ctx, r, plan.plan(), fresh, provider)
}

// Has reports whether any property has the outcome.
func (p Plan) Has(outcome Outcome) bool {
	return slices.ContainsFunc(p.Decisions, func(d Decision) bool { return d.Outcome == outcome })
}

// Adopts reports whether the state holds values that the user vouched for.
func (p Plan) Adopts() bool { return p.inner.Adopts() }

// Describe names the update for a message.
func (p Plan) Describe() string { return p.inner.Describe() }

// NeedsReadBack reports whether a successful update cannot be taken at its word.
func (p Plan) NeedsReadBack(outputs resource.PropertyMap) bool {
	return p.plan().NeedsReadBack(outputs)
}

// PartlyApplied warns of the forced properties that a failed update did change.
func (p Plan) PartlyApplied(fresh record.State) []string { return p.inner.PartlyApplied(fresh) }

// RefuseCascade turns the updates in place of unknown values into refusals.
func (p Plan) RefuseCascade() []Decision { return decisions(p.inner.RefuseCascade()) }

// RefuseStock turns the updates in place into refusals, for a stock SDKv2 plugin.
func (p Plan) RefuseStock() []Decision { return decisions(p.inner.RefuseStock()) }

// Unproved returns the state from which to read back an update.
func (p Plan) Unproved(updated record.State, succeeded bool) record.State {
	return p.plan().ReadBackFrom(updated, succeeded)
}

// Updated returns the state to store for an update's outputs.
func (p Plan) Updated(r Resource, outputs resource.PropertyMap, succeeded bool) record.State {
	return p.plan().Updated(r, outputs, succeeded)
}
