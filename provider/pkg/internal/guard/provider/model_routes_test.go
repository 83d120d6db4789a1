package provider_test

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
)

// takeRoute is a preview and an update in which the engine ends the resource for a reason of its own.
func (h *history) takeRoute() {
	turn := h.drawTurn()
	s := settings{vars: env{}, selector: pick(h.t, "selector", "", "**::"+turn.URN.Name())}
	if turn.Route == Renamed {
		s.selector = ""
	}
	h.set(&s, h.touched, pick(h.t, "setting", "none", "deny", "deny resource", "deny property", "deny property", "hatch", "protect", "protect"))
	allowed := oneIn(h.t, 5, "allowed")
	if allowed {
		s.vars["HOLDFAST_ALLOW"] = "**::thing*"
	}
	before := h.Stack
	h.t.Logf("%+v under %v", turn, s.vars)
	defer h.endRun()

	turn.Preview = true
	preview := h.Take(context.Background(), h.guarded(s.vars), turn)
	h.namesNoValue(preview.Err)
	if !allowed && preview.Destroys {
		h.previewRefuses(s, turn, preview)
	}

	// Half of the updates come with no regard to the preview, and some are held to it while the cloud moves.
	bound := preview.Err == nil && !allowed && oneIn(h.t, 3, "bound")
	if bound {
		h.bind(s, turn, preview.Destroys)
	} else if preview.Err != nil && oneIn(h.t, 2, "heeded") {
		return
	}
	if turn.Route != Cascade && h.truth().region == cmp.Or(h.program.region, homeRegion) && oneIn(h.t, 2, "over") {
		h.cloud.over = h.ID
	}
	h.cloud.tally, turn.Preview, h.pristine = tally{}, false, false
	up := h.Take(context.Background(), h.guarded(s.vars), turn)
	h.t.Logf("preview %+v\nup %+v %v", preview, up, h.outcomes())
	h.namesNoValue(up.Err)
	if turn.Killed && up.Left != nil {
		h.finishDelete(s, turn, *up.Left)
	}

	deleted := len(h.cloud.deleted) > 0
	// A rule for the new name cannot reach a Delete that comes under the old.
	require.False(h.t, deleted && s.protects && !allowed && !bound && (s.selector == "" || turn.URN == before.URN), "a protected resource was deleted")
	require.False(h.t, deleted && preview.Err == nil && !preview.Destroys, "the update destroys what its preview did not show")
	if h.cloud.over != "" && up.Destroys && turn.Route != Removed && !turn.Killed {
		require.False(h.t, deleted && h.truth().gone, "the run deleted the object that it had just created")
	}
	if up.Destroys && (up.Err == nil || h.ID != before.ID) {
		h.vouched = map[slot]bool{}
	}
	h.seen["route refused"] += count(preview.Err != nil)
	h.seen["route allowed"] += count(deleted && allowed && s.forbids)
	h.seen["same object"] += count(h.cloud.over != "" && up.Destroys && up.Err == nil && !deleted)
}

func count(happened bool) int { return map[bool]int{true: 1}[happened] }

func (h *history) drawTurn() Turn {
	turn := Turn{
		Program: h.shape.inputs(h.program), URN: h.URN, Killed: oneIn(h.t, 5, "killed"),
		Route: pick(h.t, "route", Diffed, OnChanges, Triggered, Requested,
			Cascade, Cascade, Cascade, Removed, Renamed),
	}
	if turn.Route == Renamed || turn.Route != Removed && oneIn(h.t, 3, "alias") {
		turn.URN += "x"
	}
	// The input that comes from the other resource is a plain one: the SDK misses an unknown in some others.
	for _, g := range h.shape.Groups {
		if key := resource.PropertyKey(g.property()); g.Kind == "scalar" && !g.Wrapped && !g.Fields[0].collection() && h.Inputs.HasValue(key) {
			turn.Dependent = key
		}
	}
	if turn.Route == Cascade && turn.Dependent == "" {
		turn.Route = Diffed
	}
	return turn
}

// previewRefuses is for a preview that plans to destroy what nobody has allowed.
func (h *history) previewRefuses(s settings, turn Turn, preview Outcome) {
	if slices.Contains([]Route{Requested, Removed, Renamed}, turn.Route) {
		return
	}
	require.False(h.t, s.forbids && preview.Err == nil, "replaced by %s under %v", turn.Route, s.vars)
	if at := s.denied; at != nil && turn.Route != Diffed && h.shape.Groups[at.group].Kind == "scalar" && h.program.has(*at) {
		was, now := h.shape.inState(h.Inputs).values[*at], h.shape.field(*at).asked(h.program.values[*at])
		edited := was != now && h.program.values[*at] != "" && h.shape.inState(h.Outputs).values[*at] != now && h.truth().values[*at] != now
		require.False(h.t, edited && preview.Err == nil, "a denied property changes by way of %s", turn.Route)
	}
}

// bind makes the update that of `holdfast up`, and lets the cloud move after the preview.
func (h *history) bind(s settings, turn Turn, destroys bool) {
	request := approving(loss.Approval{})
	if destroys {
		request = approving(loss.Approval{MayReplaceOrRemove: true, MayDestroy: true}, h.URN, turn.URN)
	}
	maps.Copy(s.vars, asked(h.t, h.dir, request))
	if f, ok := h.touch(h.truth().content); ok {
		h.truth().values[h.touched] = f.normal(f.drawValue(h.t))
	}
	h.truth().expired = h.shape.Expires
	clear(h.answers)
	h.seen["bound"]++
}

// finishDelete is the run after a kill. It sees the new resource, and then deletes the old.
func (h *history) finishDelete(s settings, turn Turn, old Stack) {
	h.left = &old
	ctx, guarded := context.Background(), h.guarded(s.vars)
	if result, _ := h.Plan(ctx, guarded, turn.Program); result.Op != Same {
		return
	}
	err := old.Delete(ctx, guarded)
	h.namesNoValue(err)
	// Under another name, what cannot be told from a namesake is the program's to delete.
	if old.URN == h.URN && s.vars["HOLDFAST_ALLOW"] == "" {
		require.False(h.t, h.truth().gone, "a Delete left from an earlier run took the new object")
	}
}
