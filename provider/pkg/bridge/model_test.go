package bridge

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/enginetest"
)

// TestModel runs random histories on random schemas and clouds, and checks every promise after every
// step. For a longer run: go test ./provider/pkg/bridge -run TestModel -rapid.checks=100000 -rapid.seed=2 -timeout 0
func TestModel(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "600", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
			t.Cleanup(func() { require.NoError(t, f.Value.Set(f.DefValue)) })
		}
	}
	quietBridge(t)
	dir, seen := t.TempDir(), map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		h := newHistory(t, dir, seen)
		for range rapid.IntRange(2, 5).Draw(t, "steps") {
			h.step()
		}
	})
	t.Log(seen)
	for _, what := range []string{
		"unchanged", "same", "stale", "adopted", "keep", "unproven", "update", "replace", "refused", "confirmed", "unconfirmed",
	} {
		require.Positive(t, seen[what], "no history came to %s, so the promises about it went unchecked", what)
	}
}

// A history is one resource's life, with what the model knows of it.
type history struct {
	*rig
	t       *rapid.T
	shape   shape
	cloud   *modelCloud
	program content
	note    int
	seen    map[string]int

	// pristine is set while the guard's own object has seen nothing that could call for a replacement.
	pristine bool
	// vouched holds the groups for which the user has adopted a value or called two the same.
	vouched map[int]bool
}

func newHistory(t *rapid.T, dir string, seen map[string]int) *history {
	s := drawShape(t)
	t.Logf("shape %+v", s)
	h := &history{t: t, shape: s, cloud: &modelCloud{shape: s, objects: map[string]content{}}, program: s.empty(), seen: seen}
	h.rig = newRig(t, dir, h.cloud.resource())
	answers := map[string]proto.Message{}
	h.stock, h.inner = remembering{h.stock, answers}, remembering{h.inner, answers}
	for i := range s {
		h.setKeys(i)
	}
	switch h.pick("start", "guard", "guard", "stock", "failed create") {
	case "stock":
		h.stockUp()
	case "failed create":
		h.cloud.failCreate = true
		fallthrough
	default:
		h.guardedUp(env{})
	}
	return h
}

func (h *history) pick(label string, among ...string) string {
	return rapid.SampledFrom(among).Draw(h.t, label)
}

func (h *history) truth() content { return h.cloud.objects[h.ID] }

func (h *history) setKeys(i int) {
	before := h.program.clone()
	h.program.keys[i] = h.shape.drawKeys(h.t, i)
	for _, at := range h.shape.slots(h.program) {
		if !before.has(at) {
			h.program.values[at] = h.shape.drawValue(h.t, at)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(before.keys[i])), slices.Sorted(slices.Values(h.program.keys[i]))) {
		h.pristine = false
	}
}

func (h *history) drawSlot(c content) (slot, bool) {
	all := h.shape.slots(c)
	if len(all) == 0 {
		return slot{}, false
	}
	return rapid.SampledFrom(all).Draw(h.t, "slot"), true
}

func (h *history) step() {
	ctx := context.Background()
	for range rapid.IntRange(0, 2).Draw(h.t, "events") {
		switch h.pick("event", "edit", "note", "drift", "refresh", "edit", "resize", "by hand", "import", "stock refresh") {
		case "edit":
			if at, ok := h.drawSlot(h.program); ok {
				h.program.values[at] = h.shape.drawValue(h.t, at)
				h.pristine = h.pristine && !h.shape.field(at).ForceNew && h.shape[at.group].Kind != "set"
			}
		case "note":
			h.note++
		case "resize":
			h.setKeys(rapid.IntRange(0, len(h.shape)-1).Draw(h.t, "group"))
		case "drift":
			if at, ok := h.drawSlot(h.truth()); ok {
				h.truth().values[at], h.pristine = h.shape.drawValue(h.t, at), false
			}
		case "by hand":
			if at, ok := h.drawSlot(h.program); ok && h.truth().has(at) {
				h.program.values[at] = h.shape.drawValue(h.t, at)
				h.truth().values[at], h.pristine = h.shape.field(at).stored(h.program.values[at]), false
			}
		case "refresh":
			_, err := h.Refresh(ctx, h.guarded(env{"PROVIDER_DENY_REPLACEMENTS": "true"}))
			require.NoError(h.t, err)
			require.Empty(h.t, h.said, "a refresh decides nothing")
		case "import":
			require.NoError(h.t, h.Import(ctx, h.guarded(nil)))
			h.pristine = false
		case "stock refresh":
			_, err := h.Refresh(ctx, h.stock)
			require.NoError(h.t, err, "the stock provider reads what the guard wrote")
			h.pristine = false
		}
	}
	if vars := h.drawSettings(); vars == nil {
		h.stockUp()
	} else {
		h.guardedUp(vars)
	}
}

