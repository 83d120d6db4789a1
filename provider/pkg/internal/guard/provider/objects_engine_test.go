package provider_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/holdfast-iac/holdfast/provider/pkg/policy"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
)

// A fleet plays the engine for a whole stack of these, with a plugin for each provider.
type fleet struct {
	t            testing.TB
	depots       map[string]*depot
	declarations policy.Declarations
	dir, rules   string
	// lags is set if an export shows the state from before the run, as on Pulumi Cloud.
	lags bool
	// apart is set if the plugins cannot find each other.
	apart bool
	// shown may change what an export has.
	shown func(all []*stack.Resource, showSecrets bool) ([]*stack.Resource, error)

	mu    sync.Mutex
	state []*stack.Resource
	// now is the entry that is being deleted, and first is set if that comes before its replacement.
	now   *stack.Resource
	first bool

	// These are of one run.
	runs    int
	vars    env
	args    string
	before  []*stack.Resource
	plugins map[string]pulumirpc.ResourceProviderServer
	exports map[string]int
	// events is nil unless it is a preview.
	events []props
}

func newFleet(t testing.TB, declarations, rules string) *fleet {
	east, west := &depot{objects: map[string]props{}, deleting: func(props) {}}, &depot{objects: map[string]props{}, deleting: func(props) {}}
	f := &fleet{t: t, depots: map[string]*depot{"east": east, "alias": east, "west": west}, dir: t.TempDir()}
	f.rules = filepath.Join(f.dir, "rules.yaml")
	f.shown = func(all []*stack.Resource, _ bool) ([]*stack.Resource, error) { return all, nil }
	var err error
	f.declarations, err = policy.ParseDeclarations("depot.yaml", []byte(declarations))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(f.rules, []byte("rules: ["+rules+"]"), 0o600))
	t.Cleanup(f.stop)
	return f
}

// start begins a run, in which these selectors are allowed.
func (f *fleet) start(allowed ...string) {
	f.stop()
	f.vars = env{"HOLDFAST_RULES": f.rules, allow: strings.Join(allowed, ",")}
	f.runs, f.args, f.before, f.events = f.runs+1, "up", f.saved(), nil
	f.plugins, f.exports = map[string]pulumirpc.ResourceProviderServer{}, map[string]int{}
}

// stop ends a run.
func (f *fleet) stop() {
	for name, exports := range f.exports {
		require.LessOrEqual(f.t, exports, 2, "the exports of %s", name)
	}
}

func (f *fleet) provider(name string) *stack.Resource {
	config := props{"address": name, "account": fmt.Sprintf("%p", f.depots[name])}
	return stack.Resource{URN: resource.URN(depotProvider + name), ID: name}.With(resource.NewPropertyMapFromMap(config), nil)
}

func providerOf(r *stack.Resource) string { return strings.Split(r.Provider, "::")[3] }

// plugin starts one when it is first needed, as the engine does.
func (f *fleet) plugin(name string) (pulumirpc.ResourceProviderServer, error) {
	if f.plugins[name] != nil {
		return f.plugins[name], nil
	}
	engine := cli{args: f.args, folder: filepath.Join(f.dir, fmt.Sprint(f.runs)), export: func(showSecrets bool) ([]*stack.Resource, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.exports[name]++
		if f.lags {
			return f.shown(f.before, showSecrets)
		}
		return f.shown(f.saved(), showSecrets)
	}}
	if f.apart {
		engine.folder += name
	}
	require.NoError(f.t, os.MkdirAll(engine.folder, 0o700))
	f.vars.set()
	plugin := provider.WrapUnder(engine, f.depots[name], provider.Options{
		Name: "depot", Declarations: f.declarations,
		Log: func(_ context.Context, severity diag.Severity, urn resource.URN, message string) error {
			f.emit("diagnosticEvent", props{"urn": urn, "severity": severity, "message": message})
			return nil
		},
	})
	f.plugins[name] = plugin
	own := f.provider(name)
	if !slices.ContainsFunc(f.before, func(r *stack.Resource) bool { return r.URN == own.URN }) {
		f.step("create", nil, own)
	}
	_, err := f.plugins[name].Configure(f.t.Context(), &pulumirpc.ConfigureRequest{
		Urn: new(string(own.URN)), Id: &own.ID, Args: Encode(own.Inputs.Map()),
	})
	return f.plugins[name], err
}

func (f *fleet) emit(kind string, event props) {
	if f.events != nil {
		f.events = append(f.events, props{"sequence": len(f.events), kind: event})
	}
}

func (f *fleet) step(op string, old, now *stack.Resource, keys ...string) {
	metadata := props{"op": op, "urn": cmp.Or(now, old).URN, "keys": keys}
	for side, r := range map[string]*stack.Resource{"old": old, "new": now} {
		if r != nil {
			entry := entryOf(r)
			for _, key := range []string{"created", "pendingReplacement", "additionalSecretOutputs", "deletedWith"} {
				delete(entry, key)
			}
			metadata[side] = entry
		}
	}
	f.emit("resourcePreEvent", props{"metadata": metadata})
}

// saved returns a copy of the state, as the engine would have written it.
func (f *fleet) saved() (all []*stack.Resource) {
	for _, name := range depotProviders {
		if slices.ContainsFunc(f.state, func(r *stack.Resource) bool { return providerOf(r) == name }) {
			all = append(all, f.provider(name))
		}
	}
	for _, r := range f.state {
		all = append(all, new(*r))
	}
	return all
}

