package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// Delete reaches no object that a surviving resource stands for, or that is or holds a protected one, unless a person
// named that. It is not told why it is called, and no preview calls it, so it goes by the run's journal.
func (g *guard) Delete(ctx context.Context, req *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	if !resource.URN(req.GetUrn()).IsValid() {
		return g.ResourceProviderServer.Delete(ctx, req) // It is for the provider to refuse.
	}
	s, err := g.newCall(ctx, &pulumirpc.DiffRequest{
		Id: req.GetId(), Urn: req.GetUrn(), Name: req.GetName(), Type: req.GetType(), OldInputs: req.GetOldInputs(), Olds: req.GetProperties(),
	})
	if err != nil {
		return nil, err
	}
	d := &deletion{call: s, ctx: ctx, run: g.run.Load()}
	d.resource, err = s.decode()
	if err = cmp.Or(err, mayChange(s.policy, false)); err != nil {
		return nil, err
	}
	if err := s.policy.CheckTypes(d.resource.URN); err != nil {
		return nil, stop(err)
	}
	if err := d.view(d.find); err != nil {
		return nil, err
	}
	// This is written before the others' steps are read, so that of two twins that go at once, one sees the other go.
	step := stack.Step{Op: stack.Deleting, URN: d.resource.URN, ID: d.resource.ID, Old: d.entry.Delete}
	g.record(step)
	err = d.carryOut(req)
	step.Op = stack.Deleted
	if err != nil {
		step.Op = stack.NotDeleted
	}
	g.record(step)
	return &emptypb.Empty{}, err
}

// A deletion is one call of Delete on its way through the guard.
type deletion struct {
	*call
	ctx      context.Context
	run      *run
	resource decide.Resource

	// stack may be used only during a view. entry and the heir are copies, which outlast that.
	stack *stack.Stack
	entry *stack.Resource
	loss.Deletion
	// heirStays is set if nothing says that the heir is to go too.
	heirStays bool
}

func (d *deletion) view(look func() error) error {
	err := d.run.journal().View(d.resource.URN, func(s *stack.Stack) error {
		d.stack = s
		return look()
	})
	if errors.As(err, new(journal.Unreadable)) {
		return explain.NoState(d.resource.URN, err)
	}
	return err
}

// find gives the entry the request's properties, whose secrets are not encrypted.
func (d *deletion) find() error {
	r, provider := d.resource, ""
	if reference := d.run.reference.Load(); reference != nil {
		provider = *reference
	}
	found := d.stack.Find(r.URN, r.ID, provider, r.State.Outputs)
	if _, lone := d.run.engine.(loneEngine); found == nil && lone {
		found = &stack.Resource{URN: r.URN, ID: r.ID, Provider: provider, Delete: d.stack.Current(r.URN) != nil}
		found.Judged = d.run.progress.get(string(r.URN)).replaced
	}
	if found == nil {
		return explain.NoState(r.URN, errors.New("`pulumi stack export` shows a state without this resource"))
	}
	d.entry = found.With(r.State.Inputs, r.State.Outputs)
	// The engine has gone by the option itself, which the program may just have dropped, unless it was told not to. It
	// never does for an old half.
	engineSkippedProtect := d.run.engine.Args().On(pulumi.IgnoreProtect) || d.stack.IsLeftover(found)
	d.entry.Protect = found.Protect && engineSkippedProtect
	return nil
}

func (d *deletion) carryOut(req *pulumirpc.DeleteRequest) error {
	err := d.view(d.judge)
	needsHeirsSecrets := d.Heir != nil && d.needsInputsOf(d.Heir) && d.Heir.Inputs.Map().ContainsUnknowns()
	needsSecrets := d.Sealed || needsHeirsSecrets
	if needsSecrets && d.run.journal().Reveal(d.resource.URN) {
		err = d.view(d.judge)
	}
	if err != nil {
		return err
	}
	if err := d.confirmReach(d.ctx); err != nil {
		return err
	}
	if d.Heir != nil {
		err = d.handOver(d.ctx)
	} else {
		_, err = d.guard.ResourceProviderServer.Delete(d.ctx, req)
	}
	if err != nil && d.Shared {
		// The object's other resource may have been deleted at the same moment.
		if _, found, readErr := d.readBack(d.ctx, d.resource.State); readErr == nil && !found {
			return nil
		}
	}
	return err
}

