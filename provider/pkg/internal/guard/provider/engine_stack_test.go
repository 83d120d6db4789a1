package provider_test

import (
	"context"
	"io"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"
)

// This plays the engine's part for one resource, in process. It is for tests that need thousands of runs, or a fault
// at an exact call.

// An Op is what the engine chose to do.
type Op string

// The ops. Stopped means that Check or Diff failed.
const (
	Create  Op = "create"
	Same    Op = "same"
	Update  Op = "update"
	Replace Op = "replace"
	Stopped Op = "stopped"
)

// A Stack is the stored state of one resource.
type Stack struct {
	URN             resource.URN
	ID              string
	Inputs, Outputs resource.PropertyMap
	// Unhealthy is set by a partial failure, and makes the next run update.
	Unhealthy bool
	// Secrets is set for a provider that accepts them. Otherwise their marks are neither sent nor stored.
	Secrets bool
}

// A Result is the outcome of a preview or an update.
type Result struct {
	Op   Op
	Diff *pulumirpc.DiffResponse
	Err  error
}

// Encode returns properties as a provider that accepts no secrets gets them.
func Encode(m resource.PropertyMap) *structpb.Struct { return Stack{}.encode(m) }

// Decode returns properties as the engine stores them, less the marks on secrets.
func Decode(s *structpb.Struct) resource.PropertyMap { return Stack{}.decode(s) }

func (s Stack) encode(m resource.PropertyMap) *structpb.Struct {
	encoded, err := plugin.MarshalProperties(m, plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: s.Secrets})
	if err != nil {
		panic(err)
	}
	return encoded
}

func (s Stack) decode(encoded *structpb.Struct) resource.PropertyMap {
	m, err := plugin.UnmarshalProperties(encoded, plugin.MarshalOptions{KeepUnknowns: true, KeepSecrets: s.Secrets})
	if err != nil {
		panic(err)
	}
	return m
}

// DiffRequest returns the request that compares the stored state with news.
func (s Stack) DiffRequest(news *structpb.Struct) *pulumirpc.DiffRequest {
	return &pulumirpc.DiffRequest{Id: s.ID, Urn: string(s.URN), OldInputs: s.encode(s.Inputs), Olds: s.encode(s.Outputs), News: news}
}

// Plan runs Check and Diff, and returns the checked inputs too.
func (s Stack) Plan(ctx context.Context, p pulumirpc.ResourceProviderServer, program resource.PropertyMap) (Result, *structpb.Struct) {
	checked, err := p.Check(ctx, &pulumirpc.CheckRequest{Urn: string(s.URN), Olds: s.encode(s.Inputs), News: s.encode(program)})
	if err == nil && len(checked.GetFailures()) > 0 {
		panic(checked.GetFailures()[0].String())
	}
	if err != nil {
		return Result{Op: Stopped, Err: err}, nil
	}
	news := s.encode(s.decode(checked.GetInputs()))
	if s.ID == "" {
		return Result{Op: Create}, news
	}
	diff, err := p.Diff(ctx, s.DiffRequest(news))
	switch {
	case err != nil:
		return Result{Op: Stopped, Err: err}, nil
	case Replaces(diff):
		return s.replace(ctx, p, program, diff)
	case diff.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME || s.Unhealthy:
		return Result{Op: Update, Diff: diff}, news
	}
	return Result{Op: Same, Diff: diff}, news
}

// replace checks the inputs again without the old ones, as the engine does before any replacement.
func (s Stack) replace(ctx context.Context, p pulumirpc.ResourceProviderServer, program resource.PropertyMap, diff *pulumirpc.DiffResponse) (Result, *structpb.Struct) {
	result, news := Stack{URN: s.URN, Secrets: s.Secrets}.Plan(ctx, p, program)
	if result.Err == nil {
		result = Result{Op: Replace, Diff: diff}
	}
	return result, news
}

// Replaces reports whether the engine would replace the resource on this answer.
func Replaces(diff *pulumirpc.DiffResponse) bool {
	replaces := len(diff.GetReplaces()) > 0
	for _, d := range diff.GetDetailedDiff() {
		replaces = replaces || slices.Contains([]pulumirpc.PropertyDiff_Kind{
			pulumirpc.PropertyDiff_ADD_REPLACE, pulumirpc.PropertyDiff_UPDATE_REPLACE, pulumirpc.PropertyDiff_DELETE_REPLACE,
		}, d.GetKind())
	}
	return replaces && diff.GetChanges() == pulumirpc.DiffResponse_DIFF_SOME
}

