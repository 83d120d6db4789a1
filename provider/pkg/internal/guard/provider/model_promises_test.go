package provider_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A run is one guarded preview and up, beside what the stock provider planned from the same state.
type run struct {
	settings
	before             Stack
	truthBefore        cloudObject
	stock, preview, up Result
	previewSaid        []string
	// promised is set if a preview in which a value was still unknown passed, and showed no replacement.
	promised bool
}

var recordPath = resource.PropertyPath{values.DeltaKey, "holdfast"}

func (h *history) checkPromises(r run) {
	h.namesNoValue(r.preview.Err, r.up.Err)
	if r.broken {
		require.Equal(h.t, Stopped, r.up.Op, "a bad setting or a broken rule stops the run")
		require.Zero(h.t, h.cloud.calls)
		return
	}
	if r.before.ID == "" {
		require.Equal(h.t, 1, h.cloud.calls, "no cloud call is added to a Create")
		return
	}
	h.keepsSecrets(r)
	if h.installed {
		return
	}
	for _, at := range slices.Concat(h.shape.slots(h.program), h.shape.slots(r.truthBefore.content)) {
		h.vouched[at] = h.vouched[at] || h.guardMessagesByURN(at, rules.Adopted)
	}
	h.dropsOnlyForAReason(r)
	h.hidesNoDifference(r)
	h.neverReplacesWhenToldNotTo(r)
	h.doesNoHarmInPlace()
	h.sendsNothingAdopted(r)
	h.leavesWhatItPassesOver(r)
	h.claimsNothingUnconfirmed(r)
	h.passesTheRestUnchanged(r)
	h.dropsWhatIsNoChange(r)

	require.False(h.t, r.promised && r.up.Op == Replace, "the update destroys what its preview did not show")
	require.Equal(h.t, r.preview.Op, r.up.Op, "preview and up agree")
	// Only the update can see how the cloud spells what a recipe has written.
	respelled := func(said string) bool {
		property, same := strings.CutPrefix(said, "same ")
		return same && !slices.Contains(r.previewSaid, said) && slices.Contains(r.previewSaid, "update "+property)
	}
	require.Equal(h.t, r.previewSaid, slices.DeleteFunc(h.outcomes(), respelled), "preview and up give the same reasons")
	require.Equal(h.t, r.up.Op == Replace, h.saidAny(rules.Replace), "a replacement, and nothing else, is announced as one")
	if r.preview.Op == Update {
		require.NoError(h.t, r.preview.Err, "what Diff lets through, Update previews")
	}
	if h.cloud.failedReads > 0 {
		require.Error(h.t, r.up.Err, "a failed look at the cloud stops the run")
		require.Equal(h.t, r.before.ID, h.ID, "a failed look at the cloud never ends in a replacement")
	}
}

func (h *history) saidAny(among ...rules.Outcome) bool {
	return slices.ContainsFunc(h.said, func(d explain.Decision) bool { return slices.Contains(among, d.Outcome) })
}

// guardMessagesByURN reports whether a decision names the slot, a part of its value, or something that holds it.
// With no key, any part of the group will do.
func (h *history) guardMessagesByURN(at slot, among ...rules.Outcome) bool {
	g := h.shape.Groups[at.group]
	want := g.path()
	if at.key != "" {
		f, index := h.shape.field(at), slices.Index(h.program.keys[at.group], at.key)
		want = append(want, map[string][]any{
			"map": {at.key}, "block": {f.plural(f.Name)}, "list": {index, f.plural(f.Name)}, "set": {index, f.plural(f.Name)},
		}[g.Kind]...)
	}
	return slices.ContainsFunc(h.said, func(d explain.Decision) bool {
		path, err := resource.ParsePropertyPath(d.Property)
		require.NoError(h.t, err)
		// A set's elements have no identity: two that swapped a field may as well have swapped their keys.
		swapped := g.Kind == "set" && path[len(path)-1] == "key" && values.Overlap(path[:len(path)-1], want)
		return slices.Contains(among, d.Outcome) && (values.Overlap(path, want) || swapped)
	})
}

func (h *history) dropsOnlyForAReason(r run) {
	if r.stock.Op == Replace && r.up.Op != Stopped {
		require.NotEmpty(h.t, h.said, "a replacement is dropped, or stands, for a stated reason")
	}
	if r.truthBefore.gone {
		require.False(h.t, h.saidAny(rules.Stale, rules.Address), "what is gone has no values and no address")
	}
}

