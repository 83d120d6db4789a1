package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

// log shows each decision once: to the command, which then has it in its report, or else as a sentence. If the user
// cannot be told, the decision must not take effect.
func (g *guard) log(ctx context.Context, urn resource.URN, messages []decision.Message) error {
	r := g.run.Load()
	messages = slices.DeleteFunc(slices.Clone(messages), func(m decision.Message) bool {
		_, logged := r.logged.LoadOrStore(string(urn)+"\n"+m.Decision.String(), struct{}{})
		return logged
	})
	if len(messages) == 0 {
		return nil
	}
	request := g.request()
	for _, m := range messages {
		if request.Phase == protocol.Preview || slices.Contains(request.Reported[urn], m.Key()) {
			continue
		}
		severity := diag.Info
		if m.Warn {
			severity = diag.Warning
		}
		if err := g.opts.Log(ctx, severity, urn, m.String()); err != nil {
			return stop(fmt.Errorf("could not report a decision to the engine: %w", err))
		}
	}
	return g.send(ctx, urn, protocol.Event{Messages: messages})
}

// send passes an event on, if a command may come to read this run's preview.
func (g *guard) send(ctx context.Context, urn resource.URN, event protocol.Event) error {
	// An event log has debug messages, which nobody is shown. `pulumi preview --json` drops them.
	severity := diag.Debug
	switch phase := g.request().Phase; {
	case phase == protocol.Preview:
	case phase == "" && g.previewsAsJSON():
		severity = diag.Info
	default:
		return nil
	}
	if err := g.opts.Log(ctx, severity, urn, event.Encode()); err != nil {
		return stop(fmt.Errorf("could not report a decision to the engine: %w", err))
	}
	return nil
}

// sendSecrets tells a report that may show the resource's values which of them it must not. The bridge marks what its
// schema calls secret, but another provider may leave that to the program's SDK.
func (s *subject) sendSecrets(ctx context.Context, first decide.Answer) error {
	shown := s.guard.request().ShowsValues && len(first.Changes) > 0 || first.Replace && s.guard.previewsAsJSON()
	if !shown || s.bridged() {
		return nil
	}
	urn := resource.URN(s.req.GetUrn())
	names, err := s.policy.SecretInputs(urn)
	if err != nil || names == nil {
		return err
	}
	return s.guard.send(ctx, urn, protocol.Event{Secrets: names})
}

// request is empty until the policy has been loaded.
func (g *guard) request() protocol.Request {
	if loaded := g.run.Load().config.Load(); loaded != nil {
		return loaded.Request
	}
	return protocol.Request{}
}

func (g *guard) previewsAsJSON() bool {
	args := g.run.Load().engine.Args()
	return args.Command == "preview" && args.JSON()
}
