package journal

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// CheckApprovals stops the update of a command, before it changes anything, if an approval was for another object. The
// engine holds the stack's lock by now. This is also the export that comes before the first deletion.
func (j *Journal) CheckApprovals(own resource.URN, approved loss.Approvals) error {
	if len(approved) == 0 {
		return nil
	}
	return j.View(own, approved.Check)
}

// CheckLeaving holds what --ignore-protect lets go. It is for the moment before the deletions begin, and returns an
// error if they would take a protected resource that nobody has named. No guard is asked about one that is retained, or
// deletedWith another. registered reports what the program still has.
func (j *Journal) CheckLeaving(own resource.URN, run config.Run, registered func(resource.URN) bool) error {
	args := j.engine.Args()
	if !args.On(pulumi.IgnoreProtect) || run.Settings.Reporting {
		return nil
	}
	return j.View(own, func(s *stack.Stack) error {
		leaving := run.Judge.Exposed(s, func(r *stack.Resource) bool {
			inProgram := registered(r.URN) || r.Fate == stack.Stays || r.Replaced
			// With --target or --exclude it may well stay, so there its Delete decides, if it gets one.
			decidedLater := args.Narrowed() && !r.RetainOnDelete && r.DeletedWith == ""
			return !inProgram && !r.Delete && !decidedLater && args.MayDelete(r.URN) && !run.Request.OutOfReach[r.URN]
		})
		if len(leaving) > 0 {
			return explain.Unheld(leaving, "which this run would take out of the stack")
		}
		return nil
	})
}
