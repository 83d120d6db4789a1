package provider

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A noCLIEngine is that of a plugin which no CLI has started. Its steps are its own, and it may have no state at all.
type noCLIEngine struct {
	// warn is nil unless it has been attached to. The state is then that of the folder in which it was started.
	warn func(cause error)
}

func (noCLIEngine) Args() pulumi.Args       { return pulumi.Args{} }
func (noCLIEngine) Folder() (string, error) { return "", nil }

func (e noCLIEngine) Export(name string, showSecrets bool) ([]byte, error) {
	if e.warn != nil {
		text, err := pulumi.New("", "").Export(name, showSecrets)
		if err == nil || name == "" {
			return text, err
		}
		e.warn(err)
	}
	return []byte("{}"), nil
}

func (g *guard) record(step stack.Step) {
	r := g.run.Load()
	if reference := r.providerReference.Load(); reference != nil {
		step.Provider = *reference
	}
	if step.URN.IsValid() {
		r.journal().Record(step)
	}
}

func (g *guard) recordResult(step stack.Step, inputs, outputs *structpb.Struct) {
	encoded := func(properties *structpb.Struct) stack.Properties {
		text, _ := json.Marshal(properties.AsMap()) // It has come as JSON's values.
		return stack.PropertiesFromJSON(text)
	}
	step.Inputs, step.Outputs = encoded(inputs), encoded(outputs)
	g.record(step)
}

func (g *guard) joinRun(req *pulumirpc.ConfigureRequest) error {
	r, urn := g.run.Load(), resource.URN(req.GetUrn())
	if !urn.IsValid() {
		return nil
	}
	loaded := *r.runPolicy.Load()
	err := r.journal().CheckApprovals(urn, loaded.Judge.Approved)
	// A destroy has no program, whose shim would do this. It configures its providers before it deletes anything.
	if err == nil && r.engine.Args().Command == "destroy" {
		err = r.journal().RefuseProtectedRemovals(urn, loaded, func(resource.URN) bool { return false })
	}
	if err != nil {
		return holdfastError(err)
	}
	g.recordResult(stack.Step{Op: stack.Read, URN: urn, ID: req.GetId(), NewID: req.GetId()}, req.GetArgs(), nil)
	r.providerReference.Store(new((&stack.Resource{URN: urn, ID: req.GetId()}).ProviderReference()))
	return nil
}

// recordJudgedReplacement records a replacement that has had its verdict, with the resource's ID where that is known.
func (g *guard) recordJudgedReplacement(ctx context.Context, p *decide.Policy, urn resource.URN, id string) error {
	g.record(stack.Step{Op: stack.Replace, URN: urn, ID: id})
	g.run.Load().progress.change(string(urn), func(p *progress) { p.replacementJudged = true })
	return g.refuseAheadOfDelete(ctx, p, urn, true)
}

// refuseAheadOfDelete refuses a replacement that the state shows would be refused too late: the engine creates a successor,
// or drops what is deletedWith the resource, before it calls Delete. Without the state, that Delete stops. Unless
// the replacement is known, there is one only if the resource is tainted.
func (g *guard) refuseAheadOfDelete(ctx context.Context, p *decide.Policy, urn resource.URN, known bool) error {
	r := g.run.Load()
	ignoresProtect := r.engine.Args().IsOn(pulumi.IgnoreProtect)
	mayRefuse := ignoresProtect || p.RulesDir != ""
	if p.Settings.OnlyReports || !mayRefuse {
		return nil
	}
	var refusals []explain.Message
	engineWillRefuse := false
	_ = r.journal().View(urn, func(s *stack.Stack) error {
		x := s.CurrentEntry(urn)
		if x == nil || x.Fate == stack.Gone || x.Object.CreatedInThisRun {
			return nil
		}
		if !known && !x.Taint {
			return nil
		}
		own := p.Judge.Assess(loss.Question{Resource: x, Loss: loss.ReplaceOrRemove, Causes: []resource.PropertyPath{loss.AnyCause}})
		optionIsRules := x.Protect && x.HasProtectMark() && p.Judge.RuleSettingProtectOption(urn) != nil
		engineWillRefuse = optionIsRules && !ignoresProtect && !own.Refused
		d := p.Judge.AssessDeletion(s, x, true, nil)
		children := slices.DeleteFunc(d.UnapprovedCollateral, func(l stack.Link) bool { return l.DeletedWith != x.URN || x.RetainOnDelete })
		optionIgnored := (ignoresProtect || own.ProtectedBy == loss.ByOldRule) && x.Protect && own.Refused
		lacksBackup := own.Rule.IsBackupUnderPlainPulumi() && !x.RetainOnDelete
		if optionIgnored || lacksBackup {
			refusals = append(refusals, explain.WholeResource(urn).ProtectedFromReplacement(own.ProtectorText()))
		} else if len(children) > 0 {
			refusals = append(refusals, explain.WouldTakeAlong(x, true, children))
		}
		return nil
	})
	if engineWillRefuse && refusals == nil {
		return g.opts.Log(ctx, diag.Warning, urn, explain.WarningOfProtectOption)
	}
	return g.refuse(ctx, p, urn, refusals, explain.Refusal)
}
