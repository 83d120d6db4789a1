package program

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/proxy"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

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
		return cmp.Or(err, explain.Unheld(unguarded, "which no guard would hold under --ignore-protect", o.args.Command, o.run.Judge.Allow))
	})
}

// leaving returns an error if the deletions would take a protected resource that the program has not registered.
func (o *options) leaving() error {
	err := o.journal.CheckLeaving(o.root(), o.run, func(urn resource.URN) bool {
		_, registered := o.registration(urn)
		return registered
	})
	o.mu.Lock()
	registered := slices.Collect(maps.Values(o.seen))
	o.mu.Unlock()
	if err == nil && slices.ContainsFunc(registered, protection.reliesOnOption) && !o.run.Settings.Reporting {
		// The engine deletes an old half whatever its option says, and an import makes one unasked.
		err = o.journal.View(o.root(), func(s *stack.Stack) error {
			superseded := o.run.Judge.Exposed(s, func(r *stack.Resource) bool {
				known, _ := o.registration(r.URN)
				return known.reliesOnOption() && s.Superseded(r)
			})
			return explain.Unheld(superseded, "whose old object would be deleted with no guard", o.args.Command, o.run.Judge.Allow)
		})
	}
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
	return proxy.BeforeAnswer(call, &resp, func() error {
		if known, _ := o.registration(urn); known.unguarded {
			o.journal.Record(stack.Step{Op: stack.Unguarded, URN: urn, ID: resp.GetId()})
		}
		return nil
	})
}
