package record

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type State struct {
	Inputs, Outputs resource.PropertyMap
	Record          Record
	Provider        Behaviour
}

// A Behaviour is what a decision must know of a provider to put its questions. The zero value assumes the least.
type Behaviour struct {
	// DiffsOutputs is set if Diff compares the program with the stored outputs. Others may look only at the inputs.
	DiffsOutputs bool
	// ReadsOverOutputs is set if Read writes what the cloud reports over the outputs that it is given. Others may go by
	// a copy of the inputs, or hand the state back unread.
	ReadsOverOutputs bool
	// BlursCauses is set if a replacement may name properties that are no cause, and leave out some that are.
	BlursCauses bool
	// IgnoresOnlyGiven is set if a path to ignore counts only where the values have a key for it.
	IgnoresOnlyGiven bool
}

func Open(inputs, outputs resource.PropertyMap) State {
	return State{Inputs: inputs, Outputs: outputs, Record: parseOrAbsent(values.Get(outputs, recordPath))}
}

// CanHoldRecord reports whether the outputs have the one safe place for the record: a stock bridge ignores
// keys that it does not know in its delta, whereas an extra top-level output makes it panic.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/rawstate.go
func (s State) CanHoldRecord() bool {
	return values.Plain(s.Outputs[values.DeltaKey]).IsObject()
}

func (s State) OutputsWithRecord() resource.PropertyMap {
	if !s.CanHoldRecord() {
		return s.Outputs
	}
	return values.Set(s.Outputs, recordPath, s.Record.value())
}

// Edit returns the state with another output at path. The delta goes, because it may override the
// edit or no longer apply; the provider writes a new one with its next answer.
func (s State) Edit(path resource.PropertyPath, v resource.PropertyValue) State {
	s.Outputs = values.Set(s.Outputs, path, v)
	delete(s.Outputs, values.DeltaKey)
	return s
}

// PutBack returns the state with the output that old had at path. The delta describes the shape of
// the outputs, and the bridge panics if it does not fit, so anything but a scalar goes back with all around it.
func (s State) PutBack(old State, path resource.PropertyPath) State {
	was, now := values.Plain(values.Get(old.Outputs, path)), values.Plain(values.Get(s.Outputs, path))
	if len(path) > 1 || was.IsArray() || was.IsObject() || now.IsArray() || now.IsObject() {
		return s.Revert(old, path[0])
	}
	s.Outputs = values.Set(s.Outputs, path, values.Get(old.Outputs, path))
	return s
}

// Revert returns the state with the top-level output that old had, and old's part of the delta for it.
func (s State) Revert(old State, key any) State {
	path := resource.PropertyPath{key}
	blocks := resource.PropertyPath{values.DeltaKey, "obj"}
	if values.Get(s.Outputs, blocks).IsNull() || values.Get(old.Outputs, blocks).IsNull() {
		return s.Edit(path, values.Get(old.Outputs, path))
	}
	part := append(blocks, "ps", key)
	s.Outputs = values.Set(values.Set(s.Outputs, path, values.Get(old.Outputs, path)), part, values.Get(old.Outputs, part))
	return s
}

func (s State) AfterUpdate(outputs resource.PropertyMap) State {
	next := State{s.Inputs, outputs, s.Record.followingSetElements(s.Outputs, outputs), s.Provider}
	moves(s.Outputs, outputs, func(m movedOutput) {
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
	next := State{s.Inputs, outputs, s.Record.followingSetElements(s.Outputs, outputs), s.Provider}
	var moved []resource.PropertyPath
	var own []values.Difference
	if !s.Record.read {
		own = values.Differences(s.Inputs, s.Outputs, s.Inputs)
	}
	echoed := func(from resource.PropertyPath) bool {
		return !s.Record.read && len(from) > 1 && s.Record.Of(from) != Moved && inSet(from) &&
			!slices.ContainsFunc(own, func(d values.Difference) bool {
				return values.Within(d.OutputPath, from[:len(from)-1]) && !d.StoredInOtherOrder
			})
	}
	moves(s.Outputs, outputs, func(m movedOutput) {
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

type movedOutput struct {
	from, to resource.PropertyPath
	// element is set if a scalar came, went or changed places. Then from is the array's first place.
	// A block that does so has no from: that is taken for drift even at the first Read.
	element bool
}

func moves(before, after resource.PropertyMap, report func(movedOutput)) {
	for _, step := range values.KeysAndIndexes(resource.NewProperty(before)) {
		// The bridge stores every property, if only as null. One that is missing before is new in this
		// version of the provider, and nothing is known of its past.
		if name, _ := step.(string); !values.IsProvidersOwnKey(name) {
			path := resource.PropertyPath{step}
			movesBelow(movedOutput{from: path, to: path}, before[resource.PropertyKey(name)], after[resource.PropertyKey(name)], report)
		}
	}
}

func movesBelow(at movedOutput, before, after resource.PropertyValue, report func(movedOutput)) {
	before, after = values.Plain(before), values.Plain(after)
	descend := func(from, to any) {
		movesBelow(movedOutput{from: values.Appended(at.from, from), to: values.Appended(at.to, to)}, values.Child(before, from), values.Child(after, to), report)
	}
	switch {
	case values.EqualOrBothEmpty(before, after):
	case before.IsObject() && after.IsObject():
		for _, step := range values.KeysAndIndexes(before, after) {
			descend(step, step)
		}
	case before.IsArray() && after.IsArray():
		pairs, length := values.Pair(before.ArrayValue(), after.ArrayValue()), len(after.ArrayValue())
		blocks := slices.ContainsFunc(slices.Concat(before.ArrayValue(), after.ArrayValue()), func(v resource.PropertyValue) bool {
			return values.Plain(v).IsObject()
		})
		element := func(j int) movedOutput {
			if blocks {
				return movedOutput{to: values.Appended(at.to, j)}
			}
			return movedOutput{values.Appended(at.from, 0), values.Appended(at.to, j), true}
		}
		for j := range length {
			if i := slices.Index(pairs, j); i >= 0 {
				descend(i, j)
			} else {
				report(element(j))
			}
		}
		// An entry past the end counts against the array, but not against the elements that stayed.
		if len(pairs) > length || !values.InOrder(pairs) {
			report(element(length))
		}
	default:
		report(at)
	}
}
