package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// log shows each decision once: to the command, which then has it in its report, or else as a sentence. If the user
// cannot be told, the decision must not take effect.
func (g *guard) log(ctx context.Context, urn resource.URN, messages []explain.Message) error {
	r := g.run.Load()
	messages = slices.DeleteFunc(slices.Clone(messages), func(m explain.Message) bool {
		_, logged := r.logged.LoadOrStore(string(urn)+"\n"+m.Decision.String(), struct{}{})
		return logged
	})
	if len(messages) == 0 {
		return nil
	}
	request := g.requestIfLoaded()
	for _, m := range messages {
		if request.Phase == protocol.Preview || slices.Contains(request.Reported[urn], m.KeyWithoutWords()) {
			continue
		}
		severity := diag.Info
		if m.Warn {
			severity = diag.Warning
		}
		if err := g.opts.Log(ctx, severity, urn, m.String()); err != nil {
			return holdfastError(fmt.Errorf("could not report a decision to the engine: %w", err))
		}
	}
	return g.sendEvent(ctx, urn, protocol.Event{Messages: messages})
}

func (g *guard) sendEvent(ctx context.Context, urn resource.URN, event protocol.Event) error {
	// An event log has debug messages, which nobody is shown. `pulumi preview --json` drops them.
	severity := diag.Debug
	switch phase := g.requestIfLoaded().Phase; {
	case phase == protocol.Preview:
	case phase == "" && g.args().PreviewsAsJSON():
		severity = diag.Info
	default:
		return nil
	}
	if err := g.opts.Log(ctx, severity, urn, event.Encode()); err != nil {
		return holdfastError(fmt.Errorf("could not report a decision to the engine: %w", err))
	}
	return nil
}

// sendSecretInputNames tells a report that may show the resource's values which of them it must not. The bridge marks what its
// schema calls secret, but another provider may leave that to the program's SDK.
func (c *call) sendSecretInputNames(ctx context.Context, first decide.Answer) error {
	byReport := c.guard.requestIfLoaded().ShowsValues && len(first.Changes) > 0
	byCheck := first.Replace && c.guard.args().PreviewsAsJSON()
	shown := byReport || byCheck
	if !shown || c.bridged() {
		return nil
	}
	urn := resource.URN(c.req.GetUrn())
	names, err := c.policy.Schema.SecretInputs(string(urn.Type()))
	if err != nil || names == nil {
		return err
	}
	return c.guard.sendEvent(ctx, urn, protocol.Event{Secrets: names})
}

func (g *guard) requestIfLoaded() protocol.Request {
	if loaded := g.run.Load().runPolicy.Load(); loaded != nil {
		return loaded.Request
	}
	return protocol.Request{}
}

type refusal = func(resource.URN, []explain.Message) error

// refuse stops the run if there is a reason to. The preview of `holdfast preview` goes on instead, so that one
// report has every refusal.
func (g *guard) refuse(ctx context.Context, p *decide.Policy, urn resource.URN, refusals []explain.Message, refusal refusal) error {
	switch {
	case len(refusals) == 0:
		return nil
	case p.Settings.OnlyReports:
		g.run.Load().progress.change(string(urn), func(p *progress) { p.wentOnPastRefusal = true })
		return g.log(ctx, urn, explain.RemediesOnLastMessage(refusals))
	}
	r, gone := g.run.Load(), false
	_ = r.journal().View(urn, func(s *stack.Stack) error { // Without the state, the refusal stands as it is.
		stored := s.CurrentEntry(urn)
		if stored == nil {
			return nil
		}
		if rule := p.Judge.BlockingBackupRule(stored); rule != nil && slices.ContainsFunc(refusals, func(m explain.Message) bool { return m.By != "" }) {
			refusals = []explain.Message{explain.NeedsBackupFirst(urn, rule)}
		}
		gone = stored.PendingReplacement && stored.Fate == stack.Gone
		if stored.Protect && stored.HasProtectMark() && !r.engine.Args().IsOn(pulumi.IgnoreProtect) {
			refusals = explain.WithHoldfastUpRemedy(refusals, r.engine.Args().StackAndPlanFlags())
		}
		return nil
	})
	if gone {
		return nil // An earlier run has deleted it, and failed to create its replacement.
	}
	return cmp.Or(g.sendEvent(ctx, urn, protocol.Event{Messages: explain.RemediesOnLastMessage(refusals)}), refusal(urn, refusals))
}

func refuseWriteInPreview(p *decide.Policy, preview bool) error {
	if p.Settings.OnlyReports && !preview {
		return holdfastError(errors.New(protocol.Variable + " is set for a preview, so nothing may be changed; unset it"))
	}
	return nil
}
