package decide

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// causePaths names the properties behind a replacement. The bridge names none if CustomizeDiff asked for it:
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/detailed_diff.go#L779
func (d draft) causePaths(ctx context.Context, a Answer) ([]resource.PropertyPath, error) {
	// Once anything replaces, the bridge may also blame a map that is empty on both sides.
	solid := func(path resource.PropertyPath) bool {
		c := d.at(path)
		return !d.state.Provider.BlursCauses || !c.OldOutput.IsNull() || !c.New.IsNull()
	}
	if !a.Replace || slices.ContainsFunc(a.Causes, solid) {
		return a.Causes, nil
	}
	paths, err := d.tryEachChange(ctx, a)
	switch {
	case len(paths) > 0:
		return paths, err
	case len(a.Causes) > 0:
		return a.Causes, err
	}
	return []resource.PropertyPath{{values.MetaKey}}, err
}

// tryEachChange returns the changes that ask for a replacement with all the others ignored.
func (d draft) tryEachChange(ctx context.Context, a Answer) ([]resource.PropertyPath, error) {
	stillReplaces := func(only resource.PropertyPath) (bool, error) {
		q := d.question(d.verdicts...)
		for _, other := range a.Changes {
			switch {
			case only == nil || other[0] != only[0]:
				q.Ignore = append(q.Ignore, other[:1])
			case !slices.Equal(other, only):
				q.Ignore = append(q.Ignore, other)
			}
		}
		again, err := d.asker.ask(ctx, q)
		return again.Replace, err
	}
	var paths []resource.PropertyPath
	for _, change := range a.Changes {
		replaces, err := stillReplaces(change)
		if err != nil {
			return nil, err
		}
		if replaces {
			paths = append(paths, change)
		}
	}
	if len(paths) > 1 && len(paths) == len(a.Changes) {
		// If it stands with every change ignored, none of them is to blame.
		if replaces, err := stillReplaces(nil); err != nil || replaces {
			return nil, err
		}
	}
	return paths, nil
}

// hiddenBehind looks for a cause from CustomizeDiff in another property than those that the answer
// names. The bridge shows one only when all the rest have gone, and one in a set may not go.
func (d draft) hiddenBehind(ctx context.Context, a Answer) ([]resource.PropertyPath, error) {
	named := func(path resource.PropertyPath) bool {
		return slices.ContainsFunc(a.Causes, func(cause resource.PropertyPath) bool { return cause[0] == path[0] })
	}
	if !d.state.Provider.BlursCauses || len(a.Causes) == 0 || !slices.ContainsFunc(a.Changes, func(path resource.PropertyPath) bool { return !named(path) }) {
		return nil, nil
	}
	paths, err := d.tryEachChange(ctx, a)
	return slices.DeleteFunc(paths, named), err
}

// A provider may reject a question that we made up, as when it is asked about a table's old key beside the
// new attributes. That is no failure of the run: it only means that the question shows nothing.

// causesTogether goes on without an answer. It returns what is left of the causes that the provider did name,
// so that the next question has those that go together.
func (d draft) causesTogether(ctx context.Context) ([]values.Difference, *draft, error) {
	for _, asked := range []draft{d.withDrops(d.drops), d.withDrops(nil)} {
		a, err := d.asker.ask(ctx, asked.question())
		if err != nil {
			return nil, nil, err
		}
		if a.rejection == nil {
			paths, err := asked.causePaths(ctx, a)
			return d.open(paths), nil, err
		}
	}
	return nil, nil, nil
}

// withdrawRejected returns nil if the provider takes the drops. Otherwise there is no reason to drop
// those that it rejects, and their causes are real.
func (d draft) withdrawRejected(ctx context.Context) (*draft, error) {
	if a, err := d.asker.ask(ctx, d.question()); err != nil || a.rejection == nil || len(d.drops) == 0 {
		return nil, err
	}
	next := d.withDrops(nil)
	for _, one := range d.drops {
		with := next.alsoDropping(one)
		switch a, err := d.asker.ask(ctx, with.question()); {
		case err != nil:
			return nil, err
		case a.rejection == nil:
			next = with
		default:
			next.stayed = append(slices.Clip(next.stayed), one.cause.Path)
		}
	}
	return &next, nil
}

// unlessRejected returns the draft that begins again from another state, or this one if the provider will
// not compare the program with that.
func (d draft) unlessRejected(ctx context.Context, next draft) (*draft, error) {
	a, err := d.asker.ask(ctx, next.question())
	if a.rejection != nil {
		return &d, nil
	}
	return &next, err
}