// drawSettings returns nil for a turn with the stock provider.
func (h *history) drawSettings() env {
	g := rapid.SampledFrom(h.shape).Draw(h.t, "group")
	pattern := g.pattern(rapid.SampledFrom(g.Fields).Draw(h.t, "field"))
	rule := func(rest string) env {
		return env{"rules": fmt.Sprintf("rules: [{resource: '**:**', property: '%s', %s}]", pattern, rest)}
	}
	switch setting := h.pick("setting", "none", "hatch", "none", "hatch", "scoped hatch", "deny", "adopt", "offline",
		"same", "keep", "update", "replace", "read fails", "create fails", "stock"); setting {
	case "hatch":
		return env{"PROVIDER_DISABLE_REPLACEMENTS": "true"}
	case "scoped hatch":
		return env{"PROVIDER_DISABLE_REPLACEMENTS": "**:**#" + pattern}
	case "deny":
		return env{"PROVIDER_DENY_REPLACEMENTS": "true"}
	case "adopt":
		return env{"HOLDFAST_ADOPT": "**:**#" + pattern}
	case "offline":
		return env{"HOLDFAST_LIVE": "false"}
	case "same":
		return rule("when: 'sameName(old, new)', then: same")
	case "keep", "update", "replace":
		return rule("then: " + setting)
	case "read fails":
		h.cloud.failRead = true
		return env{"PROVIDER_DISABLE_REPLACEMENTS": h.pick("hatch", "false", "true")}
	case "create fails":
		h.cloud.failCreate = true
	case "stock":
		return nil
	}
	return env{}
}

func (h *history) stockUp() {
	result := h.Up(context.Background(), h.stock, h.shape.inputs(h.program, h.note))
	h.t.Logf("stock: %s %v", result.Op, result.Err)
	require.NotEqual(h.t, enginetest.Stopped, result.Op, "the stock provider reads what the guard wrote: %v", result.Err)
	h.pristine = false
	if result.Op == enginetest.Create || result.Op == enginetest.Replace {
		h.vouched = map[int]bool{}
	}
}

func (h *history) guardedUp(vars env) {
	ctx, program := context.Background(), h.shape.inputs(h.program, h.note)
	r := run{vars: vars, before: h.Stack}
	if h.ID != "" {
		r.truthBefore = h.truth().clone()
		r.stock, _ = h.Plan(ctx, h.stock, program)
		r.preview = h.Preview(ctx, h.guarded(vars), program)
		r.previewSaid = h.outcomes()
	}
	h.cloud.calls, h.cloud.failedReads = 0, 0
	r.up = h.Up(ctx, h.guarded(vars), program)
	h.t.Logf("%v\nprogram %v\nstock %s, guard %s %v: %v\ninputs %v\noutputs %v\ntruth %v", vars, program.Mappable(), r.stock.Op, r.up.Op,
		h.outcomes(), r.up.Err, h.Inputs.Mappable(), h.Outputs.Mappable(), h.truth())
	if r.up.Op != enginetest.Create {
		h.checkPromises(r)
	}
	if r.up.Op == enginetest.Create || r.up.Op == enginetest.Replace {
		h.pristine, h.vouched = r.up.Err == nil, map[int]bool{}
	}
	h.cloud.failRead, h.cloud.failCreate = false, false
	h.count(r)
}

func (h *history) count(r run) {
	for _, d := range h.said {
		h.seen[string(d.Outcome)]++
		if d.Outcome == "update" && r.up.Err == nil {
			h.seen["confirmed"]++
		}
	}
	switch {
	case r.up.Op == enginetest.Stopped:
		h.seen["refused"]++
	case r.up.Err != nil && strings.Contains(r.up.Err.Error(), "does not report the new value"):
		h.seen["unconfirmed"]++
	}
}
