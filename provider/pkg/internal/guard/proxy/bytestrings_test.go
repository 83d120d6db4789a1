package proxy

import (
	"encoding/base64"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/guard"
)

func withBytes(t *testing.T, bytes string) *structpb.Struct {
	blob := map[string]any{resource.SigKey: byteStringSig, "value": base64.StdEncoding.EncodeToString([]byte(bytes))}
	properties, err := structpb.NewStruct(map[string]any{"blobs": []any{blob}})
	require.NoError(t, err)
	return properties
}

// blobStore replaces its resource for any change, has the given bytes, and fails every create halfway.
func blobStore(t *testing.T, live string) rpc.ResourceProviderClient {
	silent := func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer {
		return guard.Wrap(inner, guard.Options{Name: "demo"})
	}
	return rpc.NewResourceProviderClient(connectThrough(t, silent, func(method string, s grpc.ServerStream) error {
		switch method {
		case rpc.ResourceProvider_Diff_FullMethodName:
			var req rpc.DiffRequest
			assert.NoError(t, s.RecvMsg(&req))
			assert.Contains(t, req.GetNews().String(), resource.SigKey, "the plugin gets its own encoding")
			if assert.ObjectsAreEqual(req.GetOlds().AsMap()["blobs"], req.GetNews().AsMap()["blobs"]) {
				return s.SendMsg(&rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE})
			}
			return s.SendMsg(&rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_SOME, Replaces: []string{"blobs"}})
		case rpc.ResourceProvider_Read_FullMethodName:
			return s.SendMsg(&rpc.ReadResponse{Id: "id", Properties: withBytes(t, live), Inputs: withBytes(t, live)})
		case rpc.ResourceProvider_Create_FullMethodName:
			failed, err := status.New(codes.Unknown, "half done").WithDetails(&rpc.ErrorResourceInitFailed{Id: "id", Properties: withBytes(t, live), Inputs: withBytes(t, live)})
			assert.NoError(t, err)
			return failed.Err()
		}
		return s.SendMsg(&Frame{})
	}))
}

func TestByteStringsAreDecidedLikeAnyValue(t *testing.T) {
	const before, after = "\xff\x00", "\xfe\x00"
	for live, replaces := range map[string][]string{before: {"blobs"}, after: nil} {
		provider := blobStore(t, live)
		_, err := provider.Configure(t.Context(), &rpc.ConfigureRequest{})
		require.NoError(t, err)
		_, err = provider.Check(t.Context(), &rpc.CheckRequest{Urn: urn, Olds: withBytes(t, before), News: withBytes(t, after)})
		require.NoError(t, err)
		diff, err := provider.Diff(t.Context(), &rpc.DiffRequest{
			Urn: urn, Id: "id", Olds: withBytes(t, before), OldInputs: withBytes(t, before), News: withBytes(t, after),
		})
		require.NoError(t, err)
		assert.Equal(t, replaces, diff.GetReplaces(), "where the cloud has %q", live)
	}
}

func TestByteStringsReachTheEngineInTheirOwnEncoding(t *testing.T) {
	provider, want := blobStore(t, "\xff"), withBytes(t, "\xff")

	read, err := provider.Read(t.Context(), &rpc.ReadRequest{Urn: urn, Id: "id", Properties: want, Inputs: want})
	require.NoError(t, err)
	assert.Equal(t, want.AsMap(), read.GetProperties().AsMap())

	_, err = provider.Create(t.Context(), &rpc.CreateRequest{Urn: urn, Properties: want})
	details := status.Convert(err).Details()
	require.Len(t, details, 1, "%v", err)
	assert.Equal(t, want.AsMap(), details[0].(*rpc.ErrorResourceInitFailed).GetProperties().AsMap())
}
