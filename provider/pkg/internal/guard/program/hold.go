package program

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/relay"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// root is the URN of the stack's own resource.
func (o *options) root() resource.URN { return resource.DefaultRootStackURN(o.stack, o.project) }

// checkStart stops a run whose approvals are for other objects. It also stops one with --ignore-protect if a protected
// resource has no guard, for then nothing would hold that: --exclude would not save it from a cascade.
func (o *options) checkStart() error {
	err := o.journal.CheckApprovals(o.root(), o.run.Judge.Approved)
	if err != nil || !o.args.On(pulumi.IgnoreProtect) || o.run.Settings.Reporting {
		return err
	}
	return o.journal.View(o.root(), func(s *stack.Stack) error {
		state, err := pulumi.StateOf(s.All())
		unguarded := o.run.Judge.Exposed(s, func(r *stack.Resource) bool { return !o.plugins.hasGuard(state.Plugins[r.Provider]) })
		if err == nil && len(unguarded) > 0 {
			return explain.Unheld(unguarded, "whose provider has no guard here")
		}
		return err
	})
}

// leaving returns an error if the deletions would take a protected resource that the program has not registered.
func (o *options) leaving() error {
	err := o.journal.CheckLeaving(o.root(), o.run, func(urn resource.URN) bool {
		_, registered := o.registration(urn)
		return registered
	})
	if err != nil {
		return stop(err)
	}
	return nil
}

// watchForID tells the journal which object a resource with no guard has come to stand for.
func (o *options) watchForID(urn resource.URN, call grpc.ServerStream) grpc.ServerStream {
	if !o.plugins.someUnguarded() {
		return call
	}
	var resp rpc.RegisterResourceResponse
	return relay.BeforeAnswer(call, &resp, func() error {
		if known, _ := o.registration(urn); known.unguarded {
			o.journal.Record(stack.Step{Op: stack.Unguarded, URN: urn, ID: resp.GetId()})
		}
		return nil
	})
}
