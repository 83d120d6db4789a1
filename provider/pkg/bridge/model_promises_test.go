package bridge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/enginetest"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

// A run is one guarded preview and up, beside what the stock provider planned from the same state.
type run struct {
	vars               env
	before             enginetest.Stack
	truthBefore        content
	stock, preview, up enginetest.Result
	previewSaid        []string
}

func (h *history) checkPromises(r run) {
	for i := range h.shape {
		h.vouched[i] = h.vouched[i] || h.saidOf(i, policy.Adopted)
	}
	h.dropsOnlyForAReason(r)
	h.hidesNoDifference(r)
	h.neverReplacesWhenToldNotTo(r)
	h.claimsNothingUnconfirmed(r)
	h.passesTheRestUnchanged(r)
	h.namesNoValue(r)

	require.Equal(h.t, r.preview.Op, r.up.Op, "preview and up agree")
	require.Equal(h.t, r.previewSaid, h.outcomes(), "preview and up give the same reasons")
	require.Equal(h.t, r.up.Op == enginetest.Replace, slices.ContainsFunc(h.said, func(d policy.Decision) bool { return d.Outcome == policy.Replace }),
		"a replacement, and nothing else, is announced as one")
	if r.preview.Op == enginetest.Update {
		require.NoError(h.t, r.preview.Err, "what Diff lets through, Update previews")
	}
	if h.cloud.failedReads > 0 {
		require.Error(h.t, r.up.Err, "a failed look at the cloud stops the run")
		require.Equal(h.t, r.before.ID, h.ID, "a failed look at the cloud never ends in a replacement")
	}
	if h.pristine && h.cloud.failedReads == 0 && !strings.Contains(r.vars["rules"], "then: replace") {
		require.Contains(h.t, []enginetest.Op{enginetest.Same, enginetest.Update}, r.up.Op, "nothing calls for a replacement")
		require.False(h.t, slices.ContainsFunc(h.said, func(d policy.Decision) bool {
			// The SDK hides what the cloud made of a set until the first Read, so that cannot be settled.
			inSet := slices.ContainsFunc(h.shape, func(g group) bool { return g.Kind == "set" && strings.HasPrefix(d.Property, g.Name) })
			return d.Outcome == policy.Unproven && !inSet || d.Outcome == policy.Update
		}), "the record answers for what the guard created")
	}
}

func (h *history) saidOf(i int, among ...policy.Outcome) bool {
	return slices.ContainsFunc(h.said, func(d policy.Decision) bool {
		return strings.HasPrefix(d.Property, h.shape[i].Name) && slices.Contains(among, d.Outcome)
	})
}

func (h *history) claimed(s enginetest.Stack) content {
	return h.shape.decode(func(g group) any { return s.Outputs[resource.PropertyKey(g.property())].Mappable() })
}

func (h *history) dropsOnlyForAReason(r run) {
	if r.stock.Op == enginetest.Replace && r.up.Op != enginetest.Stopped {
		require.NotEmpty(h.t, h.said, "a replacement is dropped, or stands, for a stated reason")
	}
}

// hidesNoDifference compares the program with the truth, for the fields that only a replacement changes.
func (h *history) hidesNoDifference(r run) {
	if r.up.Err != nil || r.up.Op == enginetest.Replace {
		return
	}
	known := h.claimed(r.before)
	for _, at := range h.shape.slots(h.program) {
		f, want := h.shape.field(at), h.program.values[at]
		if want == "" && f.Mode == "default" {
			want = defaultValue
		}
		// Nobody can act on drift that no Read has shown, but stale claims to have looked.
		unseen := known.has(at) != r.truthBefore.has(at) || known.values[at] != r.truthBefore.values[at]
		if !f.ForceNew || want == "" && f.Mode == "computed" || h.vouched[at.group] ||
			unseen && (!f.Reports || !h.saidOf(at.group, policy.Stale)) ||
			h.saidOf(at.group, policy.Keep, policy.Unproven, policy.Same) {
			continue
		}
		// The bridge reuses a stored input as the default, whatever the guard does.
		if h.program.values[at] == "" && f.Mode == "default" && h.storedInput(at) != defaultValue {
			continue
		}
		require.True(h.t, h.truth().has(at), "%v is missing in the cloud, and the run did not say so", at)
		require.Contains(h.t, []string{want, f.stored(want)}, h.truth().values[at], "%v differs in the cloud, and the run did not say so", at)
	}
}

func (h *history) storedInput(at slot) string {
	return h.claimed(enginetest.Stack{Outputs: h.Inputs}).values[at]
}

func (h *history) neverReplacesWhenToldNotTo(r run) {
	for _, name := range []string{"PROVIDER_DISABLE_REPLACEMENTS", "PROVIDER_DENY_REPLACEMENTS"} {
		if r.vars[name] != "" && r.vars[name] != "false" {
			require.Equal(h.t, r.before.ID, h.ID, "replaced under %s", name)
		}
	}
	if r.up.Op == enginetest.Stopped {
		require.Equal(h.t, r.truthBefore, h.truth(), "a refusal comes before the resource is touched")
	}
}

func (h *history) claimsNothingUnconfirmed(r run) {
	if r.up.Op != enginetest.Update || r.stock.Op != enginetest.Replace {
		return
	}
	before, after := h.claimed(r.before), h.claimed(h.Stack)
	refused := r.up.Err != nil && strings.Contains(r.up.Err.Error(), "the cloud refuses")
	for _, at := range h.shape.slots(after) {
		// A plain update that succeeds is the provider's own word.
		if f := h.shape.field(at); (f.ForceNew || refused) && !h.saidOf(at.group, policy.Adopted) && after.values[at] != before.values[at] {
			require.Equal(h.t, h.truth().values[at], after.values[at], "the state claims a change of %v that the cloud did not make", at)
		}
	}
}

func (h *history) passesTheRestUnchanged(r run) {
	if r.stock.Op == enginetest.Replace || r.vars["rules"] != "" {
		return
	}
	require.True(h.t, proto.Equal(r.stock.Diff, r.up.Diff), "the answer changed from %v to %v", r.stock.Diff, r.up.Diff)
	require.Empty(h.t, h.said)
	calls := map[enginetest.Op]int{enginetest.Same: 0, enginetest.Update: 1}
	require.Equal(h.t, calls[r.up.Op], h.cloud.calls, "no cloud call is added")
}

func (h *history) namesNoValue(r run) {
	record := values.Get(h.Outputs, resource.PropertyPath{state.DeltaKey, "holdfast"})
	require.NotContains(h.t, strings.ToLower(fmt.Sprint(h.said, r.preview.Err, r.up.Err, record)), valueMark)
}
