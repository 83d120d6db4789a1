package decide

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type liveRead struct {
	done, gone, unreadable bool
	// suspects are the causes that were open at the time, and addressed the locators that it tried.
	suspects, addressed    []values.Difference
	unknownsEmptiedInCloud []values.Difference
}

func (d draft) readLiveAndRestart(ctx context.Context, causes []values.Difference) (*draft, error) {
	if d.live.done || !d.Settings.MayReadCloud {
		return nil, nil
	}
	from, seen := d.state, liveRead{done: true}
	var fixed []values.Difference
	inPlace := false
	for _, c := range withoutServerFilled(causes) {
		ok, err := d.mayHaveReason(c)
		switch {
		case err != nil:
			return nil, err
		case ok && d.declared.IsSameObjectAtNewLocator(d.URN, d.State.Inputs, c):
			seen.addressed, from = append(seen.addressed, c), from.Edit(c.OutputPath, c.New)
		case ok && !d.declared.IsLocator(d.URN, c.Path) && (values.Equal(c.OldOutput, c.New) || !d.declared.NeverStale(d.URN, d.News)):
			seen.suspects = append(seen.suspects, c)
		default:
			fixed = append(fixed, c)
			// The update will look once the value is known, and the preview must show what else that uncovers.
			r, _ := d.rule(c)
			forced := r.Is(rules.Update) || d.Settings.Hatch.Covers(d.URN, c.Path)
			if c.New.ContainsUnknowns() && forced {
				inPlace = true
			}
		}
	}
	if len(seen.suspects)+len(seen.addressed) == 0 && !inPlace {
		return nil, nil
	}
	fresh, found, err := d.asker.Read(ctx, from)
	if errors.Is(err, errors.ErrUnsupported) {
		d.live = liveRead{done: true, unreadable: true}
		return &d, nil
	}
	if err != nil {
		return nil, fmt.Errorf("could not read the resource to see whether %s really needs a replacement, so it was not touched "+
			"(%s=false decides without the cloud): %w", explain.Names(withoutServerFilled(causes)), rules.LiveVariable, err)
	}
	if !found {
		d.live = liveRead{done: true, gone: len(seen.addressed) == 0 || d.declared.IsGlobal(d.URN)}
		return &d, nil
	}
	// Read copies an empty locator from the provider's configuration, which says nothing of where the
	// object is. And a replace rule is not to be talked out of its property.
	for _, c := range fixed {
		if !namesNoProperty(c) && !c.New.ContainsUnknowns() && !values.Equal(c.OldOutput, values.Get(fresh.Outputs, c.OutputPath)) {
			fresh = fresh.PutBack(d.state, c.OutputPath)
		}
	}
	seen.unknownsEmptiedInCloud = d.emptiedIn(fresh)
	next := d.from(d.AfterRead(d.URN, from, withMentioned(fresh, seen.suspects)))
	d.live, next.live = liveRead{done: true}, seen
	return d.restartUnlessRejected(ctx, next)
}

func (d draft) emptiedIn(fresh record.State) (emptied []values.Difference) {
	for _, c := range d.differences {
		lostElement := values.Indexed(c.OutputPath) && values.Empty(values.Get(fresh.Outputs, c.OutputPath[:len(c.OutputPath)-1]))
		if c.New.ContainsUnknowns() && !values.Empty(c.OldOutput) && values.Empty(values.Get(fresh.Outputs, c.OutputPath)) && !lostElement {
			emptied = append(emptied, c)
		}
	}
	return emptied
}

// withMentioned is for a provider that keeps a copy of the inputs among the outputs, and looks only at what that
// mentions, as Kubernetes does. A newly set value goes into the copy if the cloud has just reported it.
// See pruneLiveState in https://github.com/pulumi/pulumi-kubernetes/blob/f47bc2d6f199/provider/pkg/provider/provider.go
func withMentioned(fresh record.State, causes []values.Difference) record.State {
	for _, c := range causes {
		if fresh.Outputs.HasValue(values.InputsKey) && c.OldInput.IsNull() && !values.Empty(c.New) && values.Equal(c.New, values.Get(fresh.Outputs, c.Path)) {
			fresh = fresh.Edit(slices.Concat(resource.PropertyPath{values.InputsKey}, c.Path), values.Get(fresh.Outputs, c.Path))
		}
	}
	return fresh
}

