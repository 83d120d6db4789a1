package provider_test

import (
	"cmp"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// hidesNoDifference compares the program with the truth, after a run that succeeded and kept the resource.
func (h *history) hidesNoDifference(r run) {
	if r.up.Err != nil || r.up.Op == Replace || r.truthBefore.gone {
		return
	}
	require.False(h.t, r.truthBefore.expired, "a renewal was passed over")
	if h.shape.Reach != "global" {
		require.Equal(h.t, cmp.Or(h.program.region, h.truth().region), h.truth().region, "the object is in another region")
	}
	known := h.shape.inState(r.before.Outputs)
	for i := range h.shape.Groups {
		h.hidesNoElement(r, known, i)
	}
	for _, at := range h.shape.slots(h.program) {
		if h.truth().has(at) {
			h.hidesNoValue(r, known, at)
		}
	}
}

func (h *history) hidesNoElement(r run, known content, i int) {
	whole := slot{group: i}
	switch {
	case !sameKeys(known.keys[i], r.truthBefore.keys[i]) && !h.guardMessagesByURN(whole, rules.Stale):
		// Nobody can act on drift that no Read has shown, but stale claims to have looked.
	case h.shape.Groups[i].Mode == "computed" && len(h.program.keys[i]) == 0:
	case r.wide && h.guardMessagesByURN(whole, rules.Same):
	case h.guardMessagesByURN(whole, rules.Keep, rules.Unproven, rules.Adopted):
	default:
		require.ElementsMatch(h.t, h.program.keys[i], h.truth().keys[i], "group %d has other elements in the cloud, and the run did not say so", i)
	}
}

func (h *history) hidesNoValue(r run, known content, at slot) {
	f, set := h.shape.field(at), h.program.values[at]
	want, truth := f.asked(set), h.truth().values[at]
	unseen := known.has(at) != r.truthBefore.has(at) || known.values[at] != r.truthBefore.values[at]
	switch {
	case unseen && (!f.Reports || !h.guardMessagesByURN(at, rules.Stale)):
	case set == "" && f.Mode == "computed":
	case !f.forces() && f.OnUpdate != "applies":
		// A plain update that succeeds is the provider's own word.
	case set == "" && f.Mode == "default" && h.shape.inState(h.Inputs).values[at] != want:
		// The bridge reuses a stored input as the default, whatever the guard does.
	case h.vouched[at] || h.guardMessagesByURN(at, rules.Keep, rules.Unproven):
	case h.guardMessagesByURN(at, rules.Same) && (r.wide || strings.EqualFold(want, truth)):
	default:
		require.Contains(h.t, []string{want, f.stored(want)}, truth, "%v differs in the cloud, and the run did not say so", at)
	}
}

// leavesWhatItPassesOver checks that the rest of an update touches no value that a keep rule names, or
// that the run said it would leave.
func (h *history) leavesWhatItPassesOver(r run) {
	if r.up.Op != Update {
		return
	}
	if r.kept != nil && r.kept.field < 0 {
		require.ElementsMatch(h.t, r.truthBefore.keys[r.kept.group], h.truth().keys[r.kept.group], "a kept group changed in the cloud")
	}
	for _, at := range h.shape.slots(r.truthBefore.content) {
		kept := r.kept != nil && r.kept.group == at.group && (r.kept.field < 0 || r.kept.field == at.field)
		passed := h.program.has(at) && h.guardMessagesByURN(at, rules.Keep, rules.Unchanged, rules.Unproven, rules.Same) && !h.guardMessagesByURN(at, rules.Update)
		if h.truth().has(at) && (kept || passed) {
			require.Equal(h.t, r.truthBefore.values[at], h.truth().values[at], "%v changed in the cloud", at)
		}
	}
}
