package decide

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// wipes returns the changes of an update that delete data. A condition goes by what the cloud has now, since somebody may
// have raised a retention or a count there.
func (d draft) wipes(ctx context.Context, plan Plan) ([]rules.Wipe, error) {
	if plan.Has(rules.Replace) {
		return nil, nil
	}
	outputs, news := d.state.Outputs, d.News
	if d.Settings.Live && d.declared.ComparesValues(d.URN, plan.Answer.Changes) {
		live, found, err := d.asker.Read(ctx, d.state)
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return nil, fmt.Errorf("could not read the resource to see whether its update deletes data, so it was not touched: %w", err)
		}
		if found {
			outputs = live.Outputs
		}
	}
	for _, path := range d.Ignored {
		news = values.Set(news, path, values.Get(outputs, path))
	}
	return d.declared.Wipes(d.URN, plan.Answer.Changes, d.State.Inputs, outputs, news), nil
}

// withWipes warns of updates that wipe data. It refuses one of a protected resource, one that would ride
// along with a forced update, and one that only our own look at the cloud brought about.
func (d draft) withWipes(plan Plan, first Answer, wipes []rules.Wipe) Plan {
	inPlace := slices.DeleteFunc(slices.Clone(d.verdicts), func(v verdict) bool { return v.by == "" })
	for _, w := range wipes {
		if w.Unknown {
			continue // The update will know.
		}
		about := explain.Wipe{Cause: explain.Cause{URN: d.URN, Path: w.Path}, Reason: w.Reason}
		message := about.Destructive()
		switch a := d.Assess(d.Resource, loss.Wipe, w.Path); {
		case a.Named:
		case a.Refused && a.Protected():
			message = about.Protected(a.Rule)
		case a.Refused:
			message = about.Unapproved()
		case !first.touches(w.Path):
			message = about.Uncovered()
		case len(inPlace) > 0:
			message = about.Beside(causesOf(inPlace))
		}
		plan.Messages = append(plan.Messages, message)
	}
	return plan
}
