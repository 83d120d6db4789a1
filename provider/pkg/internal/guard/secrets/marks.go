package secrets

import (
	"iter"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// On the wire, a secret is a struct of a signature and this field.
const secretField = "value"

func signature(v *structpb.Value) string {
	return v.GetStructValue().GetFields()[resource.SigKey].GetStringValue()
}

func isSecret(v *structpb.Value) bool { return signature(v) == resource.SecretSig }

// asMap returns v as a map of properties, or nil if it is anything else, such as a secret or an asset.
func asMap(v *structpb.Value) *structpb.Struct {
	if signature(v) != "" {
		return nil
	}
	return v.GetStructValue()
}

func hasSecrets(s *structpb.Struct) bool {
	for _, v := range s.GetFields() {
		if holdsSecret(v) {
			return true
		}
	}
	return false
}

func holdsSecret(v *structpb.Value) bool {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StructValue:
		return isSecret(v) || hasSecrets(kind.StructValue)
	case *structpb.Value_ListValue:
		return slices.ContainsFunc(kind.ListValue.GetValues(), holdsSecret)
	}
	return false
}

// unmark takes every mark off v, in place. It returns false if no value is left: where the engine
// leaves unknown values out, it still sends the mark of a secret one.
func unmark(v *structpb.Value) bool {
	for isSecret(v) {
		v.Kind = v.GetStructValue().GetFields()[secretField].GetKind()
	}
	if list := v.GetListValue(); list != nil {
		list.Values = slices.DeleteFunc(list.Values, func(element *structpb.Value) bool { return !unmark(element) })
	}
	unmarkFields(v.GetStructValue())
	return v.GetKind() != nil
}

func unmarkFields(s *structpb.Struct) {
	for key, v := range s.GetFields() {
		if !unmark(v) {
			delete(s.Fields, key)
		}
	}
}

func mark(v *structpb.Value) {
	if !isSecret(v) {
		v.Kind = &structpb.Value_StructValue{StructValue: &structpb.Struct{Fields: map[string]*structpb.Value{
			resource.SigKey: structpb.NewStringValue(resource.SecretSig),
			secretField:     {Kind: v.Kind},
		}}}
	}
}

// markLike marks each property of an answer that held a secret in the request. This is the engine's
// rule: it looks into maps, and marks a list whole, since the provider may have reordered it.
func markLike(answer, asked *structpb.Struct) {
	for key, was := range asked.GetFields() {
		v, answered := answer.GetFields()[key]
		switch {
		case !answered:
		case asMap(v) != nil && asMap(was) != nil:
			markLike(asMap(v), asMap(was))
		case holdsSecret(was):
			mark(v)
		}
	}
}

// markOld marks, in place, each value of an answer that the same property had as a secret in one of
// olds, unless the program gives it there now. given has no marks.
func markOld(answer, given *structpb.Struct, olds ...*structpb.Struct) {
	var root oldSecrets
	for _, old := range olds {
		root.add(structpb.NewStructValue(old), false)
	}
	root.release(structpb.NewStructValue(given))
	root.mark(structpb.NewStructValue(answer))
}

// oldSecrets holds the secret values of one property, and of those below it. A list's elements count as
// the list's own property, since they change places. Other properties do not count: a secret 80 or
// true would make every other one secret.
type oldSecrets struct {
	values map[string]bool
	below  map[string]*oldSecrets
}

func (o *oldSecrets) add(v *structpb.Value, secret bool) {
	if isSecret(v) {
		v = proto.CloneOf(v)
		secret = unmark(v)
	}
	if o.values == nil {
		o.values, o.below = map[string]bool{}, map[string]*oldSecrets{}
	}
	if secret {
		o.values[fingerprint(v)] = true
	}
	for _, element := range v.GetListValue().GetValues() {
		o.add(element, secret)
	}
	for key, field := range asMap(v).GetFields() {
		public := !secret && !holdsSecret(field)
		if key == values.DefaultsKey || public {
			continue
		}
		if o.below[key] == nil {
			o.below[key] = &oldSecrets{}
		}
		o.below[key].add(field, secret)
	}
}

// parts yields each element or field of v that may hold an old secret, with the old secrets of its property.
func (o *oldSecrets) parts(v *structpb.Value) iter.Seq2[*oldSecrets, *structpb.Value] {
	return func(yield func(*oldSecrets, *structpb.Value) bool) {
		for _, element := range v.GetListValue().GetValues() {
			if !yield(o, element) {
				return
			}
		}
		for key, field := range asMap(v).GetFields() {
			if below := o.below[key]; below != nil && !yield(below, field) {
				return
			}
		}
	}
}

func (o *oldSecrets) release(given *structpb.Value) {
	if len(o.values) > 0 {
		delete(o.values, fingerprint(given))
	}
	for below, part := range o.parts(given) {
		below.release(part)
	}
}

// shownBy reports whether v shows an old secret in plain text. Null and an empty list or map show nothing.
func (o *oldSecrets) shownBy(v *structpb.Value) bool {
	for below, part := range o.parts(v) {
		if below.shownBy(part) {
			return true
		}
	}
	_, null := v.GetKind().(*structpb.Value_NullValue)
	return !null && v.GetListValue() == nil && asMap(v) == nil && o.has(v)
}

func (o *oldSecrets) has(v *structpb.Value) bool {
	return len(o.values) > 0 && o.values[fingerprint(v)]
}

func (o *oldSecrets) mark(v *structpb.Value) {
	// A map or list that comes back as it was stays secret as a whole, which hides its keys too.
	if o.has(v) && o.shownBy(v) {
		mark(v)
		return
	}
	for below, part := range o.parts(v) {
		below.mark(part)
	}
}

func fingerprint(v *structpb.Value) string {
	// Only invalid UTF-8 fails, and gRPC would not carry that either.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(v)
	return string(encoded)
}
