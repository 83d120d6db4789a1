package decide

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func anyKeeps(matching []*rules.Rule) bool {
	return slices.ContainsFunc(matching, func(r *rules.Rule) bool { return r.Then == rules.Keep })
}

// keptPath is the one test of whether a keep rule holds for a difference. It returns the path of all that
// the rule names around it, or nil.
func keptPath(m rules.Matcher, urn resource.URN, c values.Difference) (resource.PropertyPath, explain.Message, error) {
	r, err := m.FirstVerdictRule(c)
	if err != nil || !r.Is(rules.Keep) {
		return nil, explain.Message{}, err
	}
	about := explain.Cause{URN: urn, Path: c.Path[:min(len(r.Property), len(c.Path))]}
	if c.New.ContainsUnknowns() {
		about.Kind = explain.Unknown
	}
	return about.Path, about.Kept(r), nil
}

// Keep puts the stored input back wherever a keep rule holds. The engine stores whatever Check
// returns, and the change must be there again when the rule is gone. Check is not given the outputs,
// so here a condition sees the stored inputs as old and olds.
func (p *Policy) Keep(urn resource.URN, was, news resource.PropertyMap) (resource.PropertyMap, []explain.Message, error) {
	m, kept := rules.Matcher{Rules: p.Judge.Rules.RulesFor(urn), Olds: was, News: news, InSet: p.inSetOrNil(urn)}, news
	var messages []explain.Message
	var restored []resource.PropertyPath
	for _, c := range withMembers(values.Differences(was, was, news)) {
		path, message, err := keptPath(m, urn, c)
		if err != nil {
			return nil, nil, err
		}
		if path == nil || slices.ContainsFunc(restored, func(at resource.PropertyPath) bool { return values.Within(c.Path, at) }) {
			continue
		}
		if same, err := m.Same(c); err != nil {
			return nil, nil, err
		} else if same != nil {
			continue
		}
		if stored := c.OutputPath[:len(path)]; slices.Equal(path, stored) {
			kept = values.Restore(kept, was, path)
		} else {
			kept = values.Set(kept, path, values.Get(was, stored))
		}
		if values.Get(news, path).IsNull() {
			// The engine marks secrets by the new inputs. With none to go by, the old one may have been secret.
			kept = values.Set(kept, path, resource.MakeSecret(values.Plain(values.Get(kept, path))))
		}
		messages, restored = append(messages, message), append(restored, path)
	}
	return values.CloseGaps(kept, restored), messages, nil
}

// withMembers adds the members of each map or block that came or went whole, since a rule may keep one of them.
func withMembers(all []values.Difference) []values.Difference {
	for i := 0; i < len(all); i++ {
		c := all[i]
		_, keyed := c.Path[len(c.Path)-1].(string)
		holdsNoMembers := !c.OldOutput.IsObject() && !c.New.IsObject()
		if !keyed || holdsNoMembers || c.New.IsComputed() {
			continue
		}
		for _, step := range values.KeysAndIndexes(c.OldOutput, c.New) {
			all = append(all, values.Difference{
				Path: values.Appended(c.Path, step), OutputPath: values.Appended(c.OutputPath, step),
				OldOutput: values.Plain(values.Child(c.OldOutput, step)), New: values.Plain(values.Child(c.New, step)),
			})
		}
	}
	return all
}

func (d draft) keptByCheckOrRule(m rules.Matcher, c values.Difference) (resource.PropertyPath, explain.Message, error) {
	for _, message := range d.KeptByCheck {
		path := values.ProviderPath(message.Property)
		if !values.Within(c.Path, path) {
			continue
		}
		// An unknown may turn out to be the stored input. Check then keeps nothing, and m alone decides.
		if message.Tentative {
			if anyway, _, err := keptPath(m, d.URN, c); anyway == nil {
				return nil, explain.Message{}, err
			}
		}
		return path, message, nil
	}
	return keptPath(m, d.URN, c)
}

func (d draft) keep(c values.Difference) (*drop, error) {
	path, message, err := d.keptByCheckOrRule(d.matcher(), c)
	if path == nil || d.isUndroppable(c) {
		return nil, err
	}
	message.Property = values.PathString(c.Path)
	return &drop{cause: c, message: message, mayIgnore: true}, nil
}

