package proxy

import (
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

func TestAPluginGetsSecretsOnlyAsItTakesThem(t *testing.T) {
	secret, err := structpb.NewStruct(map[string]any{"a": map[string]any{resource.SigKey: resource.SecretSig, "value": "swordfish"}})
	require.NoError(t, err)
	plain, err := structpb.NewStruct(map[string]any{"a": "swordfish"})
	require.NoError(t, err)
	for _, accepts := range []bool{false, true} {
		var received sync.Map
		engine := rpc.NewResourceProviderClient(connect(t, func(method string, s grpc.ServerStream) error {
			var f Frame
			assert.NoError(t, s.RecvMsg(&f))
			received.Store(method, textOf(f))
			switch method {
			case rpc.ResourceProvider_Configure_FullMethodName:
				return s.SendMsg(&rpc.ConfigureResponse{AcceptSecrets: accepts})
			case rpc.ResourceProvider_Invoke_FullMethodName:
				return s.SendMsg(&rpc.InvokeResponse{Return: plain})
			}
			return s.SendMsg(&Frame{})
		}))
		configured, err := engine.Configure(t.Context(), &rpc.ConfigureRequest{})
		require.NoError(t, err)
		assert.True(t, configured.GetAcceptSecrets())

		invoked, err := engine.Invoke(t.Context(), &rpc.InvokeRequest{Args: secret})
		require.NoError(t, err)
		assert.Equal(t, !accepts, invoked.GetReturn().GetFields()["a"].GetStructValue() != nil, "the engine no longer marks the result")
		items, err := engine.List(t.Context(), &rpc.ListRequest{Query: secret})
		require.NoError(t, err)
		_, err = items.Recv()
		require.NoError(t, err)
		_, err = items.Recv()
		require.ErrorIs(t, err, io.EOF)
		_, err = engine.Create(t.Context(), &rpc.CreateRequest{Urn: urn, Properties: secret, Preview: true})
		require.NoError(t, err)
		_, err = engine.Call(t.Context(), &rpc.CallRequest{Args: secret})
		require.NoError(t, err)
		_, err = engine.Construct(t.Context(), &rpc.ConstructRequest{Inputs: secret})
		assert.Equal(t, accepts, err == nil, "a component would hand the secret on in plain text")

		for method, marked := range map[string]bool{"Invoke": accepts, "List": accepts, "Create": accepts, "Call": true} {
			got, _ := received.Load("/pulumirpc.ResourceProvider/" + method)
			assert.Contains(t, got, "swordfish", method)
			assert.Equal(t, marked, strings.Contains(got.(string), resource.SecretSig), method)
		}
	}
}

func TestAPluginWithItsOwnGuardAnswersForSecretsItself(t *testing.T) {
	answer, err := rpc.NewResourceProviderClient(connect(t, func(_ string, s grpc.ServerStream) error {
		assert.NoError(t, s.SetHeader(metadata.Pairs(protocol.VersionHeader, "1")))
		return s.SendMsg(&Frame{})
	})).Handshake(t.Context(), &rpc.ProviderHandshakeRequest{})
	require.NoError(t, err)
	assert.False(t, answer.GetAcceptSecrets())
}
