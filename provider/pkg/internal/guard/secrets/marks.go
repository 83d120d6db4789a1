package secrets

import (
	"context"
	"encoding/base64"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const secretValueField = "value"

func signature(v *structpb.Value) string {
	return v.GetStructValue().GetFields()[resource.SigKey].GetStringValue()
}

func isSecret(v *structpb.Value) bool { return signature(v) == resource.SecretSig }

func asPlainMap(v *structpb.Value) *structpb.Struct {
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
		v.Kind = v.GetStructValue().GetFields()[secretValueField].GetKind()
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
			resource.SigKey:  structpb.NewStringValue(resource.SecretSig),
			secretValueField: {Kind: v.Kind},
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
		case asPlainMap(v) != nil && asPlainMap(was) != nil:
			markLike(asPlainMap(v), asPlainMap(was))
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
	for key, field := range asPlainMap(v).GetFields() {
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

func (o *oldSecrets) partsWithSecrets(v *structpb.Value) iter.Seq2[*oldSecrets, *structpb.Value] {
	return func(yield func(*oldSecrets, *structpb.Value) bool) {
		for _, element := range v.GetListValue().GetValues() {
			if !yield(o, element) {
				return
			}
		}
		for key, field := range asPlainMap(v).GetFields() {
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
	for below, part := range o.partsWithSecrets(given) {
		below.release(part)
	}
}

// shownBy reports whether v shows an old secret in plain text. Null and an empty list or map show nothing.
func (o *oldSecrets) shownBy(v *structpb.Value) bool {
	for below, part := range o.partsWithSecrets(v) {
		if below.shownBy(part) {
			return true
		}
	}
	_, null := v.GetKind().(*structpb.Value_NullValue)
	return !null && v.GetListValue() == nil && asPlainMap(v) == nil && o.has(v)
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
	for below, part := range o.partsWithSecrets(v) {
		below.mark(part)
	}
}

func fingerprint(v *structpb.Value) string {
	// Only invalid UTF-8 fails, and gRPC would not carry that either.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(v)
	return string(encoded)
}

type searchKey struct{}

// SearchOutputs is for an Update in which the guard has a part. Its outputs come from a read that nobody asked for, or
// from an object that would otherwise be gone, so [Keep] searches them for copies of the resource's secrets.
func SearchOutputs(ctx context.Context) {
	if wanted, ok := ctx.Value(searchKey{}).(*atomic.Bool); ok {
		wanted.Store(true)
	}
}

// markCopies marks, in place, each text of the outputs that gives away a secret of theirs or of the known properties.
// A text that those already show in plain is left alone: to mark it would hide nothing.
func markCopies(outputs *structpb.Struct, known ...*structpb.Struct) {
	secret, public := map[string]bool{}, map[string]bool{}
	all := append(slices.Clip(known), outputs)
	for _, bag := range all {
		eachText(structpb.NewStructValue(bag), false, func(v *structpb.Value, marked bool) {
			if marked {
				secret[v.GetStringValue()] = true
			} else if bag != outputs {
				public[v.GetStringValue()] = true
			}
		})
	}
	var copies []string
	for text := range secret {
		copies = append(copies, values.Spellings(text)...)
		// A Kubernetes Secret's data is in base64 already.
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			copies = append(copies, values.Spellings(string(decoded))...)
		}
	}
	copies = slice.Map(copies, strings.ToLower)
	eachText(structpb.NewStructValue(outputs), false, func(v *structpb.Value, marked bool) {
		text := v.GetStringValue()
		if marked || public[text] {
			return
		}
		lower := strings.ToLower(text)
		if slices.ContainsFunc(copies, func(c string) bool { return strings.Contains(lower, c) }) || repeatsSecretPath(text, all) {
			mark(v)
		}
	})
}

// repeatsSecretPath reports whether the text is a JSON copy of the resource, with a value where that has a secret. The
// value may be one that Pulumi has never seen, as in kubectl's last-applied-configuration:
// https://kubernetes.io/docs/tasks/manage-kubernetes-objects/declarative-config/
func repeatsSecretPath(text string, bags []*structpb.Struct) bool {
	var document structpb.Struct
	if !strings.HasPrefix(strings.TrimSpace(text), "{") || document.UnmarshalJSON([]byte(text)) != nil {
		return false
	}
	for _, bag := range bags {
		markLike(&document, bag)
	}
	// Kubernetes takes a Secret's values under either name.
	return hasSecrets(&document) || document.GetFields()["kind"].GetStringValue() == "Secret"
}

func eachText(v *structpb.Value, marked bool, visit func(v *structpb.Value, marked bool)) {
	if _, text := v.GetKind().(*structpb.Value_StringValue); text {
		visit(v, marked)
		return
	}
	if isSecret(v) {
		eachText(v.GetStructValue().GetFields()[secretValueField], true, visit)
		return
	}
	for _, element := range v.GetListValue().GetValues() {
		eachText(element, marked, visit)
	}
	for key, field := range asPlainMap(v).GetFields() {
		if key != values.DefaultsKey && key != values.DeltaKey {
			eachText(field, marked, visit)
		}
	}
}