// refuseUnconfirmable refuses the updates in place that could never be confirmed, because the provider's Read
// only hands back the state that it is given. It finds out by giving it one with the new values.
func (d draft) refuseUnconfirmable(ctx context.Context) draft {
	forced := func(v verdict) bool {
		return v.message.Outcome == rules.Update && !v.cause.New.IsNull() && !v.cause.New.ContainsUnknowns() && !namesNoProperty(v.cause)
	}
	if d.state.Provider.ReadsOverOutputs || d.live.suspects == nil || !slices.ContainsFunc(d.verdicts, forced) ||
		!values.Equal(resource.NewProperty(d.State.Outputs), resource.NewProperty(d.state.Outputs)) {
		return d
	}
	given := d.state
	for _, v := range d.verdicts {
		if forced(v) {
			given = given.Edit(v.cause.OutputPath, v.cause.New)
		}
	}
	echo, found, err := d.asker.Read(ctx, given)
	if err != nil || !found || !values.Equal(resource.NewProperty(given.Outputs), resource.NewProperty(echo.Outputs)) ||
		values.Equal(resource.NewProperty(given.Outputs), resource.NewProperty(d.state.Outputs)) {
		return d // The read-back will tell.
	}
	d.verdicts = slices.Clone(d.verdicts)
	for i, v := range d.verdicts {
		if forced(v) {
			v.about.Obstacle = rules.Unreadable
			v.message = v.about.Obstructed(v.requestedBy)
			d.verdicts[i] = d.withPersonsApproval(v)
		}
	}
	return d
}

// wipes returns the changes of an update that delete data. A condition goes by what the cloud has now, since somebody may
// have raised a retention or a count there.
func (d draft) wipes(ctx context.Context, plan Plan) ([]rules.Wipe, error) {
	if plan.Has(rules.Replace) {
		return nil, nil
	}
	outputs, news := d.state.Outputs, d.News
	if d.Settings.MayReadCloud && d.declared.WipeDependsOnValues(d.URN, plan.Answer.Changes) {
		live, found, err := d.asker.Read(ctx, d.state)
		if err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return nil, fmt.Errorf("could not read the resource to see whether its update deletes data, so it was not touched: %w", err)
		}
		if found {
			outputs = live.Outputs
		}
	}
	for _, path := range d.IgnoredExactly {
		news = values.Set(news, path, values.Get(outputs, path))
	}
	return d.declared.WipesAmong(d.URN, plan.Answer.Changes, d.State.Inputs, outputs, news), nil
}

// withWipes warns of updates that wipe data. It refuses one of a protected resource, one that would ride
// along with a forced update, and one that only our own look at the cloud brought about.
func (d draft) withWipes(plan Plan, first Answer, wipes []rules.Wipe) Plan {
	inPlace := slices.DeleteFunc(slices.Clone(d.verdicts), func(v verdict) bool { return v.requestedBy == "" })
	for _, w := range wipes {
		if w.DependsOnUnknown {
			continue // The update will know.
		}
		about := explain.Wipe{Cause: explain.Cause{URN: d.URN, Path: w.Path}, Reason: w.Reason}
		message := about.Destructive()
		switch a := d.Assess(d.Resource, loss.Wipe, w.Path); {
		case a.AllowedByPerson:
		case a.Refused && a.Protected():
			message = about.Protected(a.Rule)
		case a.Refused:
			message = about.NotInReport()
		case !first.touches(w.Path):
			message = about.UncoveredByLiveRead()
		case len(inPlace) > 0:
			message = about.Beside(causesOf(inPlace))
		}
		plan.Messages = append(plan.Messages, message)
	}
	return plan
}
