// Package values compares and edits Pulumi property values. It sees through secrets, never changes
// its arguments, and holds an unknown value to be equal to nothing.
package values

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Plain removes the secret and output marks around v, but not those inside it.
func Plain(v resource.PropertyValue) resource.PropertyValue {
	for {
		switch {
		case v.IsSecret():
			v = v.SecretValue().Element
		case v.IsOutput() && v.OutputValue().Known:
			v = v.OutputValue().Element
		default:
			return v
		}
	}
}

func Child(v resource.PropertyValue, step any) resource.PropertyValue {
	v = Plain(v)
	if v.IsComputed() || v.IsOutput() {
		return v
	}
	switch step := step.(type) {
	case string:
		if v.IsObject() {
			return v.ObjectValue()[resource.PropertyKey(step)]
		}
	case int:
		if v.IsArray() && 0 <= step && step < len(v.ArrayValue()) {
			return v.ArrayValue()[step]
		}
	}
	return resource.NewNullProperty()
}

// Get returns the value at path, or null. What lies inside a secret is returned as a secret.
func Get(m resource.PropertyMap, path resource.PropertyPath) resource.PropertyValue {
	v := resource.NewProperty(m)
	for _, step := range path {
		v = childKeepingSecrecy(v, step)
	}
	return v
}

// Set returns a copy of m with v at path. Null removes a key. What was secret stays secret.
func Set(m resource.PropertyMap, path resource.PropertyPath, v resource.PropertyValue) resource.PropertyMap {
	return set(resource.NewProperty(m), path, v).ObjectValue()
}

// CloseGaps returns m without the null elements that [Set] left at any of the paths. It is a step of
// its own because it changes the indexes.
func CloseGaps(m resource.PropertyMap, paths []resource.PropertyPath) resource.PropertyMap {
	paths = slices.Clone(paths)
	slices.SortFunc(paths, func(a, b resource.PropertyPath) int { return len(b) - len(a) })
	for _, path := range paths {
		if IsElement(path) && Plain(Get(m, path)).IsNull() {
			at := path[:len(path)-1]
			if list := Plain(Get(m, at)); list.IsArray() {
				gap := func(v resource.PropertyValue) bool { return Plain(v).IsNull() }
				m = Set(m, at, resource.NewProperty(slices.DeleteFunc(slices.Clone(list.ArrayValue()), gap)))
			}
		}
	}
	return m
}

func WithKeyAt(m resource.PropertyMap, path resource.PropertyPath) resource.PropertyMap {
	at := path[:len(path)-1]
	parent := Plain(Get(m, at))
	name, isKey := path[len(path)-1].(string)
	if !isKey || !parent.IsObject() || !Child(parent, name).IsNull() {
		return m
	}
	object := resource.PropertyMap{resource.PropertyKey(name): resource.NewNullProperty()}
	maps.Copy(object, parent.ObjectValue())
	return Set(m, at, resource.NewProperty(object))
}

func set(into resource.PropertyValue, path resource.PropertyPath, v resource.PropertyValue) resource.PropertyValue {
	if into.IsSecret() {
		inner := set(into.SecretValue().Element, path, v)
		if inner.IsSecret() || inner.IsNull() {
			return inner
		}
		return resource.MakeSecret(inner)
	}
	if len(path) == 0 {
		return v
	}
	into = Plain(into)
	if into.IsNull() && v.IsNull() {
		return into
	}
	if index, ok := path[0].(int); ok {
		list := slices.Clone(elements(into))
		if index >= len(list) {
			if v.IsNull() {
				return into
			}
			return resource.NewProperty(append(list, set(resource.NewNullProperty(), path[1:], v)))
		}
		list[index] = set(list[index], path[1:], v)
		return resource.NewProperty(list)
	}
	name, _ := path[0].(string)
	key, object := resource.PropertyKey(name), resource.PropertyMap{}
	maps.Copy(object, members(into))
	object[key] = set(object[key], path[1:], v)
	if object[key].IsNull() {
		delete(object, key)
	}
	return resource.NewProperty(object)
}

func Within(path, ancestor resource.PropertyPath) bool {
	return len(ancestor) <= len(path) && slices.Equal(ancestor, path[:len(ancestor)])
}

func Overlap(a, b resource.PropertyPath) bool {
	return Within(a, b) || Within(b, a)
}

func Appended(path resource.PropertyPath, step any) resource.PropertyPath {
	return append(slices.Clip(path), step)
}

// Unindexed returns path up to its first index, which is the part that means the same in inputs
// and outputs: a provider returns the elements of a set in an order of its own.
func Unindexed(path resource.PropertyPath) resource.PropertyPath {
	for i, step := range path {
		if _, ok := step.(int); ok {
			return path[:i]
		}
	}
	return path
}

func KeysAndIndexes(vs ...resource.PropertyValue) []any {
	var keys []resource.PropertyKey
	length := 0
	for _, v := range vs {
		v = Plain(v)
		length = max(length, len(elements(v)))
		keys = slices.AppendSeq(keys, maps.Keys(members(v)))
	}
	slices.Sort(keys)
	var steps []any
	for _, key := range slices.Compact(keys) {
		if key != DefaultsKey {
			steps = append(steps, string(key))
		}
	}
	for i := range length {
		steps = append(steps, i)
	}
	return steps
}

