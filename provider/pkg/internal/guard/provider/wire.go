package provider

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A wire converts properties to and from their gRPC form, and keeps the first error for later.
type wire struct {
	// secrets is whether the provider accepts them. The bridge returns secrets but cannot take them
	// back: an unset one fails with "malformed RPC secret".
	// https://github.com/pulumi/pulumi/blob/v3.246.0/sdk/go/common/resource/plugin/rpc.go#L441
	secrets bool
	err     error
}

var lossless = plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: true, KeepResources: true, KeepOutputValues: true, PropagateNil: true}

func (g *guard) wire() *wire { return &wire{secrets: g.configured.Load().GetAcceptSecrets()} }

func (w *wire) note(err error) {
	if err != nil && w.err == nil {
		w.err = holdfastError(fmt.Errorf("converting properties: %w", err))
	}
}

func (w *wire) read(s *structpb.Struct) resource.PropertyMap {
	m, err := plugin.UnmarshalProperties(s, lossless)
	w.note(err)
	return m
}

func (w *wire) state(inputs, outputs *structpb.Struct) record.State {
	return withBridgeBehaviour(record.Open(w.read(inputs), w.read(outputs)))
}

// isBridged reports whether a state comes from the Terraform bridge. One that is too old to leave room for the record
// shows only in the inputs.
func isBridged(s record.State) bool {
	return s.CanHoldRecord() || s.Inputs.HasValue(values.DefaultsKey)
}

// withBridgeBehaviour says how the state's provider behaves, which only the bridge is known for.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/provider.go
func withBridgeBehaviour(s record.State) record.State {
	known := isBridged(s)
	s.Provider = record.Behaviour{DiffsOutputs: known, ReadsOverOutputs: known, BlursCauses: known, IgnoresOnlyGiven: known}
	return s
}

func (w *wire) forEngine(m resource.PropertyMap) *structpb.Struct { return w.write(m, true) }

func (w *wire) forProvider(m resource.PropertyMap) *structpb.Struct { return w.write(m, w.secrets) }

func (w *wire) write(m resource.PropertyMap, keepSecrets bool) *structpb.Struct {
	options := lossless
	options.KeepSecrets = keepSecrets
	s, err := plugin.MarshalProperties(m, options)
	w.note(err)
	return s
}

func partialStateOf(err error) *pulumirpc.ErrorResourceInitFailed {
	for _, detail := range status.Convert(err).Details() {
		if failed, ok := detail.(*pulumirpc.ErrorResourceInitFailed); ok {
			return failed
		}
	}
	return nil
}

func failWith(code codes.Code, message string, failed *pulumirpc.ErrorResourceInitFailed) error {
	return rpcerror.WithDetails(rpcerror.New(code, message), failed)
}

// textOnlyError returns only the text of a provider's error. Its status may carry a state, which the engine would store.
func textOnlyError(err error) error { return errors.New(status.Convert(err).Message()) }

var inPlaceKinds = map[pulumirpc.PropertyDiff_Kind]pulumirpc.PropertyDiff_Kind{
	pulumirpc.PropertyDiff_ADD_REPLACE:    pulumirpc.PropertyDiff_ADD,
	pulumirpc.PropertyDiff_UPDATE_REPLACE: pulumirpc.PropertyDiff_UPDATE,
	pulumirpc.PropertyDiff_DELETE_REPLACE: pulumirpc.PropertyDiff_DELETE,
}

