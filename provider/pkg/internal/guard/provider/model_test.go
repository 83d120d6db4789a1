package provider_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/secrets"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
)

// TestModel runs random histories on random schemas and clouds, and checks the promises after every
// step. docs/contributing.md has the command for a longer run.
func TestModel(t *testing.T) {
	seen := runHistories(t, "600", false)
	for _, what := range []string{
		"unchanged", "same", "stale", "address", "adopted", "keep", "unproven", "update", "replace", "destructive",
		"refused", "confirmed", "unconfirmed", "recipe ran", "route refused", "route allowed", "same object", "bound",
		"secret held back", "secret copied",
	} {
		require.True(t, seen[what] > 0 || testing.Short(), "no history came to %s, so the promises about it went unchecked", what)
	}
}

// TestModelBehindTheProxy checks the promises about secrets where the plugin is the stock one.
func TestModelBehindTheProxy(t *testing.T) {
	seen := runHistories(t, "250", true)
	for _, what := range []string{"stale", "keep", "secret held back", "secret copied"} {
		require.True(t, seen[what] > 0 || testing.Short(), "no history came to %s, so the promises about it went unchecked", what)
	}
}

// seeded gives rapid the flags that the command line has not.
func seeded(t *testing.T, checks string) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
			t.Cleanup(func() { require.NoError(t, f.Value.Set(f.DefValue)) })
		}
	}
}

// runHistories returns how often they came to each thing that a promise is about.
func runHistories(t *testing.T, checks string, installed bool) map[string]int {
	seeded(t, checks)
	QuietBridge(t)
	dir, seen := t.TempDir(), map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		h := newHistory(t, dir, seen, installed)
		for range rapid.IntRange(2, 4).Draw(t, "steps") {
			h.step()
		}
		h.stockCanRead()
	})
	t.Log(seen)
	return seen
}

// A history is one resource's life, with what the model knows of it.
type history struct {
	*rig
	t       *rapid.T
	shape   shape
	cloud   *modelCloud
	program content
	answers map[string]proto.Message
	seen    map[string]int

	// touched is the slot of the latest event, and respelled is set if that only changed its case.
	touched   slot
	respelled bool
	// pristine is set while the guard's own object has seen nothing that could call for a replacement.
	pristine bool
	// vouched holds the slots for which the user has adopted a value.
	vouched map[slot]bool
}

func newHistory(t *rapid.T, dir string, seen map[string]int, installed bool) *history {
	s := drawShape(t)
	t.Logf("shape %+v", s)
	h := &history{
		t: t, shape: s, cloud: &modelCloud{shape: s, objects: map[string]*cloudObject{}, ran: filepath.Join(dir, "ran")}, program: s.empty(),
		answers: map[string]proto.Message{}, seen: seen,
	}
	h.rig = newRig(t, dir, h.cloud.resource())
	h.cloud.copies = installed || len(s.Groups) > 1
	h.installed = installed
	if installed {
		h.inner = h.stock
	}
	// The keeper stands in for the engine's own marking of the stock provider's answers.
	h.Secrets, h.stock, h.inner = true, secrets.AcceptingSecrets(remembering{h.stock, h.answers}), remembering{h.inner, h.answers}
	_, err := h.stock.Configure(context.Background(), &pulumirpc.ConfigureRequest{AcceptSecrets: true})
	require.NoError(t, err)
	h.declarations, err = policy.ParseDeclarations("rig.yaml", []byte(s.declarations()))
	require.NoError(t, err)

	for i := range s.Groups {
		h.resize(&h.program, i)
		h.program.secret[i] = oneIn(t, 4, "secret") != installed
	}
	if oneIn(t, 3, "region") {
		h.editRegion()
	}
	switch pick(t, "start", "guard", "guard", "guard", "guard", "stock", "stock", "failed create") {
	case "stock":
		h.stockUp()
	case "failed create":
		h.cloud.failCreate = true
		fallthrough
	default:
		h.guardedUp(settings{})
	}
	return h
}

func (h *history) truth() *cloudObject { return h.cloud.objects[h.ID] }

func (h *history) step() {
	for range pick(h.t, "events", 0, 1, 1, 1, 2, 2, 3) {
		if h.ID != "" {
			h.event()
		}
	}
	if oneIn(h.t, 12, "turn") {
		h.stockUp()
	} else if h.ID != "" && !h.installed && oneIn(h.t, 5, "route") {
		h.takeRoute()
	} else {
		h.guardedUp(h.drawSettings())
	}
}

func (h *history) stockUp() {
	result := h.Up(context.Background(), h.stock, h.shape.inputs(h.program))
	h.t.Logf("program %v\nstock %s %v", h.shape.inputs(h.program), result.Op, result.Err)
	h.logState()
	require.NotEqual(h.t, Stopped, result.Op, "the stock provider reads what the guard wrote: %v", result.Err)
	h.pristine = false
	if result.Op == Create || result.Op == Replace {
		h.vouched = map[slot]bool{}
	}
}

func (h *history) guardedUp(s settings) {
	ctx, program := context.Background(), h.shape.inputs(h.program)
	h.t.Logf("under %v\nprogram %v", s.vars, program)
	r := run{settings: s, before: h.Stack}
	if h.ID != "" {
		r.truthBefore = *h.truth()
		r.truthBefore.content = r.truthBefore.clone()
		r.stock = h.stockCanRead()
		if !h.installed && (oneIn(h.t, 8, "unknown") || strings.Contains(s.vars["rules"], "when") && oneIn(h.t, 2, "unknown")) {
			r.promised = h.unknownIsNeverEqual(s)
		}
		r.preview = h.Preview(ctx, h.guarded(s.vars), program)
		r.previewSaid = h.outcomes()
		require.Equal(h.t, r.truthBefore, *h.truth(), "a preview changes nothing")
	}
	h.cloud.tally = tally{}
	r.up = h.Up(ctx, h.guarded(s.vars), program)
	h.t.Logf("stock %s %v\nguard %s %v %v", r.stock.Op, r.stock.Diff.GetDetailedDiff(), r.up.Op, h.outcomes(), r.up.Err)
	h.logState()
	h.checkPromises(r)
	if r.up.Op == Create || r.up.Op == Replace {
		h.pristine, h.vouched = r.up.Err == nil, map[slot]bool{}
	}
	h.endRun()
	h.count(r)
}

func (h *history) endRun() {
	h.cloud.failRead, h.cloud.failCreate, h.cloud.recipe, h.cloud.over = false, false, nil, ""
	require.NoError(h.t, os.RemoveAll(h.cloud.ran))
}

func (h *history) count(r run) {
	for _, d := range h.said {
		h.seen[string(d.Outcome)]++
		if d.Outcome == rules.Update && r.up.Err == nil {
			h.seen["confirmed"]++
		}
	}
	switch {
	case r.up.Op == Stopped && !r.broken:
		h.seen["refused"]++
	case r.up.Err != nil && strings.Contains(r.up.Err.Error(), "does not report the new value"):
		h.seen["unconfirmed"]++
	}
}

func (h *history) logState() {
	outputs := h.Outputs.Copy()
	delete(outputs, values.DeltaKey)
	h.t.Logf("inputs %v\noutputs %v\nrecord %v\ntruth %v", h.Inputs, outputs, revealed(values.Get(h.Outputs, recordPath)), h.truth())
}