// keepUpdates applies the keep rules to plain updates. Check has put the stored input back, but a
// provider that compares that with the output would write it over what the cloud has now.
func (d draft) keepUpdates(ctx context.Context) (draft, error) {
	if !anyKeeps(d.rules) || !d.state.Provider.DiffsOutputs ||
		slices.ContainsFunc(d.verdicts, func(v verdict) bool { return v.message.Outcome != rules.Update }) {
		return d, nil
	}
	before, err := d.asker.ask(ctx, d.questionWithout())
	if err != nil {
		return d, err
	}
	// A condition is about the inputs and has had its say in Check, so it is not asked again.
	m := d.matcher().WithoutKeepConditions()
	for _, c := range withMembers(slices.Concat(d.differences, d.deepestDifferences(before.Changes))) {
		// The provider's indexes in a set are not ours, so only the array is to be gone by.
		if d.isDecided(c.Path) || !before.touches(values.Unindexed(c.Path)) {
			continue
		}
		path, message, err := d.keptByCheckOrRule(m, c)
		if path != nil && !values.Indexed(path) {
			c = d.at(path)
		}
		message.Property = values.PathString(c.Path)
		switch {
		case path == nil:
		case values.Indexed(c.Path):
			d, err = d.keepInElement(ctx, drop{cause: c, message: message})
		default:
			d, err = d.keepOutsideArray(ctx, drop{cause: c, message: message}, before)
		}
		if err != nil {
			return d, err
		}
	}
	return d.refuseByPosition(ctx, m)
}

// refuseByPosition is for an unedited list that the cloud seems to store in another order. Its elements are paired by
// their values here and by position in the provider, which may therefore be about to overwrite a kept value after all.
func (d draft) refuseByPosition(ctx context.Context, m rules.Matcher) (draft, error) {
	after, err := d.asker.ask(ctx, d.questionWithout())
	if err != nil || m.InSet == nil {
		return d, err
	}
	for _, path := range after.Changes {
		if !values.Indexed(path) || m.InSet(path) || d.isDecided(path) || !slices.ContainsFunc(d.differences, func(c values.Difference) bool {
			return c.StoredInOtherOrder && c.Unedited && values.Within(path, c.Path)
		}) {
			continue
		}
		if kept, _, err := d.keptByCheckOrRule(m, d.at(path)); err != nil {
			return d, err
		} else if kept != nil {
			d = d.cannotKeep(drop{cause: d.at(path)})
		}
	}
	return d, nil
}

func (d draft) alsoDropping(one drop) draft {
	d.drops = append(slices.Clip(d.drops), one)
	return d
}

func (d draft) keepOutsideArray(ctx context.Context, one drop, before Answer) (draft, error) {
	c := one.cause
	for _, one.ignore = range []bool{false, true} {
		next := d.alsoDropping(one)
		after, err := d.asker.ask(ctx, next.questionWithout())
		worse := after.Replace && !before.Replace
		if stays := after.rejectedOurQuestion == nil && !after.touches(c.Path) && !worse; stays || err != nil {
			return next, err
		}
		// The provider changes it of its own accord, as it does a version number,
		own := c.StaysUnset() && !c.OldOutput.IsNull() && !c.OldOutput.IsArray() && !c.OldOutput.IsObject()
		// or the bridge lists a map that is empty on both sides, as it may beside any other change.
		phantom := one.ignore && values.Empty(c.OldOutput) && values.Empty(c.New)
		if own || phantom {
			return d, nil
		}
	}
	return d.cannotKeep(one), nil
}

func (d draft) cannotKeep(one drop) draft {
	if d.plainUpdate(one.cause.Path).AllowedByPerson {
		return d
	}
	one.message = d.about(one.cause).CannotKeepUpdate()
	return d.alsoDropping(one)
}

// keepInElement keeps a value in an array whose other values may have to change. The provider's
// answer cannot show that this one stays, so it is asked whether it takes its outputs for inputs at all.
func (d draft) keepInElement(ctx context.Context, one drop) (draft, error) {
	array, q := values.Unindexed(one.cause.Path), d.questionWithout()
	q.News = values.Set(q.News, array, values.Get(d.state.Outputs, array))
	echo, err := d.asker.ask(ctx, q)
	switch {
	case err != nil:
		return d, err
	case !echo.touches(array):
	case d.state.Record.Of(one.cause.OutputPath) == record.Moved:
		return d.cannotKeep(one), nil
	default:
		return d, nil // The output may only be a hash of the input.
	}
	return d.alsoDropping(one), nil
}