// readAnswer gathers the causes from replaces and the detailed diff: the engine obeys either.
func readAnswer(req *pulumirpc.DiffRequest, resp *pulumirpc.DiffResponse) decide.Answer {
	a := decide.Answer{Response: resp}
	if resp.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		return a
	}
	add := func(list *[]resource.PropertyPath, key string) {
		path := values.ProviderPath(key)
		if key != values.MetaKey && !slices.ContainsFunc(*list, func(known resource.PropertyPath) bool { return path.Contains(known) }) {
			*list = append(*list, path)
		}
	}
	if resp.GetHasDetailedDiff() {
		for _, key := range slices.Sorted(maps.Keys(resp.GetDetailedDiff())) {
			_, replaces := inPlaceKinds[resp.GetDetailedDiff()[key].GetKind()]
			a.Replace = a.Replace || replaces
			if key == values.MetaKey {
				continue
			}
			a.Changes = append(a.Changes, values.ProviderPath(key))
			if replaces {
				a.Causes = append(a.Causes, values.ProviderPath(key))
			}
		}
	}
	for _, key := range resp.GetReplaces() {
		a.Replace = true
		add(&a.Causes, key)
		add(&a.Changes, key)
	}
	for _, key := range resp.GetDiffs() {
		add(&a.Changes, key)
	}
	vague := len(a.Changes) == 0 && !resp.GetHasDetailedDiff()
	if resp.GetChanges() == pulumirpc.DiffResponse_DIFF_UNKNOWN || vague {
		// The provider leaves it to the engine, which compares the inputs.
		was, news := req.GetOldInputs().GetFields(), req.GetNews().GetFields()
		for _, key := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(news)))) {
			if !values.IsProvidersOwnKey(key) && !proto.Equal(was[key], news[key]) {
				add(&a.Changes, resource.PropertyPath{key}.String())
			}
		}
	}
	return a
}

func responseOf(a decide.Answer) *pulumirpc.DiffResponse {
	resp, _ := a.Response.(*pulumirpc.DiffResponse)
	return resp
}

func responseFor(plan decide.Plan, first decide.Answer) *pulumirpc.DiffResponse {
	resp := proto.CloneOf(responseOf(plan.Answer))
	if plan.Has(rules.Replace) {
		for _, path := range plan.PromotedToReplace {
			addChange(resp, path, pulumirpc.PropertyDiff_UPDATE_REPLACE)
		}
		if first.Replace {
			// The new resource is made from the program's own inputs, and only the first answer saw those.
			resp.DeleteBeforeReplace = responseOf(first).GetDeleteBeforeReplace()
		}
		return resp
	}
	if !first.Replace && len(plan.StalePaths) == 0 {
		return resp
	}
	resp.Replaces, resp.DeleteBeforeReplace = nil, false
	delete(resp.DetailedDiff, values.MetaKey)
	resp.Diffs = slices.DeleteFunc(resp.Diffs, func(key string) bool { return key == values.MetaKey })
	for _, d := range resp.GetDetailedDiff() {
		if kind, ok := inPlaceKinds[d.GetKind()]; ok {
			d.Kind = kind
		}
	}
	// Only an Update lets the guard write a state.
	for _, path := range plan.StalePaths {
		addChange(resp, path, pulumirpc.PropertyDiff_UPDATE)
	}
	resp.Stables = slices.DeleteFunc(resp.Stables, func(key string) bool { return slices.Contains(resp.Diffs, key) })
	return resp
}

func addChange(resp *pulumirpc.DiffResponse, path resource.PropertyPath, kind pulumirpc.PropertyDiff_Kind) {
	key, _ := path[0].(string)
	resp.Changes = pulumirpc.DiffResponse_DIFF_SOME
	if !slices.Contains(resp.Diffs, key) {
		resp.Diffs = append(resp.Diffs, key)
	}
	resp.Stables = slices.DeleteFunc(resp.Stables, func(stable string) bool { return stable == key })
	if _, replaces := inPlaceKinds[kind]; replaces && !slices.Contains(resp.Replaces, key) {
		resp.Replaces = append(resp.Replaces, key)
	}
	if resp.GetHasDetailedDiff() {
		if resp.DetailedDiff == nil {
			resp.DetailedDiff = map[string]*pulumirpc.PropertyDiff{}
		}
		resp.DetailedDiff[path.String()] = &pulumirpc.PropertyDiff{Kind: kind, InputDiff: resp.DetailedDiff[path.String()].GetInputDiff()}
	}
}
