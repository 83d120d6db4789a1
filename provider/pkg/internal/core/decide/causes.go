package decide

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func namesNoProperty(c values.Difference) bool { return c.Path[0] == values.MetaKey }

// causes asks the provider, and returns the causes that are not decided yet. If the only ones left have
// been dropped to no effect, it returns the draft with which to try again.
func (d draft) causes(ctx context.Context) ([]values.Difference, *draft, error) {
	a, err := d.asker.ask(ctx, d.questionWithout(d.verdicts...))
	if err != nil {
		return nil, nil, err
	}
	if a.rejectedOurQuestion != nil {
		return d.causesTogether(ctx)
	}
	paths, err := d.causePaths(ctx, a)
	if open := d.open(slices.Concat(paths, d.updatesOfUnresolvedValues(a))); err != nil || len(open) > 0 || !a.Replace {
		return open, nil, err
	}
	if whole := d.listsTheCloudReorders(paths); whole != nil {
		return whole, nil, nil
	}
	if next := d.reopen(paths); next != nil {
		return nil, next, nil
	}
	hidden, err := d.hiddenBehind(ctx, a)
	if open := d.open(hidden); err != nil || len(open) > 0 {
		return open, nil, err
	}
	return nil, d.reopen(hidden), nil
}

func (d draft) open(paths []resource.PropertyPath) []values.Difference {
	return slices.DeleteFunc(d.deepestDifferences(paths), func(c values.Difference) bool { return d.isDecided(c.Path) })
}

// reopen deals with the drops whose causes the provider still names: it has them ignored where that is
// allowed, and otherwise withdraws them. It returns nil if there are none.
func (d draft) reopen(paths []resource.PropertyPath) *draft {
	named, changed := d.deepestDifferences(paths), false
	var drops []drop
	for _, one := range d.drops {
		if slices.ContainsFunc(named, func(c values.Difference) bool { return values.Overlap(c.Path, one.cause.Path) }) {
			changed = true
			if one.ignore || !one.mayIgnore {
				d.undroppable = append(slices.Clip(d.undroppable), one.cause.Path)
				continue
			}
			one.ignore = true
		}
		drops = append(drops, one)
	}
	if !changed {
		return nil
	}
	return new(d.withDrops(drops))
}

// updatesOfUnresolvedValues lists the plain updates that would only write back a value that Read could not
// resolve. They count as causes, because such an update can rebuild a server.
func (d draft) updatesOfUnresolvedValues(a Answer) []resource.PropertyPath {
	return slices.DeleteFunc(slices.Clone(a.Changes), func(path resource.PropertyPath) bool {
		c := d.at(path)
		return !d.wentBlank(c) || d.isUndroppable(c)
	})
}

func (d draft) deepestDifferences(paths []resource.PropertyPath) []values.Difference {
	var all []values.Difference
	seen := map[string]bool{}
	for _, path := range paths {
		found, shuffled := values.Deepest(path, d.differences)
		switch {
		case len(found) > 0:
		case shuffled != nil:
			found = []values.Difference{d.innermost(*shuffled)}
		default:
			found = []values.Difference{d.at(path)}
		}
		for _, c := range found {
			if name := values.PathString(c.Path); !seen[name] {
				seen[name], all = true, append(all, c)
			}
		}
	}
	return all
}

// withoutServerFilled leaves out the nested values that the program never set, if anything else differs in their
// property. A block may hold outputs that are no inputs at all, and the provider is asked again anyway.
func withoutServerFilled(all []values.Difference) []values.Difference {
	neverSet := func(c values.Difference) bool {
		sureOfPlace := c.Unedited || !values.IsElement(c.Path)
		return c.OldInput.IsNull() && c.New.IsNull() && sureOfPlace
	}
	explained := map[any]bool{}
	for _, c := range all {
		explained[c.Path[0]] = explained[c.Path[0]] || !neverSet(c)
	}
	return slices.DeleteFunc(slices.Clone(all), func(c values.Difference) bool { return neverSet(c) && explained[c.Path[0]] })
}

