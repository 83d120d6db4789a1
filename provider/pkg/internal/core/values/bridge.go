package values

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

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

// Internal reports whether a top-level key is a provider's note to itself, and no property.
func Internal(key string) bool { return strings.HasPrefix(key, "__") }

// Defaulted reports whether the provider chose the input at path, and not the program.
func Defaulted(inputs resource.PropertyMap, path resource.PropertyPath) bool {
	key, ok := path[len(path)-1].(string)
	list := Plain(Get(inputs, Below(path[:len(path)-1], DefaultsKey)))
	return ok && slices.ContainsFunc(elements(list), isName(key))
}

// Restore returns inputs with the value that was had at path. The bridge reuses an old default only
// while it is listed as one, so that mark is restored too.
func Restore(inputs, was resource.PropertyMap, path resource.PropertyPath) resource.PropertyMap {
	inputs = Set(inputs, path, Get(was, path))
	defaulted := Defaulted(was, path)
	if defaulted == Defaulted(inputs, path) {
		return inputs
	}
	key, _ := path[len(path)-1].(string)
	at := Below(path[:len(path)-1], DefaultsKey)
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
