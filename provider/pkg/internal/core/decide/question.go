package decide

import (
	"context"
	"reflect"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func (d draft) questionWithout(aside ...verdict) Question {
	type edit struct {
		cause         values.Difference
		input, ignore bool
	}
	edits := slice.Map(d.drops, func(one drop) edit { return edit{one.cause, one.ignore, one.ignore} })
	for _, v := range aside {
		// An element that the state lacks cannot be ignored, only left out.
		unreported := values.Get(d.state.Outputs, v.cause.OutputPath).IsNull() && !values.IsElement(v.cause.Path)
		input := !d.state.Provider.DiffsOutputs || unreported
		edits = append(edits, edit{v.cause, input, input || !d.ignoringHidesMore(v.cause)})
	}
	// A whole array goes in last, since its indexes are no longer those of the new inputs.
	slices.SortStableFunc(edits, func(a, b edit) int { return len(b.cause.Path) - len(a.cause.Path) })

	q := Question{State: d.state, News: d.News}
	var edited []resource.PropertyPath
	for _, e := range edits {
		c := e.cause
		if namesNoProperty(c) {
			continue
		}
		v := values.Get(d.state.Outputs, c.OutputPath)
		if e.input {
			v = d.storedInputWithSecrecy(c)
		}
		q.News, edited = values.Set(q.News, c.Path, v), append(edited, c.Path)
		if values.IsElement(c.Path) && v.IsNull() {
			continue // a new element, which is left out
		}
		if e.ignore && !values.Get(d.state.Outputs, c.Path[:len(c.Path)-1]).IsNull() {
			q.AlsoIgnore = append(q.AlsoIgnore, c.Path)
			if v.IsNull() && c.OldOutput.IsNull() && d.state.Provider.IgnoresOnlyGiven {
				q.News = values.WithKeyAt(values.Set(q.News, c.Path, values.Get(d.News, c.Path)), c.Path)
			}
		}
	}
	q.News = values.CloseGaps(q.News, edited)
	for _, c := range d.live.unknownsEmptiedInCloud {
		// The SDK overlooks an unknown in the place of an empty value.
		if values.Get(q.News, c.Path).ContainsUnknowns() {
			q.State = q.State.Edit(c.OutputPath, values.Get(d.State.Outputs, c.OutputPath))
		}
	}
	return q
}

func (d draft) storedInputWithSecrecy(c values.Difference) resource.PropertyValue {
	if values.Get(d.State.Inputs, c.Path[:1]).ContainsSecrets() && !c.OldInput.IsNull() {
		return resource.MakeSecret(c.OldInput)
	}
	return c.OldInput
}

// ignoringHidesMore reports whether to ignore a cause could hide another. In a set, the bridge also ignores that field
// of whichever stored element has the same index. An edit there still shows by its new value, but a loss has none.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/diff.go#L288
func (d draft) ignoringHidesMore(c values.Difference) bool {
	inList := d.config.InSet != nil && !d.inSetOrNil(d.URN)(c.Path)
	if !values.Indexed(c.Path) || inList {
		return false
	}
	field := slices.Clone(c.Path)
	for i := range field {
		if values.IsElement(field[:i+1]) {
			field[i] = values.Wildcard
		}
	}
	// An unknown may turn out to be no edit, and the preview must show what the update would then come to.
	return c.New.ContainsUnknowns() || slices.ContainsFunc(d.differences, func(other values.Difference) bool {
		shrunk := other.OldOutput.IsArray() && !other.StoredInOtherOrder
		lost := values.Empty(other.New) || shrunk
		return lost && values.Touches(field, other.Path) && !d.isDecided(other.Path)
	})
}

type Provider interface {
	Diff(ctx context.Context, q Question) (Answer, error)
	// Read looks at the cloud. That the resource is gone is an answer, not an error. If the provider has
	// no Read, the error is [errors.ErrUnsupported].
	Read(ctx context.Context, from record.State) (fresh record.State, found bool, err error)
	// Planned returns the inputs as the provider would store them, which may be as a hash.
	Planned(ctx context.Context, news resource.PropertyMap) (resource.PropertyMap, error)
}

type Question struct {
	State      record.State
	News       resource.PropertyMap
	AlsoIgnore []resource.PropertyPath
}

type Answer struct {
	// Replace is set if the provider asks for a replacement. Causes is empty if it does not say why.
	Replace  bool
	Causes   []resource.PropertyPath
	Changes  []resource.PropertyPath
	Response any

	rejectedOurQuestion error
}

func (a Answer) touches(path resource.PropertyPath) bool {
	return slices.ContainsFunc(a.Changes, func(change resource.PropertyPath) bool { return values.Overlap(change, path) })
}

// An asker puts each question to the provider once. It goes by the whole question, so nothing that a
// stage does can make an answer out of date.
type asker struct {
	Provider
	questions []Question // the engine's own comes first
	answers   []Answer
}

func (a *asker) ask(ctx context.Context, q Question) (Answer, error) {
	for i, asked := range slices.Backward(a.questions) {
		if reflect.DeepEqual(asked, q) {
			return a.answers[i], nil
		}
	}
	answer, err := a.Diff(ctx, q)
	if err != nil && len(a.questions) > 0 {
		// If it still answers the engine's own question, it was ours that it minded.
		if _, again := a.Diff(ctx, a.questions[0]); again == nil {
			answer, err = Answer{Replace: true, rejectedOurQuestion: err}, nil
		}
	}
	if err == nil {
		a.questions, a.answers = append(a.questions, q), append(a.answers, answer)
	}
	return answer, err
}
