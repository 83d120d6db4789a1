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