// Leaves yields each value at or below v that is neither a list nor a map, after its place. What lies inside a secret is
// yielded as a secret.
func Leaves(v resource.PropertyValue) iter.Seq2[string, resource.PropertyValue] {
	return func(yield func(string, resource.PropertyValue) bool) { leaves("", v, yield) }
}

func leaves(at string, v resource.PropertyValue, yield func(string, resource.PropertyValue) bool) bool {
	if plain := Plain(v); !plain.IsObject() && !plain.IsArray() {
		return yield(at, v)
	}
	return !slices.ContainsFunc(KeysAndIndexes(v), func(step any) bool { return !leaves(fmt.Sprint(at, ".", step), childKeepingSecrecy(v, step), yield) })
}

func childKeepingSecrecy(v resource.PropertyValue, step any) resource.PropertyValue {
	child := Child(v, step)
	if v.IsSecret() && !child.IsSecret() && !child.IsNull() {
		return resource.MakeSecret(child)
	}
	return child
}

func elements(v resource.PropertyValue) []resource.PropertyValue {
	if v.IsArray() {
		return v.ArrayValue()
	}
	return nil
}

func members(v resource.PropertyValue) resource.PropertyMap {
	if v.IsObject() {
		return v.ObjectValue()
	}
	return nil
}

// Wildcard is how Pulumi's parser returns both [*] and .*
const Wildcard = "*"

func ParsePath(text string) (resource.PropertyPath, error) {
	text = strings.TrimSpace(text)
	path, err := resource.ParsePropertyPathStrict(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a property path: %w", text, err)
	}
	if len(path) == 0 {
		return nil, fmt.Errorf("%q is not a property path: it is empty", text)
	}
	if _, named := path[0].(string); !named {
		return nil, fmt.Errorf("%q is not a property path: it must start with a name", text)
	}
	return path, nil
}

func PathString(path resource.PropertyPath) string {
	return strings.ReplaceAll(path.String(), `["*"]`, `[*]`)
}

// Covers reports whether path is what pattern names, or lies below it. No pattern covers every path.
func Covers(pattern, path resource.PropertyPath) bool {
	return len(pattern) <= len(path) && Touches(pattern, path)
}

func Touches(pattern, path resource.PropertyPath) bool {
	for i := range min(len(pattern), len(path)) {
		if pattern[i] != Wildcard && pattern[i] != path[i] {
			return false
		}
	}
	return true
}

// ProviderPath reads a key of a provider's diff. Those are not always paths that Pulumi can parse: the
// Kubernetes provider may start one with a dot, and a map's key may be any text.
func ProviderPath(key string) resource.PropertyPath {
	key = strings.TrimPrefix(key, ".")
	if path, err := resource.ParsePropertyPath(key); err == nil && len(path) > 0 {
		return path
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(key, "[", "."), ".")
	return resource.PropertyPath{name}
}

func Indexed(path resource.PropertyPath) bool { return len(Unindexed(path)) < len(path) }

func IsElement(path resource.PropertyPath) bool {
	_, indexed := path[len(path)-1].(int)
	return indexed
}

const (
	// DefaultsKey lists, in each object of the inputs, the keys that Check filled in.
	DefaultsKey = "__defaults"
	// MetaKey is private to the provider. A diff blames it for a replacement that no property explains.
	MetaKey = "__meta"
	// DeltaKey notes how to turn the other outputs back into Terraform's state.
	DeltaKey = "__pulumi_raw_state_delta"
)

// InputsKey is where a native provider may keep its own copy of the inputs among the outputs.
const InputsKey = "__inputs"

func IsProvidersOwnKey(key string) bool { return strings.HasPrefix(key, "__") }

func WithoutInternal(m resource.PropertyMap) resource.PropertyMap {
	m = m.Copy()
	maps.DeleteFunc(m, func(key resource.PropertyKey, _ resource.PropertyValue) bool { return IsProvidersOwnKey(string(key)) })
	return m
}

func IsProviderDefault(inputs resource.PropertyMap, path resource.PropertyPath) bool {
	key, ok := path[len(path)-1].(string)
	list := Plain(Get(inputs, Appended(path[:len(path)-1], DefaultsKey)))
	return ok && slices.ContainsFunc(elements(list), isName(key))
}

// Restore returns inputs with the value that was had at path. The bridge reuses an old default only
// while it is listed as one, so that mark is restored too.
func Restore(inputs, was resource.PropertyMap, path resource.PropertyPath) resource.PropertyMap {
	inputs = Set(inputs, path, Get(was, path))
	defaulted := IsProviderDefault(was, path)
	if defaulted == IsProviderDefault(inputs, path) {
		return inputs
	}
	key, _ := path[len(path)-1].(string)
	at := Appended(path[:len(path)-1], DefaultsKey)
	list := slices.Clone(elements(Plain(Get(inputs, at))))
	if defaulted {
		list = append(list, resource.NewProperty(key))
	} else {
		list = slices.DeleteFunc(list, isName(key))
	}
	slices.SortFunc(list, func(a, b resource.PropertyValue) int { return cmp.Compare(a.String(), b.String()) })
	return Set(inputs, at, resource.NewProperty(list))
}

func isName(name string) func(resource.PropertyValue) bool {
	return func(v resource.PropertyValue) bool { return v.IsString() && v.StringValue() == name }
}
