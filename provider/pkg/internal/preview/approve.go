package preview

import (
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/settings"
)

// A Question is a change that a person must approve before an update.
type Question struct {
	Item report.Item
	// Destroys is false for an update that is only refused.
	Destroys bool
	// Approval is what a yes adds to the approvals.
	Approval settings.Approvals
}

// Questions takes a report of [Preview.Check]. It returns what is approved already, and what is left to ask. If
// something blocks that no answer can lift, ok is false.
func Questions(checked report.Report) (approved settings.Approvals, questions []Question, ok bool) {
	res, _ := checked.Data.(result)
	approved, ok = settings.Approvals{}, len(res.Orphans) == 0
	if res.stack != "" {
		approved[res.stack] = false
	}
	for _, c := range res.Changes {
		ends := c.Action == opReplace || c.Action == opDelete
		approval := settings.Approvals{c.URN: ends, c.was: ends}
		if c.leftover != "" {
			approval = settings.Approvals{settings.OldHalf(c.was, c.leftover): true}
		}
		switch {
		case c.locked:
			ok = false
		case c.Action == actionUnknown && c.Refusals == nil:
			// It stays protected, so the update stops if it does turn out to be a replacement.
		case c.Refusals == nil && (c.Allowed || !c.Destroys):
			approved.Add(approval)
		default:
			item := c.item(report.Blocking)
			item.Remedies = nil
			questions = append(questions, Question{item, c.Destroys, approval})
		}
	}
	return approved, questions, ok
}
