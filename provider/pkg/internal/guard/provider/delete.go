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
	if err = cmp.Or(err, refuseWriteInPreview(s.policy, false)); err != nil {
		return nil, err
	}
	if err := s.policy.Schema.RefuseMisspeltTypes(d.resource.URN); err != nil {
		return nil, holdfastError(err)
	}
	if err := d.view(d.findEntry); err != nil {
		return nil, err
	}
	// This is written before the others' steps are read, so that of two twins that go at once, one sees the other go.
	step := stack.Step{Op: stack.Deleting, URN: d.resource.URN, ID: d.resource.ID, OfOldHalf: d.entry.IsOldHalf}
	g.record(step)
	err = d.judgeThenDelete(req)
	step.Op = stack.Deleted
	if err != nil {
		step.Op = stack.NotDeleted
	}
	g.record(step)
	return &emptypb.Empty{}, err
}

type deletion struct {
	*call
	ctx      context.Context
	run      *run
	resource decide.Resource

	// stack may be used only during a view. entry and the heir are copies, which outlast that.
	stack *stack.Stack
	entry *stack.Resource
	loss.Deletion
	heirStays bool
}

func (d *deletion) view(look func() error) error {
	err := d.run.journal().View(d.resource.URN, func(s *stack.Stack) error {
		d.stack = s
		return look()
	})
	if errors.As(err, new(journal.UnreadableError)) {
		return explain.CannotJudgeDelete(d.resource.URN, err)
	}
	return err
}

// findEntry gives the entry the request's properties, whose secrets are not encrypted.
func (d *deletion) findEntry() error {
	r, provider := d.resource, ""
	if reference := d.run.providerReference.Load(); reference != nil {
		provider = *reference
	}
	found := d.stack.EntryForDelete(r.URN, r.ID, provider, r.State.Outputs)
	_, hasNoCLI := d.run.engine.(noCLIEngine)
	if found == nil && hasNoCLI {
		found = &stack.Resource{URN: r.URN, ID: r.ID, Provider: provider, IsOldHalf: d.stack.CurrentEntry(r.URN) != nil}
		found.CausesJudged = d.run.progress.get(string(r.URN)).replacementJudged
	}
	if found == nil {
		return explain.CannotJudgeDelete(r.URN, errors.New("`pulumi stack export` shows a state without this resource"))
	}
	d.entry = found.With(r.State.Inputs, r.State.Outputs)
	// Where the engine heeds the option and still calls Delete, this run has dropped it. The program may do that, and no edit of the rules.
	engineSkippedProtect := d.run.engine.Args().IsOn(pulumi.IgnoreProtect) || d.stack.IsOldHalfOfEarlierRun(found)
	d.entry.Protect = found.Protect && (engineSkippedProtect || found.HasProtectMark())
	return nil
}

func (d *deletion) judgeThenDelete(req *pulumirpc.DeleteRequest) error {
	err := d.view(d.judge)
	needsHeirsSecrets := d.Heir != nil && d.mayHaveInputsUnlike(d.Heir) && d.Heir.Inputs.Map().ContainsUnknowns()
	needsSecrets := d.NeedsSecrets || needsHeirsSecrets
	if needsSecrets && d.run.journal().RevealSecrets(d.resource.URN) {
		err = d.view(d.judge)
	}
	if err != nil {
		return err
	}
	if err := d.checkSameObjectAfterConfigChange(d.ctx); err != nil {
		return err
	}
	if d.Heir != nil {
		err = d.handOver(d.ctx)
	} else {
		_, err = d.guard.ResourceProviderServer.Delete(d.ctx, req)
	}
	if err != nil && d.HasTwins {
		// The object's other resource may have been deleted at the same moment.
		if _, found, readErr := d.readBack(d.ctx, d.resource.State); readErr == nil && !found {
			return nil
		}
	}
	return err
}