func (d draft) blameReorderedLists(causes []values.Difference) []values.Difference {
	var blamed []values.Difference
	for _, c := range causes {
		_, whole := values.Deepest(c.Path, d.differences)
		if whole != nil && !whole.Unedited && c.Unedited && d.state.Record.Of(c.OutputPath) != record.Moved &&
			!slices.ContainsFunc(causes, func(other values.Difference) bool { return !other.Unedited && values.Within(other.Path, whole.Path) }) {
			c = *whole
		}
		if !slices.ContainsFunc(blamed, func(other values.Difference) bool { return slices.Equal(other.Path, c.Path) }) {
			blamed = append(blamed, c)
		}
	}
	return blamed
}

func (d draft) listsTheCloudReorders(paths []resource.PropertyPath) []values.Difference {
	for _, path := range paths {
		if _, whole := values.Deepest(path, d.differences); whole != nil && whole.Unedited && !d.isDecided(whole.Path) {
			return []values.Difference{d.innermost(*whole)}
		}
	}
	return nil
}

// innermost returns a list inside whole that the cloud stores in another order, or else whole. That
// comes first because whole may be a set, whose order means nothing.
func (d draft) innermost(whole values.Difference) values.Difference {
	for _, c := range slices.Backward(d.differences) {
		if c.StoredInOtherOrder && c.Unedited && values.Within(c.Path, whole.Path) && !d.isDecided(c.Path) {
			return c
		}
	}
	return whole
}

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
	paths, err := d.changesThatReplaceAlone(ctx, a)
	switch {
	case len(paths) > 0:
		return paths, err
	case len(a.Causes) > 0:
		return a.Causes, err
	}
	return []resource.PropertyPath{{values.MetaKey}}, err
}

func (d draft) changesThatReplaceAlone(ctx context.Context, a Answer) ([]resource.PropertyPath, error) {
	stillReplaces := func(only resource.PropertyPath) (bool, error) {
		q := d.questionWithout(d.verdicts...)
		for _, other := range a.Changes {
			switch {
			case only == nil || other[0] != only[0]:
				q.AlsoIgnore = append(q.AlsoIgnore, other[:1])
			case !slices.Equal(other, only):
				q.AlsoIgnore = append(q.AlsoIgnore, other)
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
	paths, err := d.changesThatReplaceAlone(ctx, a)
	return slices.DeleteFunc(paths, named), err
}

// A provider may reject a question that we made up, as when it is asked about a table's old key beside the
// new attributes. That is no failure of the run: it only means that the question shows nothing.

// causesTogether goes on without an answer. It returns what is left of the causes that the provider did name,
// so that the next question has those that go together.
func (d draft) causesTogether(ctx context.Context) ([]values.Difference, *draft, error) {
	for _, asked := range []draft{d.withDrops(d.drops), d.withDrops(nil)} {
		a, err := d.asker.ask(ctx, asked.questionWithout())
		if err != nil {
			return nil, nil, err
		}
		if a.rejectedOurQuestion == nil {
			paths, err := asked.causePaths(ctx, a)
			return d.open(paths), nil, err
		}
	}
	return nil, nil, nil
}

// withdrawRejected returns nil if the provider takes the drops. Otherwise there is no reason to drop
// those that it rejects, and their causes are real.
func (d draft) withdrawRejected(ctx context.Context) (*draft, error) {
	if a, err := d.asker.ask(ctx, d.questionWithout()); err != nil || a.rejectedOurQuestion == nil || len(d.drops) == 0 {
		return nil, err
	}
	next := d.withDrops(nil)
	for _, one := range d.drops {
		with := next.alsoDropping(one)
		switch a, err := d.asker.ask(ctx, with.questionWithout()); {
		case err != nil:
			return nil, err
		case a.rejectedOurQuestion == nil:
			next = with
		default:
			next.undroppable = append(slices.Clip(next.undroppable), one.cause.Path)
		}
	}
	return &next, nil
}

func (d draft) restartUnlessRejected(ctx context.Context, next draft) (*draft, error) {
	a, err := d.asker.ask(ctx, next.questionWithout())
	if a.rejectedOurQuestion != nil {
		return &d, nil
	}
	return &next, err
}
