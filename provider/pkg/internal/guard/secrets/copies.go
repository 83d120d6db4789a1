package secrets

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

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
	for i, c := range copies {
		copies[i] = strings.ToLower(c)
	}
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
		eachText(v.GetStructValue().GetFields()[secretField], true, visit)
		return
	}
	for _, element := range v.GetListValue().GetValues() {
		eachText(element, marked, visit)
	}
	for key, field := range asMap(v).GetFields() {
		if key != values.DefaultsKey && key != values.DeltaKey {
			eachText(field, marked, visit)
		}
	}
}