func (d *deletion) judge() error {
	if err := d.findEntry(); err != nil {
		return err
	}
	urn, about := d.resource.URN, explain.WholeResource(d.resource.URN)
	deleteFirst, isRemoval := d.entry.Replaced && !d.entry.IsOldHalf, !d.entry.Replaced && !d.entry.IsOldHalf
	d.Deletion = d.policy.Judge.AssessDeletion(d.stack, d.entry, deleteFirst, liveCloud{d})
	if d.Heir != nil {
		d.heirStays, d.Heir = !d.policy.Judge.WillDestroy(d.Heir), new(*d.Heir)
	}
	var followerRefusals []explain.Message
	if isRemoval && d.goesWithProviderOrReplaceWith() {
		followerRefusals = d.policy.RefuseFollower(d.resource)
	}
	passesOn := d.Heir != nil && !d.Refused
	for _, lost := range slices.Concat([]stack.Link{{Resource: d.entry}}, d.UnapprovedCollateral, d.doomedContainersLackingBackup()) {
		if rule := d.policy.Judge.BlockingBackupRule(lost.Resource); rule != nil && !passesOn {
			return explain.NotDeleted(urn, []explain.Message{explain.NeedsBackupFirst(lost.URN, rule)})
		}
	}
	switch {
	case d.Refused && d.policy.Judge.RequiresApprovals():
		return explain.Refusal(urn, []explain.Message{about.NotInReport()})
	case d.Refused && d.Heir != nil && !d.Heir.External:
		return explain.HeirIsUnprotected(urn, d.Heir.URN)
	case d.Refused:
		return explain.Refusal(urn, []explain.Message{about.DeletionForbidden(d.ProtectorText(), d.entry.IsOldHalf)})
	case followerRefusals != nil:
		return explain.Refusal(urn, followerRefusals)
	case len(d.UnapprovedCollateral) > 0:
		return explain.NotDeleted(urn, []explain.Message{explain.WouldTakeAlong(d.entry, deleteFirst, d.UnapprovedCollateral)})
	case d.PossibleHeir != "":
		return explain.NotDeleted(urn, []explain.Message{about.MaybeSameObject(d.PossibleHeir, d.entry.IsOldHalf)})
	}
	return nil
}

// To refuse only the container's own Delete would be too late: its contents go first.
func (d *deletion) doomedContainersLackingBackup() (found []stack.Link) {
	if d.run.doomedWithoutBackup == nil && d.run.runPolicy.Load().Rules.HasBackupUnderPlainPulumi() {
		d.run.doomedWithoutBackup = []resource.URN{}
		args := d.guard.args()
		for _, r := range d.stack.All() {
			destroyed := args.Command == "destroy" && args.MayDelete(r.URN)
			doomed := destroyed || r.Taint || args.AsksToReplace(r.URN)
			if doomed && r.HasObjectToDelete() && d.policy.Judge.BlockingBackupRule(r) != nil {
				d.run.doomedWithoutBackup = append(d.run.doomedWithoutBackup, r.URN)
			}
		}
	}
	for _, urn := range d.run.doomedWithoutBackup {
		for _, r := range d.stack.EntriesOf(urn) {
			if slices.ContainsFunc(d.stack.Inside(r), func(l stack.Link) bool { return l.URN == d.entry.URN }) {
				found = append(found, stack.Link{Resource: r})
			}
		}
	}
	return found
}

// goesWithProviderOrReplaceWith reports whether the resource goes because its provider, or one in its replaceWith, is deleted first.
// A leader under another provider may have no guard, or be waiting for its own Delete.
func (d *deletion) goesWithProviderOrReplaceWith() bool {
	if d.run.configChange.latestReplacementCause.Load() != nil {
		return true
	}
	return !d.policy.Judge.IsFullDestroy && slices.ContainsFunc(d.entry.ReplaceWith, func(urn resource.URN) bool {
		leader := d.stack.CurrentEntry(urn)
		if leader == nil {
			return false
		}
		unseen := leader.Provider != d.entry.Provider && leader.Fate == stack.Undecided
		return leader.Replaced || unseen
	})
}

type liveCloud struct{ *deletion }

func (c liveCloud) Read(r *stack.Resource) (resource.PropertyMap, bool, error) {
	asked, from := c.call, c.resource.State
	if r != c.entry {
		asked, from = c.callAbout(r), record.State{}
	}
	live, found, err := asked.Read(c.ctx, from)
	return live.Outputs, found && err == nil, err
}

func (c *call) callAbout(r *stack.Resource) *call {
	return &call{guard: c.guard, policy: c.policy, notes: &diffNotes{}, req: &pulumirpc.DiffRequest{
		Id: r.ID, Urn: string(r.URN), Name: r.URN.Name(), Type: string(r.URN.Type()),
	}}
}
