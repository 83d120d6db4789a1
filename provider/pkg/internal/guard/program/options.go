package program

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/proxy"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type options struct {
	stack   tokens.QName
	project tokens.PackageName
	run     pulumi.RunPolicy
	args    pulumi.Args
	plugins *pluginCheck
	journal *journal.Journal
	// refuseRemovalsOnce is for the end of the program, which may be seen twice.
	refuseRemovalsOnce func() error

	mu   sync.Mutex
	seen map[resource.URN]protection
}

// protection tells the program's protect from ours, which the engine does not.
type protection struct {
	byProgram *bool
	// addedByRule is set if we have given it the option, and unguarded if no guard will see its provider's calls.
	addedByRule, unguarded bool
}

func (p protection) reliesOnOption() bool { return p.addedByRule && p.unguarded }

func (o *options) urn(parent, token, name string) resource.URN {
	var parentType tokens.Type
	if p := resource.URN(parent); p.IsValid() && p.QualifiedType() != resource.RootStackType {
		parentType = p.QualifiedType()
	}
	return resource.NewURN(o.stack, o.project, parentType, tokens.Type(token), name)
}

// keepFromInheriting returns the program's own protect, and whether it has changed the request.
//
// The engine copies a parent's protect to a child that has none before any transform runs, where a rule's would pass
// for the program's. An explicit false prevents that. A remote component gets one too: its children do not come
// this way, but its SDK hands the value down to them.
// See inheritFromParent in https://github.com/pulumi/pulumi/blob/v3.246.0/pkg/resource/deploy/source_eval.go.
func (o *options) keepFromInheriting(urn resource.URN, req *rpc.RegisterResourceRequest) (own *bool, changed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	parent := o.seen[resource.URN(req.GetParent())]
	own = req.Protect
	if own == nil {
		own = parent.byProgram
		handsDown := req.GetRemote() && own == nil
		changed = parent.addedByRule || handsDown
		if changed {
			req.Protect = new(false)
		}
	}
	o.seen[urn] = protection{byProgram: own}
	return own, changed
}

// hideOurFalse takes that false out again for the program's stack transforms, which may tell it from no value.
func (o *options) hideOurFalse(urn resource.URN, req *rpc.TransformRequest) {
	o.mu.Lock()
	defer o.mu.Unlock()
	known, ok := o.seen[urn]
	if !ok {
		known = o.seen[resource.URN(req.GetParent())]
	}
	if known.byProgram == nil && !req.GetOptions().GetProtect() {
		req.Options.Protect = nil
	}
}

func (o *options) addProtectAndAliases(urn resource.URN, custom bool, opts *rpc.TransformResourceOptions) (changed bool, err error) {
	for _, old := range slices.Concat(o.run.Request.Renames[string(urn)], o.run.Request.Renames[urn.Name()]) {
		if old.Type() == urn.Type() && old != urn {
			opts.Aliases, changed = append(opts.Aliases, &rpc.Alias{Alias: &rpc.Alias_Urn{Urn: string(old)}}), true
		}
	}
	now := protection{byProgram: opts.Protect}
	// A component or a provider holds nothing itself.
	if custom && !providers.IsProviderType(urn.Type()) {
		now.unguarded, err = o.plugins.checkGuard(urn, opts.GetVersion())
		marked := slices.Contains(opts.GetAdditionalSecretOutputs(), stack.ProtectMark)
		switch {
		case opts.GetProtect() && marked: // The transform was registered while this request was on its way.
			now.byProgram, now.addedByRule = nil, true
		case opts.GetProtect():
			o.journal.Record(stack.Step{Op: stack.Protect, URN: urn})
		case o.run.Judge.RuleSettingProtectOption(urn) != nil: // SDKs turn no value into false, so false is no objection.
			opts.Protect, now.addedByRule, changed = new(true), true, true
			if !marked {
				opts.AdditionalSecretOutputs = append(opts.AdditionalSecretOutputs, stack.ProtectMark)
			}
		}
	}
	if now.unguarded {
		o.journal.Record(stack.Step{Op: stack.Unguarded, URN: urn})
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.seen[urn] = now
	return changed, err
}

func (o *options) protectionIfRegistered(urn resource.URN) (protection, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	known, registered := o.seen[urn]
	return known, registered
}

func (o *options) root() resource.URN { return resource.DefaultRootStackURN(o.stack, o.project) }

// checkStart stops a run whose approvals are for other objects. It also stops one with --ignore-protect if a protected
// resource has no guard, for then nothing would hold that: --exclude would not save it from a cascade.
func (o *options) checkStart() error {
	err := o.journal.CheckApprovals(o.root(), o.run.Judge.Approved)
	if err != nil || !o.args.IsOn(pulumi.IgnoreProtect) || o.run.Settings.OnlyReports {
		return err
	}
	return o.journal.View(o.root(), func(s *stack.Stack) error {
		state, err := pulumi.StateOf(s.All())
		unguarded := o.run.Judge.HeldOnlyByProtectOption(s, func(r *stack.Resource) bool { return !o.plugins.hasGuard(state.PluginByProvider[r.Provider]) })
		return cmp.Or(err, explain.RefuseUnnamedProtected(unguarded, "which no guard would hold under --ignore-protect", o.args.Command, o.run.Judge.Allow))
	})
}

func (o *options) refuseProtectedRemovals() error {
	err := o.journal.RefuseProtectedRemovals(o.root(), o.run, func(urn resource.URN) bool {
		_, registered := o.protectionIfRegistered(urn)
		return registered
	})
	o.mu.Lock()
	registered := slices.Collect(maps.Values(o.seen))
	o.mu.Unlock()
	if err == nil && slices.ContainsFunc(registered, protection.reliesOnOption) && !o.run.Settings.OnlyReports {
		// The engine deletes an old half whatever its option says, and an import makes one unasked.
		err = o.journal.View(o.root(), func(s *stack.Stack) error {
			superseded := o.run.Judge.HeldOnlyByProtectOption(s, func(r *stack.Resource) bool {
				known, _ := o.protectionIfRegistered(r.URN)
				return known.reliesOnOption() && s.IsSupersededUnguarded(r)
			})
			return explain.RefuseUnnamedProtected(superseded, "whose old object would be deleted with no guard", o.args.Command, o.run.Judge.Allow)
		})
	}
	if err != nil {
		return proxy.Refusal(err)
	}
	return nil
}

func (o *options) recordUnguardedID(urn resource.URN, call grpc.ServerStream) grpc.ServerStream {
	if !o.plugins.sawUnguarded.Load() {
		return call
	}
	var resp rpc.RegisterResourceResponse
	return proxy.BeforeAnswer(call, &resp, func() error {
		if known, _ := o.protectionIfRegistered(urn); known.unguarded {
			o.journal.Record(stack.Step{Op: stack.Unguarded, URN: urn, ID: resp.GetId()})
		}
		return nil
	})
}