func (s Stack) updateRequest(news *structpb.Struct, preview bool) *pulumirpc.UpdateRequest {
	return &pulumirpc.UpdateRequest{Id: s.ID, Urn: string(s.URN), OldInputs: s.encode(s.Inputs), Olds: s.encode(s.Outputs), News: news, Preview: preview}
}

// Preview is `pulumi preview`.
func (s Stack) Preview(ctx context.Context, p pulumirpc.ResourceProviderServer, program resource.PropertyMap) Result {
	result, news := s.Plan(ctx, p, program)
	if result.Op == Update {
		_, result.Err = p.Update(ctx, s.updateRequest(news, true))
	}
	return result
}

// Up is `pulumi up --skip-preview`. It leaves a replaced object in the cloud.
func (s *Stack) Up(ctx context.Context, p pulumirpc.ResourceProviderServer, program resource.PropertyMap) Result {
	result, news := s.Plan(ctx, p, program)
	return s.apply(ctx, p, result, news)
}

func (s *Stack) apply(ctx context.Context, p pulumirpc.ResourceProviderServer, result Result, news *structpb.Struct) Result {
	switch result.Op {
	case Same:
		s.Inputs = s.decode(news)
	case Update:
		resp, err := p.Update(ctx, s.updateRequest(news, false))
		result.Err = err
		if err == nil {
			s.Inputs, s.Outputs, s.Unhealthy = s.decode(news), s.decode(resp.GetProperties()), false
		} else if failed := partial(err); failed != nil {
			s.Outputs, s.Unhealthy = s.decode(failed.GetProperties()), true
		}
	case Replace, Create:
		resp, err := p.Create(ctx, &pulumirpc.CreateRequest{Urn: string(s.URN), Properties: news})
		result.Err = err
		if err == nil {
			*s = Stack{s.URN, resp.GetId(), s.decode(news), s.decode(resp.GetProperties()), false, s.Secrets}
		} else if failed := partial(err); failed != nil {
			*s = Stack{s.URN, failed.GetId(), s.decode(news), s.decode(failed.GetProperties()), true, s.Secrets}
		}
	case Stopped:
	}
	return result
}

// Refresh is `pulumi refresh`. It returns the diff that the engine would display.
func (s *Stack) Refresh(ctx context.Context, p pulumirpc.ResourceProviderServer) (*pulumirpc.DiffResponse, error) {
	resp, err := p.Read(ctx, &pulumirpc.ReadRequest{Id: s.ID, Urn: string(s.URN), Inputs: s.encode(s.Inputs), Properties: s.encode(s.Outputs)})
	if err != nil {
		return nil, err
	}
	before := s.encode(s.Inputs)
	*s = (Stack{s.URN, resp.GetId(), s.decode(resp.GetInputs()), s.decode(resp.GetProperties()), false, s.Secrets})
	if s.ID == "" {
		return &pulumirpc.DiffResponse{}, nil
	}
	return p.Diff(ctx, s.DiffRequest(before))
}

// Import forgets the resource and imports it again.
func (s *Stack) Import(ctx context.Context, p pulumirpc.ResourceProviderServer) error {
	resp, err := p.Read(ctx, &pulumirpc.ReadRequest{Id: s.ID, Urn: string(s.URN)})
	if err == nil {
		*s = Stack{s.URN, resp.GetId(), s.decode(resp.GetInputs()), s.decode(resp.GetProperties()), false, s.Secrets}
	}
	return err
}

func partial(err error) *pulumirpc.ErrorResourceInitFailed {
	for _, detail := range status.Convert(err).Details() {
		if failed, ok := detail.(*pulumirpc.ErrorResourceInitFailed); ok {
			return failed
		}
	}
	return nil
}

// QuietBridge keeps the SDK's debug lines, which go to the standard logger, out of the test's output.
func QuietBridge(t *testing.T) {
	log.SetOutput(io.Discard)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
}