// dropsWhatIsNoChange is the product's purpose: a guard that always replaced would keep every promise.
func (h *history) dropsWhatIsNoChange(r run) {
	// An adopted value that the cloud contradicts stays unproven.
	h.pristine = h.pristine && !h.saidAny(rules.Adopted)
	if !h.pristine || h.cloud.failedReads > 0 || r.hasRule("replace") || r.hasRule("deny") {
		return
	}
	if r.up.Op == Stopped && strings.Contains(r.up.Err.Error(), "Adopt in a run of its own") {
		return
	}
	// The SDK hides that the cloud respells a set's items, so the guard's look uncovers it, and undoing it may wipe data.
	if r.up.Op == Stopped && slices.ContainsFunc(h.shape.Groups, func(g group) bool {
		f := g.Fields[0]
		return f.Declared == "destructive" && f.Type == "set" && f.Stores == "respells"
	}) {
		require.ErrorContains(h.t, r.up.Err, "wipes the resource's data")
		return
	}
	require.Contains(h.t, []Op{Same, Update}, r.up.Op, "nothing calls for a replacement")
	require.False(h.t, h.saidAny(rules.Update), "nothing calls for an update in place")
	for i, g := range h.shape.Groups {
		// The SDK hides what the cloud made of a set until the first Read, so that cannot be settled.
		if g.Kind != "set" && !slices.ContainsFunc(g.Fields, func(f field) bool { return f.Type == "set" }) {
			require.False(h.t, h.guardMessagesByURN(slot{group: i}, rules.Unproven), "the record answers for what the guard created")
		}
	}
}

func (h *history) neverReplacesWhenToldNotTo(r run) {
	if r.forbids {
		require.Equal(h.t, r.before.ID, h.ID, "replaced under %v", r.vars)
	}
	if r.up.Op == Stopped {
		require.Equal(h.t, r.truthBefore, *h.truth(), "a refusal comes before the resource is touched")
	}
}

func (h *history) doesNoHarmInPlace() {
	require.False(h.t, h.cloud.misdirected, "an update went to another object")
	if h.cloud.wiped {
		require.True(h.t, h.saidAny(rules.Destructive), "data was wiped with no warning")
		require.False(h.t, h.saidAny(rules.Update), "a wipe rode along with an update in place")
	}
}

func (h *history) sendsNothingAdopted(r run) {
	for _, at := range h.shape.slots(r.truthBefore.content) {
		if h.guardMessagesByURN(at, rules.Adopted) {
			require.Equal(h.t, r.truthBefore.values[at], h.truth().values[at], "the adopted %v was sent", at)
		}
	}
}

func (h *history) claimsNothingUnconfirmed(r run) {
	if r.up.Op != Update || r.stock.Op != Replace {
		return
	}
	before, after := h.shape.inState(r.before.Outputs), h.shape.inState(h.Outputs)
	refused := r.up.Err != nil && strings.Contains(r.up.Err.Error(), "the cloud refuses")
	for _, at := range h.shape.slots(after) {
		f := h.shape.field(at)
		switch {
		case after.values[at] == before.values[at] || h.guardMessagesByURN(at, rules.Adopted):
		case !h.program.has(at) && h.guardMessagesByURN(slot{group: at.group}, rules.Adopted):
		case !f.forces() && !refused:
			// A plain update that succeeds is the provider's own word.
		case h.shape.Groups[at.group].Kind == "set" && !r.truthBefore.has(at):
			// So is a set's new element, which the SDK returns as it was planned.
		case !f.Reports && after.values[at] == "":
			// A Read that finds a new element claims nothing for what it cannot see.
		default:
			require.Equal(h.t, h.truth().values[at], after.values[at], "the state claims a change of %v that the cloud did not make", at)
		}
	}
}

func (h *history) passesTheRestUnchanged(r run) {
	if r.stock.Op == Replace || r.vars["rules"] != "" {
		return
	}
	require.True(h.t, proto.Equal(r.stock.Diff, r.up.Diff), "the answer changed from %v to %v", r.stock.Diff, r.up.Diff)
	for _, d := range h.said {
		require.Equal(h.t, rules.Destructive, d.Outcome)
	}
	calls := map[Op]int{Same: 0, Update: 1}[r.up.Op]
	if r.up.Err != nil && h.saidAny(rules.Destructive) {
		calls++ // to see what the failed wipe left
	}
	require.LessOrEqual(h.t, h.cloud.calls, calls, "no cloud call is added")
}

func (h *history) namesNoValue(errs ...error) {
	text := fmt.Sprint(h.said, h.printed, errs, values.Get(h.Outputs, recordPath))
	require.False(h.t, showsValue(text), text)
}