func (d *deletion) judge() error {
	if err := d.find(); err != nil {
		return err
	}
	urn, about, deleteFirst := d.resource.URN, explain.Whole(d.resource.URN), d.entry.Replaced && !d.entry.Delete
	d.Deletion = d.policy.Judge.Deletion(d.stack, d.entry, deleteFirst, liveCloud{d})
	if d.Heir != nil {
		d.heirStays, d.Heir = !d.policy.Judge.IsToGo(d.Heir), new(*d.Heir)
	}
	var followerRefusals []explain.Message
	if !d.entry.Replaced && !d.entry.Delete && d.followsAnother() {
		followerRefusals = d.policy.RefuseFollower(d.resource)
	}
	passesOn := d.Heir != nil && !d.Refused
	for _, lost := range slices.Concat([]stack.Link{{Resource: d.entry}}, d.Unnamed, d.unbackedContainers()) {
		if rule := d.policy.Judge.LacksBackup(lost.Resource); rule != nil && !passesOn {
			return explain.NotDeleted(urn, []explain.Message{explain.NoBackup(lost.URN, rule)})
		}
	}
	switch {
	case d.Refused && d.policy.Judge.AfterReport():
		return explain.Refusal(urn, []explain.Message{about.Unapproved()})
	case d.Refused && d.Heir != nil && !d.Heir.External:
		return explain.UnprotectedHeir(urn, d.Heir.URN)
	case d.Refused:
		return explain.Refusal(urn, []explain.Message{about.Protected(d.Forbidding(), d.entry.Delete)})
	case followerRefusals != nil:
		return explain.Refusal(urn, followerRefusals)
	case len(d.Unnamed) > 0:
		return explain.NotDeleted(urn, []explain.Message{explain.TakesAlong(d.entry, deleteFirst, d.Unnamed)})
	case d.Doubted != "":
		return explain.NotDeleted(urn, []explain.Message{about.MaybeSameObject(d.Doubted, d.entry.Delete)})
	}
	return nil
}

// unbackedContainers returns what this resource lies in, lacks its backup, and is doomed by the run's flags. By its own
// Delete, that would be empty.
func (d *deletion) unbackedContainers() (found []stack.Link) {
	if d.run.unbacked == nil && d.run.config.Load().Rules.LackBackups() {
		d.run.unbacked = []resource.URN{}
		args := d.guard.args()
		for _, r := range d.stack.All() {
			destroyed := args.Command == "destroy" && args.MayDelete(r.URN)
			doomed := destroyed || r.Taint || args.AsksToReplace(r.URN)
			if doomed && r.HasObjectToDelete() && d.policy.Judge.LacksBackup(r) != nil {
				d.run.unbacked = append(d.run.unbacked, r.URN)
			}
		}
	}
	for _, urn := range d.run.unbacked {
		for _, r := range d.stack.Named(urn) {
			if slices.ContainsFunc(d.stack.Inside(r), func(l stack.Link) bool { return l.URN == d.entry.URN }) {
				found = append(found, stack.Link{Resource: r})
			}
		}
	}
	return found
}

// followsAnother reports whether the resource goes because its provider, or one in its replaceWith, is deleted first.
// A leader under another provider may have no guard, or be waiting for its own Delete.
func (d *deletion) followsAnother() bool {
	if d.run.configChange.replacement.Load() != nil {
		return true
	}
	return !d.policy.Judge.DestroysAll && slices.ContainsFunc(d.entry.ReplaceWith, func(urn resource.URN) bool {
		leader := d.stack.Current(urn)
		if leader == nil {
			return false
		}
		unseen := leader.Provider != d.entry.Provider && leader.Fate == stack.Undecided
		return leader.Replaced || unseen
	})
}

// A liveCloud is all that a Delete knows beyond what the report did.
type liveCloud struct{ *deletion }

func (c liveCloud) Read(r *stack.Resource) (resource.PropertyMap, bool, error) {
	asked, from := c.call, c.resource.State
	if r != c.entry {
		asked, from = c.about(r), record.State{}
	}
	live, found, err := asked.Read(c.ctx, from)
	return live.Outputs, found && err == nil, err
}

func (c *call) about(r *stack.Resource) *call {
	return &call{guard: c.guard, policy: c.policy, notes: &diffNotes{}, req: &pulumirpc.DiffRequest{
		Id: r.ID, Urn: string(r.URN), Name: r.URN.Name(), Type: string(r.URN.Type()),
	}}
}
