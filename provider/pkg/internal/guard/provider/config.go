package provider

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

type configChange struct {
	replacementDropped atomic.Bool
	// configured is set once Configure has come. A DiffConfig before that is about this plugin's own provider.
	configured             atomic.Bool
	latestReplacementCause atomic.Pointer[explain.Cause]
}

// DiffConfig lets the provider's configuration change without a replacement of all that it manages, where the
// user asks for that.
func (g *guard) DiffConfig(ctx context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	resp, err := g.ResourceProviderServer.DiffConfig(ctx, req)
	first := readAnswer(req, resp)
	if err != nil || !first.Replace {
		return resp, err
	}
	s, err := g.newCall(ctx, req)
	if err != nil {
		return nil, err
	}
	r, err := s.decode()
	if err != nil {
		return nil, err
	}
	messages, err := s.policy.KeepProvider(r, first)
	if err != nil {
		return nil, holdfastError(err)
	}
	change := &g.run.Load().configChange
	if messages != nil {
		change.replacementDropped.Store(true)
		return responseFor(decide.Plan{Answer: first}, first), g.log(ctx, r.URN, messages)
	}
	cause := explain.Cause{URN: r.URN}
	if len(first.Causes) > 0 {
		cause.Path = first.Causes[0]
	}
	change.latestReplacementCause.Store(&cause)
	if change.configured.Load() || r.News.ContainsUnknowns() || s.policy.Settings.OnlyReports || s.policy.Judge.RequiresApprovals() {
		return resp, nil
	}
	return resp, s.refuseReplacementWithProvider(cause)
}

// refuseReplacementWithProvider judges all that is replaced with the provider. If that is deleted first, the engine asks nothing
// about them, and the old provider's plugin cannot tell their Deletes from removals.
func (c *call) refuseReplacementWithProvider(provider explain.Cause) (refusal error) {
	// Without the state, or under an alias, the verdicts wait for each resource's Check.
	_ = c.guard.run.Load().journal().View(provider.URN, func(all *stack.Stack) error {
		for _, r := range all.All() {
			if ref, err := providers.ParseReference(r.Provider); err != nil || ref.URN() != provider.URN || r.IsOldHalf || r.External {
				continue
			}
			u := decide.EngineReplacement{Route: explain.ByProvider, ProviderCause: provider, Resource: decide.Resource{
				URN: r.URN, ID: r.ID, State: record.Open(r.Inputs.Map(), r.Outputs.Map()), News: r.Inputs.Map(),
			}}
			// A protected one is refused at its Delete in any case, and may be allowed under a new name.
			refusals, err := c.policy.RefuseEngineReplacement(u)
			if err == nil && refusals != nil && !c.policy.Judge.Assess(loss.Question{Resource: r}).Protected() {
				refusal = cmp.Or(refusal, explain.Refusal(r.URN, refusals))
			}
		}
		return nil
	})
	return refusal
}

func (c *call) checkSameObjectAfterConfigChange(ctx context.Context) error {
	if !c.guard.run.Load().configChange.replacementDropped.Load() {
		return nil
	}
	r, err := c.decode()
	if err != nil {
		return err
	}
	if err := c.policy.CheckSameObjectAnswers(ctx, r, c); err != nil {
		return holdfastError(err)
	}
	return nil
}
