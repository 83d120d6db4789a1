package provider

import (
	"cmp"
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A refusal words the error that stops the run.
type refusal = func(resource.URN, []decision.Message) error

// refuse stops the run if there is a reason to. The preview of `holdfast preview` goes on instead, so that one
// report has every refusal.
func (g *guard) refuse(ctx context.Context, p *decide.Policy, urn resource.URN, refusals []decision.Message, refusal refusal) error {
	switch {
	case len(refusals) == 0:
		return nil
	case p.Settings.Reporting:
		g.run.Load().resources.change(string(urn), func(p *progress) { p.refused = true })
		return g.log(ctx, urn, explain.Joined(refusals))
	}
	r, gone := g.run.Load(), false
	_ = r.journal().View(urn, func(s *stack.Stack) error { // Without the state, the refusal stands as it is.
		stored := s.Current(urn)
		if stored == nil {
			return nil
		}
		gone = stored.PendingReplacement && stored.Fate == stack.Gone
		if stored.Protect && stored.ProtectedByRule() && !r.engine.Args().On(pulumi.IgnoreProtect) {
			refusals = explain.PastOption(refusals)
		}
		return nil
	})
	if gone {
		return nil // An earlier run has deleted it, and failed to create its replacement.
	}
	return cmp.Or(g.send(ctx, urn, protocol.Event{Messages: explain.Joined(refusals)}), refusal(urn, refusals))
}

// mayChange keeps that leniency out of any update.
func mayChange(p *decide.Policy, preview bool) error {
	if p.Settings.Reporting && !preview {
		return stop(errors.New(protocol.Variable + " is set for a preview, so nothing may be changed; unset it"))
	}
	return nil
}
