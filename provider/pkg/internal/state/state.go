package state

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// DeltaKey is the output in which the bridge notes how to turn the others back into Terraform's
// state. It is the one safe place for the record: a stock bridge ignores keys that it does not know
// there, whereas an extra top-level output makes it panic.
const DeltaKey = "__pulumi_raw_state_delta"

// A State is one resource's stored inputs and outputs, with the record that goes with them.
type State struct {
	Inputs, Outputs resource.PropertyMap
	Record          Record
}

// New returns the state with the record that its outputs hold.
func New(inputs, outputs resource.PropertyMap) State {
	return State{inputs, outputs, parseRecord(values.Get(outputs, recordPath))}
}

// Bridged reports whether the outputs come from a bridged provider that has room for the record.
func (s State) Bridged() bool {
	return values.Plain(s.Outputs[DeltaKey]).IsObject()
}

// Stored returns the outputs with the record in them, where there is room for it.
func (s State) Stored() resource.PropertyMap {
	if !s.Bridged() {
		return s.Outputs
	}
	return values.Set(s.Outputs, recordPath, s.Record.value())
}

// Edit returns the state with another output at path. The delta goes, because it may override the
// edit or no longer apply; the provider writes a new one with its next answer.
func (s State) Edit(path resource.PropertyPath, v resource.PropertyValue) State {
	s.Outputs = values.Set(s.Outputs, path, v)
	delete(s.Outputs, DeltaKey)
	return s
}

// Revert returns the state with the top-level output that old had, and old's part of the delta for it.
func (s State) Revert(old State, key any) State {
	path := resource.PropertyPath{key}
	blocks := resource.PropertyPath{DeltaKey, "obj"}
	if values.Get(s.Outputs, blocks).IsNull() || values.Get(old.Outputs, blocks).IsNull() {
		return s.Edit(path, values.Get(old.Outputs, path))
	}
	part := append(blocks, "ps", key)
	s.Outputs = values.Set(values.Set(s.Outputs, path, values.Get(old.Outputs, path)), part, values.Get(old.Outputs, part))
	return s
}

// Observe returns the state with new outputs, and a record that says what moved.
func (s State) Observe(outputs resource.PropertyMap) State {
	before, after := resource.NewProperty(s.Outputs), resource.NewProperty(outputs)
	record := s.Record.follow(before, after)
	for _, step := range values.Steps(before, after) {
		name, _ := step.(string)
		// The bridge stores every property, if only as null. One that is missing is new in this
		// version of the provider, and nothing is known of its past.
		if _, known := s.Outputs[resource.PropertyKey(name)]; known && !strings.HasPrefix(name, "__") {
			moves(resource.PropertyPath{step}, values.Child(before, step), values.Child(after, step),
				func(path resource.PropertyPath) { record.put(path, Moved) })
		}
	}
	return State{s.Inputs, outputs, record}
}

// moves reports each deepest path of after at which it is not what before was.
func moves(path resource.PropertyPath, before, after resource.PropertyValue, report func(resource.PropertyPath)) {
	before, after = values.Plain(before), values.Plain(after)
	switch {
	case values.Alike(before, after):
	case before.IsObject() && after.IsObject():
		for _, step := range values.Steps(before, after) {
			moves(values.Below(path, step), values.Child(before, step), values.Child(after, step), report)
		}
	case before.IsArray() && after.IsArray():
		from := make([]int, len(after.ArrayValue()))
		for i := range from {
			from[i] = -1
		}
		pairs := values.Pair(before.ArrayValue(), after.ArrayValue())
		for i, j := range pairs {
			if j >= 0 {
				from[j] = i
			}
		}
		for j, i := range from {
			moves(values.Below(path, j), values.Child(before, i), values.Child(after, j), report)
		}
		// A mark past the end counts against the array, but not against the elements that stayed.
		if len(pairs) > len(from) || !values.InOrder(pairs) {
			report(values.Below(path, len(from)))
		}
	default:
		report(path)
	}
}
