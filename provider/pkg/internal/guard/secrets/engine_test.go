package secrets

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"
)

// drawValue draws from few keys and values, so that requests and answers often meet.
func drawValue(t *rapid.T, depth int, unknowns bool) resource.PropertyValue {
	switch kind := rapid.IntRange(0, 9).Draw(t, "kind"); {
	case kind < 3 && depth > 0:
		return resource.MakeSecret(drawValue(t, depth-1, unknowns))
	case kind < 5 && depth > 0:
		return resource.NewProperty(drawMap(t, depth-1, unknowns))
	case kind < 6 && depth > 0:
		list := make([]resource.PropertyValue, rapid.IntRange(0, 2).Draw(t, "length"))
		for i := range list {
			list[i] = drawValue(t, depth-1, unknowns)
		}
		return resource.NewProperty(list)
	case kind == 6 && unknowns:
		return resource.MakeComputed(resource.NewProperty(""))
	}
	return resource.NewPropertyValue(rapid.SampledFrom([]any{"x", "y", 1, true, nil, &asset.Asset{Sig: asset.AssetSig, Hash: "1"}}).Draw(t, "value"))
}

func drawMap(t *rapid.T, depth int, unknowns bool) resource.PropertyMap {
	m := resource.PropertyMap{}
	for _, key := range []resource.PropertyKey{"a", "b", "c"} {
		if rapid.IntRange(0, 3).Draw(t, "absent") < 3 {
			m[key] = drawValue(t, depth, unknowns)
		}
	}
	return m
}

func withoutMarks(v resource.PropertyValue) resource.PropertyValue {
	switch {
	case v.IsSecret():
		return withoutMarks(v.SecretValue().Element)
	case v.IsArray():
		list := []resource.PropertyValue{}
		for _, element := range v.ArrayValue() {
			list = append(list, withoutMarks(element))
		}
		return resource.NewProperty(list)
	case v.IsObject():
		m := resource.PropertyMap{}
		for key, field := range v.ObjectValue() {
			m[key] = withoutMarks(field)
		}
		return resource.NewProperty(m)
	}
	return v
}

// A markedLeaf is a value with nothing in it, named by its property without list indexes and by itself.
type markedLeaf struct {
	name          string
	secret, blank bool
}

func markedLeaves(all ...resource.PropertyMap) (found []markedLeaf) {
	var walk func(v resource.PropertyValue, path string, secret bool)
	walk = func(v resource.PropertyValue, path string, secret bool) {
		switch {
		case v.IsSecret():
			walk(v.SecretValue().Element, path, true)
		case v.IsArray() && len(v.ArrayValue()) > 0:
			for _, element := range v.ArrayValue() {
				walk(element, path, secret)
			}
		case v.IsObject() && len(v.ObjectValue()) > 0:
			for _, key := range v.ObjectValue().StableKeys() {
				walk(v.ObjectValue()[key], path+"."+string(key), secret)
			}
		default:
			found = append(found, markedLeaf{fmt.Sprint(path, "=", v), secret, v.IsNull() || v.IsArray() || v.IsObject()})
		}
	}
	for _, m := range all {
		walk(resource.NewProperty(m), "", false)
	}
	return found
}

// The engine's own client talks to one provider directly, and to another through the preserver.
func TestSecretsAreMarkedAsTheEngineWould(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, flag.Set(name, value))
			t.Cleanup(func() { require.NoError(t, flag.Set(name, f.DefValue)) })
		}
	}
	for _, accepts := range []bool{false, true} {
		t.Run(fmt.Sprint("the provider accepts secrets: ", accepts), func(t *testing.T) {
			var alone, kept cannedProvider
			alone.configured.AcceptSecrets, kept.configured.AcceptSecrets = accepts, accepts
			direct, through := engineFor(t, &alone), engineFor(t, AcceptingSecrets(&kept))
			saved := 0
			rapid.Check(t, func(t *rapid.T) {
				x := exchange{drawMap(t, 3, false), drawMap(t, 3, false), drawMap(t, 3, true), rapid.Bool().Draw(t, "preview")}
				// Like the guard, the provider answers with a mix of what it was sent and values of its own.
				answer := drawMap(t, 3, x.preview)
				for _, key := range answer.StableKeys() {
					if v, ok := rapid.SampledFrom(received{x.oldOutputs, x.oldInputs, x.news, nil}).Draw(t, "source")[key]; ok {
						answer[key] = withoutMarks(v)
					}
				}
				alone.answer, alone.fails = onTheWire(t, answer), rapid.SampledFrom([]failure{succeeds, failsPartly, failsWholly}).Draw(t, "failure")
				kept.answer, kept.fails = onTheWire(t, answer), alone.fails

				for _, call := range slices.Sorted(maps.Keys(engineCalls)) {
					want, wantErr := engineCalls[call](t.Context(), direct, x)
					got, err := engineCalls[call](t.Context(), through, x)
					require.True(t, proto.Equal(alone.got, kept.got), "%s:\n%v\n%v", call, alone.got, kept.got)
					require.Equal(t, describeFailure(wantErr), describeFailure(err), call)
					require.True(t, proto.Equal(alone.answer, kept.answer), "%s changed the provider's own values", call)

					given, olds := x.news, map[string]received{"Check": {x.oldInputs}, "Update": {x.oldInputs, x.oldOutputs}, "Read": {x.oldOutputs}}[call]
					if call == "Read" {
						given = x.oldInputs
					}
					if accepts && call == "Read" {
						require.Equal(t, want[0], got[0], "its inputs are the provider's to mark")
						want, got = want[1:], got[1:]
					}
					if olds != nil && (!accepts || call != "Check") && differsByOldSecrets(t, want[0], got[0], given, olds) {
						saved++
						want, got = want[1:], got[1:]
					}
					require.Equal(t, want, got, call)
				}
			})
			require.Positive(t, saved, "the draws must reach the rule for old secrets")
		})
	}
}

// differsByOldSecrets requires that got is want with the old secrets marked, and reports whether there were any.
func differsByOldSecrets(t *rapid.T, want, got, given resource.PropertyMap, olds received) (differs bool) {
	require.Equal(t, withoutMarks(resource.NewProperty(want)), withoutMarks(resource.NewProperty(got)))
	wasSecret, isGiven := map[string]bool{}, map[string]bool{}
	for _, leaf := range markedLeaves(olds...) {
		wasSecret[leaf.name] = wasSecret[leaf.name] || leaf.secret
	}
	for _, leaf := range markedLeaves(given) {
		isGiven[leaf.name] = isGiven[leaf.name] || !leaf.secret
	}
	after := markedLeaves(got)
	for i, leaf := range markedLeaves(want) {
		old := wasSecret[leaf.name] && !isGiven[leaf.name] && !leaf.blank
		differs = differs || old && !leaf.secret
		if leaf.secret || old {
			require.True(t, after[i].secret, "%s is plain", leaf.name)
		} else if !wasSecret[leaf.name] {
			require.False(t, after[i].secret, "%s was never secret", leaf.name)
		}
	}
	return differs
}

// describeFailure leaves out the key by which the engine names an unknown value that it rejects. Inside a mark, that is "value".
func describeFailure(err error) string {
	text, _, _ := strings.Cut(fmt.Sprintf("%T %[1]v", err), ` for "`)
	return text
}
