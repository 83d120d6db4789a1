package record

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// AfterUpdate returns the state with an update's outputs, and a record that says what moved.
func (s State) AfterUpdate(outputs resource.PropertyMap) State {
	next := State{s.Inputs, outputs, s.Record.follow(s.Outputs, outputs), s.Provider}
	moves(s.Outputs, outputs, func(m move) {
		next.Record.put(m.to, Moved)
		// A block that is new may only echo the plan: see AfterRead.
		if after := values.Plain(values.Get(outputs, m.to)); len(m.to) > 1 || after.IsArray() || after.IsObject() {
			next.Record.read = false
		}
	})
	return next
}

// AfterRead returns the state with a Read's outputs, and the paths that moved.
//
// After a Create or an Update, the Terraform SDK returns a set as it was planned, whatever the cloud
// made of it. What the first Read changes there may be drift or may always have been so, and the
// record then says nothing. inSet reports whether a path of the old outputs lies in a set.
// See normalizeNullValues in https://github.com/pulumi/terraform-plugin-sdk/blob/5525259d096b/helper/schema/grpc_provider.go#L2385
func (s State) AfterRead(outputs resource.PropertyMap, inSet func(resource.PropertyPath) bool) (State, []resource.PropertyPath) {
	next := State{s.Inputs, outputs, s.Record.follow(s.Outputs, outputs), s.Provider}
	var moved []resource.PropertyPath
	var own []values.Difference
	if !s.Record.read {
		own = values.Differences(s.Inputs, s.Outputs, s.Inputs)
	}
	echoed := func(from resource.PropertyPath) bool {
		return !s.Record.read && len(from) > 1 && s.Record.Of(from) != Moved && inSet(from) &&
			!slices.ContainsFunc(own, func(d values.Difference) bool { return values.Within(d.OutputPath, from[:len(from)-1]) && !d.Shuffled })
	}
	moves(s.Outputs, outputs, func(m move) {
		array := m.to[:len(m.to)-1]
		switch {
		case !m.element && echoed(m.from):
			next.Record.put(m.to, Absent)
		case m.element && echoed(m.from) && next.Record.Of(array) != Moved:
			next.Record.put(array, Absent)
		default:
			next.Record.put(m.to, Moved)
			moved = append(moved, m.to)
		}
	})
	next.Record.read = true
	return next, moved
}

// A move is an output that changed, by its paths before and after.
type move struct {
	from, to resource.PropertyPath
	// element is set if a scalar came, went or changed places. Then from is the array's first place.
	// A block that does so has no from: that is taken for drift even at the first Read.
	element bool
}

func moves(before, after resource.PropertyMap, report func(move)) {
	for _, step := range values.Steps(resource.NewProperty(before)) {
		// The bridge stores every property, if only as null. One that is missing before is new in this
		// version of the provider, and nothing is known of its past.
		if name, _ := step.(string); !values.Internal(name) {
			path := resource.PropertyPath{step}
			movesBelow(move{from: path, to: path}, before[resource.PropertyKey(name)], after[resource.PropertyKey(name)], report)
		}
	}
}

func movesBelow(at move, before, after resource.PropertyValue, report func(move)) {
	before, after = values.Plain(before), values.Plain(after)
	descend := func(from, to any) {
		movesBelow(move{from: values.Below(at.from, from), to: values.Below(at.to, to)}, values.Child(before, from), values.Child(after, to), report)
	}
	switch {
	case values.Alike(before, after):
	case before.IsObject() && after.IsObject():
		for _, step := range values.Steps(before, after) {
			descend(step, step)
		}
	case before.IsArray() && after.IsArray():
		pairs, length := values.Pair(before.ArrayValue(), after.ArrayValue()), len(after.ArrayValue())
		blocks := slices.ContainsFunc(slices.Concat(before.ArrayValue(), after.ArrayValue()), func(v resource.PropertyValue) bool {
			return values.Plain(v).IsObject()
		})
		element := func(j int) move {
			if blocks {
				return move{to: values.Below(at.to, j)}
			}
			return move{values.Below(at.from, 0), values.Below(at.to, j), true}
		}
		for j := range length {
			if i := slices.Index(pairs, j); i >= 0 {
				descend(i, j)
			} else {
				report(element(j))
			}
		}
		// A mark past the end counts against the array, but not against the elements that stayed.
		if len(pairs) > length || !values.InOrder(pairs) {
			report(element(length))
		}
	default:
		report(at)
	}
}