func (f *fleet) current(urn resource.URN) *stack.Resource {
	if at := slices.IndexFunc(f.state, func(r *stack.Resource) bool { return r.URN == urn && !r.IsOldHalf }); at >= 0 {
		return f.state[at]
	}
	return nil
}

func (f *fleet) forget(r *stack.Resource) {
	f.state = slices.DeleteFunc(f.state, func(other *stack.Resource) bool { return other == r })
}

var errProtected = errors.New("the engine stops at the protect option")

func (f *fleet) isHeld(r *stack.Resource) bool {
	return r.Protect && !strings.Contains(f.args, "--ignore-protect")
}

// register takes a resource of the program through Check and Diff, to its Create if it needs one.
func (f *fleet) register(w wish) error {
	plugin, err := f.plugin(w.provider)
	if err != nil {
		return err
	}
	ctx, old, stored := f.t.Context(), f.current(w.urn()), Stack{URN: w.urn()}
	made := stack.Resource{URN: w.urn(), Provider: f.provider(w.provider).ProviderReference()}.With(resource.NewPropertyMapFromMap(w.inputs), nil)
	made.Protect = w.protect
	if w.protect {
		made.AdditionalSecretOutputs = []string{stack.ProtectMark}
	}
	if old != nil {
		stored.ID, stored.Inputs, stored.Outputs = old.ID, old.Inputs.Map(), old.Outputs.Map()
	}
	moves := old != nil && providerOf(old) != w.provider
	if moves { // The engine replaces it with no Diff.
		stored.ID = ""
	}
	plan, news := stored.Plan(ctx, plugin, made.Inputs.Map())
	if moves && plan.Err == nil {
		plan, news = Stack{URN: w.urn()}.Plan(ctx, plugin, made.Inputs.Map())
	}
	switch {
	case plan.Err != nil:
		return plan.Err
	case old == nil:
		f.step("create", nil, made)
	case plan.Op == Same && !old.PendingReplacement, plan.Op == Update:
		f.step("same", old, made)
		return nil
	case f.isHeld(old):
		return errProtected
	default:
		if w.deleteFirst && !old.PendingReplacement {
			if err := f.delete(old, true); err != nil {
				return err
			}
		}
		f.step("create-replacement", old, made, plan.Diff.GetReplaces()...)
		f.step("replace", old, made, plan.Diff.GetReplaces()...)
	}
	resp, err := plugin.Create(ctx, &pulumirpc.CreateRequest{Urn: string(w.urn()), Properties: news, Preview: f.events != nil})
	require.NoError(f.t, err)
	if old != nil {
		old.IsOldHalf = true
		if old.PendingReplacement {
			f.forget(old)
		}
	}
	made.ID, made.Created, made.Outputs = resp.GetId(), time.Now(), stack.PropertiesOf(Decode(resp.GetProperties()))
	f.state = append(f.state, made)
	return nil
}

// delete is safe for concurrent use, once the plugins have started.
func (f *fleet) delete(r *stack.Resource, first bool) error {
	plugin, err := f.plugin(providerOf(r))
	f.mu.Lock()
	f.now, f.first = r, first
	f.mu.Unlock()
	switch {
	case err != nil:
	case r.PendingReplacement:
		f.step("remove-pending-replace", r, nil)
	case f.isHeld(r) && !r.IsOldHalf:
		err = errProtected
	case f.events != nil:
		f.step(map[bool]string{true: "delete-replaced", false: "delete"}[first || r.IsOldHalf], r, nil)
	default:
		_, err = plugin.Delete(f.t.Context(), &pulumirpc.DeleteRequest{
			Id: r.ID, Urn: string(r.URN), OldInputs: Encode(r.Inputs.Map()), Properties: Encode(r.Outputs.Map()),
		})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err == nil {
		r.PendingReplacement = first
		if !first {
			f.forget(r)
		}
	}
	return err
}

// condemned returns the entries that a run of the program ends by deleting.
func (f *fleet) condemned(program []wish) []*stack.Resource {
	wanted := map[resource.URN]bool{}
	for _, w := range program {
		wanted[w.urn()] = true
	}
	return slices.DeleteFunc(slices.Clone(f.state), func(r *stack.Resource) bool { return !r.IsOldHalf && wanted[r.URN] })
}

// up is a whole run, up to its first error.
func (f *fleet) up(program []wish, allowed ...string) error {
	f.start(allowed...)
	return f.deploy(program, func([]*stack.Resource) {})
}

// deploy makes the deletions at its end in the order in which arrange leaves them.
func (f *fleet) deploy(program []wish, arrange func([]*stack.Resource)) error {
	for _, w := range program {
		if err := f.register(w); err != nil {
			return err
		}
	}
	condemned := f.condemned(program)
	arrange(condemned)
	for _, r := range condemned {
		if err := f.delete(r, false); err != nil {
			return err
		}
	}
	return nil
}

// vanish leaves nobody to answer for the steps so far, as when their plugins have exited.
func (f *fleet) vanish() {
	file := filepath.Join(f.dir, fmt.Sprint(f.runs), "steps")
	steps, err := os.ReadFile(file)
	require.NoError(f.t, err)
	require.NoError(f.t, os.WriteFile(file, bytes.ReplaceAll(steps, []byte("http://"), []byte("gone://")), 0o600))
}