// keepsSecrets looks for a value that an update left in plain text, although the program gives it as a
// secret, or the state had it as one and the program does not give it.
func (h *history) keepsSecrets(r run) {
	if r.up.Op != Update {
		return
	}
	was, wasPlain, plain := h.shape.inState(r.before.Outputs), h.shape.inPlainText(r.before.Outputs), h.shape.inPlainText(h.Outputs)
	h.marksCopies(r)
	for _, at := range h.shape.slots(was) {
		hidden := was.values[at] != "" && wasPlain.values[at] == "" && !h.shape.field(at).Sensitive
		h.seen["secret held back"] += count(hidden && h.shape.inState(h.Outputs).values[at] == was.values[at] && h.saidAny(rules.Keep))
	}
	for _, at := range h.shape.slots(plain) {
		v, f := plain.values[at], h.shape.field(at)
		if v == "" || v == wasPlain.values[at] {
			continue
		}
		require.False(h.t, f.Sensitive, "%v is sensitive, and in plain text", at)
		secret := h.program.secret[at.group] && h.program.has(at) && h.program.values[at] != ""
		require.False(h.t, secret && !h.saidAny(rules.Keep), "%v is secret, and in plain text", at)
		first, _, _ := strings.Cut(v, ",")
		given := slices.ContainsFunc(h.shape.slots(h.program), func(other slot) bool {
			return other.group == at.group && other.field == at.field && strings.Contains(f.asked(h.program.values[other]), first)
		})
		given = given || h.shape.inPlainText(r.before.Inputs).values[at] == v
		require.False(h.t, v == was.values[at] && !given, "%v was secret, and is in plain text", at)
	}
}

// marksCopies looks for a secret in what the guard has read on its own account.
func (h *history) marksCopies(r run) {
	copied := h.Outputs["copy"]
	if !values.Plain(copied).IsString() || r.before.Outputs["copy"].DeepEquals(copied) {
		return
	}
	text, err := base64.StdEncoding.DecodeString(values.Plain(copied).StringValue())
	require.NoError(h.t, err)
	for _, m := range []resource.PropertyMap{r.before.Inputs, r.before.Outputs, h.Inputs} {
		all, plain := h.shape.inState(m), h.shape.inPlainText(m)
		for at, v := range all.values {
			if h.shape.field(at).Type == "string" && v != "" && plain.values[at] == "" && strings.Contains(string(text), v) {
				require.True(h.t, copied.IsSecret(), "a copy of %v is in plain text", at)
				h.seen["secret copied"]++
			}
		}
	}
}

func (h *history) stockCanRead() Result {
	result, _ := h.Plan(context.Background(), h.stock, h.shape.inputs(h.program))
	require.NoError(h.t, result.Err, "the stock provider reads what the guard wrote")
	return result
}

func (h *history) refreshesAsStockDoes() {
	ctx, stock := context.Background(), h.Stack
	_, err := stock.Refresh(ctx, h.stock)
	require.NoError(h.t, err, "the stock provider reads what the guard wrote")
	h.cloud.tally = tally{}
	_, err = h.Refresh(ctx, h.guarded(env{denyVariable: "true"}))
	require.NoError(h.t, err)
	require.Empty(h.t, h.said, "a refresh decides nothing")
	require.Equal(h.t, 1, h.cloud.calls, "no cloud call is added to a refresh")
	if h.ID != "" {
		require.Equal(h.t, stock.Outputs, values.Set(h.Outputs, recordPath, resource.NewNullProperty()), "a refresh adds only the record")
	}
	h.namesNoValue()
}

// unknownIsNeverEqual previews the program with one value that another resource has yet to supply. It
// reports whether that preview showed the resource to be safe.
func (h *history) unknownIsNeverEqual(s settings) (safe bool) {
	program := h.program.clone()
	if !program.has(h.touched) || oneIn(h.t, 3, "another") {
		if _, ok := h.touch(program); !ok {
			return false
		}
	}
	f := h.shape.field(h.touched)
	program.values[h.touched] = unknownValue
	ctx, inputs := context.Background(), h.shape.inputs(program)
	stock, _ := h.Plan(ctx, h.stock, inputs)
	result := h.Preview(ctx, h.guarded(s.vars), inputs)
	h.t.Logf("unknown %v under %v: stock %s %v, guard %s %v: %v", h.touched, s.vars, stock.Op, stock.Diff.GetDetailedDiff(), result.Op, h.outcomes(), result.Err)
	h.namesNoValue(result.Err)
	require.False(h.t, s.forbids && result.Op == Replace, "replaced under %v", s.vars)
	// Where the SDK misses the unknown, the guard is not told of it.
	safe = result.Err == nil && result.Op != Replace && stock.Op == Replace &&
		h.shape.inState(h.Outputs).values[h.touched] != "" && f.Mode != "computed"
	if h.saidAny(rules.Keep) {
		return safe
	}
	// What is said of an element's key, which guardMessagesByURN takes for any of its fields, does not excuse one that has its verdict.
	judged := h.shape.Groups[h.touched.group].Kind == "set" && h.guardMessagesByURN(h.touched, rules.Update)
	require.False(h.t, !judged && h.guardMessagesByURN(h.touched, rules.Unchanged, rules.Same, rules.Stale, rules.Adopted, rules.Unproven), "an unknown was excused")
	// The SDK itself misses an unknown that takes the place of an empty value in a block, or of a computed one.
	if stock.Op != Same && h.shape.inState(h.Outputs).values[h.touched] != "" && f.Mode != "computed" {
		require.NotEqual(h.t, Same, result.Op, "an unknown passed as no change")
	}
	return safe
}
