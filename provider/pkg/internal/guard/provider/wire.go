package provider

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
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
		w.err = stop(fmt.Errorf("converting properties: %w", err))
	}
}

func (w *wire) read(s *structpb.Struct) resource.PropertyMap {
	m, err := plugin.UnmarshalProperties(s, lossless)
	w.note(err)
	return m
}

func (w *wire) state(inputs, outputs *structpb.Struct) record.State {
	return withBehaviour(record.Open(w.read(inputs), w.read(outputs)))
}

// isBridged reports whether a state comes from the Terraform bridge. One that is too old to leave room for the record
// shows only in the inputs.
func isBridged(s record.State) bool {
	return s.CanHoldRecord() || s.Inputs.HasValue(values.DefaultsKey)
}

// withBehaviour says how the state's provider behaves, which only the bridge is known for.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/provider.go
func withBehaviour(s record.State) record.State {
	known := isBridged(s)
	s.Provider = record.Behaviour{DiffsOutputs: known, ReadsOverOutputs: known, BlursCauses: known, IgnoresOnlyGiven: known}
	return s
}

func (w *wire) forEngine(m resource.PropertyMap) *structpb.Struct {
	s, err := plugin.MarshalProperties(m, lossless)
	w.note(err)
	return s
}

func (w *wire) forProvider(m resource.PropertyMap) *structpb.Struct {
	options := lossless
	options.KeepSecrets = w.secrets
	s, err := plugin.MarshalProperties(m, options)
	w.note(err)
	return s
}

// partial returns the state that a failed call left, if the provider reported one.
func partial(err error) *pulumirpc.ErrorResourceInitFailed {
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

// withoutState returns only the text of a provider's error. Its status may carry a state, which the engine would store.
func withoutState(err error) error { return errors.New(status.Convert(err).Message()) }
