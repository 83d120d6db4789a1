package proxy

import (
	"context"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
)

const (
	limit = 400 << 20 // what the engine and plugins accept
	urn   = "urn:pulumi:test::app::demo:index:Thing::thing"
)

var (
	anyShape = &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}
	// methods are of each kind: decoded for the guard, rewritten, passed on, and from a later protocol.
	methods = []string{
		rpc.ResourceProvider_Parameterize_FullMethodName, rpc.ResourceProvider_Configure_FullMethodName,
		rpc.ResourceProvider_Check_FullMethodName, rpc.ResourceProvider_Diff_FullMethodName,
		rpc.ResourceProvider_Create_FullMethodName, rpc.ResourceProvider_Read_FullMethodName,
		rpc.ResourceProvider_Update_FullMethodName, rpc.ResourceProvider_Handshake_FullMethodName,
		rpc.ResourceProvider_Delete_FullMethodName, rpc.ResourceProvider_Cancel_FullMethodName,
		"/pulumirpc.ResourceProvider/Teleport", "/other.Service/Method",
	}
)

func serve(t *testing.T, server *grpc.Server) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

// connect returns an engine's connection to a plugin behind the proxy and the real guard.
func connect(t *testing.T, plugin func(method string, s grpc.ServerStream) error) *grpc.ClientConn {
	wrap, err := guardFor("demo", serve(t, grpc.NewServer()), nil, nil)
	require.NoError(t, err)
	return connectThrough(t, wrap, plugin)
}

func connectThrough(t *testing.T, wrap wrapper, plugin func(method string, s grpc.ServerStream) error) *grpc.ClientConn {
	conn, err := Dial(serve(t, grpc.NewServer(grpc.ForceServerCodecV2(Codec()), grpc.MaxRecvMsgSize(limit),
		grpc.UnknownServiceHandler(func(_ any, s grpc.ServerStream) error {
			method, _ := grpc.MethodFromServerStream(s)
			return plugin(method, s)
		}))), grpc.WithUnaryInterceptor(bytesToPlugin))
	require.NoError(t, err)
	engine, err := grpc.NewClient(serve(t, NewServer(newRouter(conn, "/real/plugin", wrap).handle)),
		grpc.WithTransportCredentials(insecure.NewCredentials()), rpcutil.GrpcChannelOptions(),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(Codec())))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, engine.Close()); assert.NoError(t, conn.Close()) })
	return engine
}

func echo(_ string, s grpc.ServerStream) error {
	for {
		var f Frame
		if s.RecvMsg(&f) != nil {
			return nil
		}
		if err := s.SendMsg(&f); err != nil {
			return err
		}
	}
}

func raw(text string) *Frame { return &Frame{Data: mem.BufferSlice{mem.SliceBuffer(text)}} }

func textOf(f Frame) string { return string(f.Data.Materialize()) }

// request is the least that the guard can expect of a call.
func request(method string) proto.Message {
	return map[string]proto.Message{
		"Check": &rpc.CheckRequest{Urn: urn}, "Diff": &rpc.DiffRequest{Urn: urn}, "Create": &rpc.CreateRequest{Urn: urn},
		"Read": &rpc.ReadRequest{Urn: urn}, "Update": &rpc.UpdateRequest{Urn: urn},
	}[method[strings.LastIndex(method, "/")+1:]]
}

func encoded(t *testing.T, message proto.Message) string {
	data, err := proto.Marshal(message)
	require.NoError(t, err)
	return string(data)
}

func TestFieldsFromALaterProtocolPassBothWays(t *testing.T) {
	field := string(protowire.AppendString(protowire.AppendTag(nil, 999, protowire.BytesType), "new"))
	var received sync.Map
	engine := connect(t, func(method string, s grpc.ServerStream) error {
		var f Frame
		if err := s.RecvMsg(&f); err != nil {
			return err
		}
		received.Store(method, textOf(f))
		return s.SendMsg(raw(field))
	})
	for _, method := range methods {
		var answer Frame
		sent := encoded(t, request(method)) + field
		require.NoError(t, engine.Invoke(t.Context(), method, raw(sent), &answer), method)
		got, _ := received.Load(method)
		assert.Equal(t, sent, got, method)
		assert.True(t, strings.HasSuffix(textOf(answer), field), method)
	}
}

func TestANewerFormOfAGuardedCallIsUnimplemented(t *testing.T) {
	engine := connect(t, echo)
	for _, name := range []string{"CheckConfig2", "DiffV2", "BatchDelete"} {
		err := engine.Invoke(t.Context(), "/pulumirpc.ResourceProvider/"+name, raw(""), new(Frame))
		assert.Equal(t, codes.Unimplemented, status.Code(err), name)
	}
}

func TestStatusesPassWithTheirDetails(t *testing.T) {
	state, err := structpb.NewStruct(map[string]any{"half": "done"})
	require.NoError(t, err)
	partial, err := status.New(codes.Unknown, "100% déjà\nfailed").
		WithDetails(&rpc.ErrorResourceInitFailed{Id: "id", Properties: state, Reasons: []string{"timeout"}})
	require.NoError(t, err)

	for _, want := range []*status.Status{partial, status.New(codes.Unimplemented, "not here")} {
		engine := connect(t, func(string, grpc.ServerStream) error { return want.Err() })
		for _, method := range methods {
			got := status.Convert(engine.Invoke(t.Context(), method, raw(encoded(t, request(method))), &Frame{}))
			assert.True(t, proto.Equal(want.Proto(), got.Proto()), "%s: %v", method, got.Proto())
		}
	}
}

func TestMetadataPassesBothWays(t *testing.T) {
	for _, failure := range []error{nil, status.Error(codes.Aborted, "no")} {
		engine := connect(t, func(method string, s grpc.ServerStream) error {
			trace := metadata.ValueFromIncomingContext(s.Context(), "trace")
			if trace[0] != method { // The guard's own question.
				return s.SendMsg(&Frame{})
			}
			s.SetTrailer(metadata.Pairs("last-bin", "\x00\xff"))
			if err := s.SetHeader(metadata.MD{"seen": trace}); err != nil || failure != nil {
				return failure
			}
			return s.SendMsg(&Frame{})
		})
		for _, method := range methods {
			var header, trailer metadata.MD
			ctx := metadata.AppendToOutgoingContext(t.Context(), "trace", method, "trace", "b")
			err := engine.Invoke(ctx, method, raw(encoded(t, request(method))), &Frame{}, grpc.Header(&header), grpc.Trailer(&trailer))
			assert.Equal(t, status.Code(failure), status.Code(err), method)
			assert.Equal(t, []string{method, "b"}, header.Get("seen"), method)
			assert.Equal(t, []string{"\x00\xff"}, trailer.Get("last-bin"), method)
		}
	}
}

func TestAStreamPassesMessageByMessage(t *testing.T) {
	engine := connect(t, echo)
	for _, method := range []string{rpc.ResourceProvider_List_FullMethodName, "/pulumirpc.ResourceProvider/Chat"} {
		stream, err := engine.NewStream(t.Context(), anyShape, method)
		require.NoError(t, err)
		for _, text := range []string{"not protobuf", "", strings.Repeat("long", 100_000)} {
			var answer Frame
			require.NoError(t, stream.SendMsg(raw(text)))
			require.NoError(t, stream.RecvMsg(&answer))
			assert.Equal(t, text, textOf(answer))
		}
		require.NoError(t, stream.CloseSend())
		assert.ErrorIs(t, stream.RecvMsg(&Frame{}), io.EOF)
	}
}

func TestAMessageOf400MiBPassesBothWays(t *testing.T) {
	mebibyte, huge := mem.SliceBuffer(strings.Repeat("x", 1<<20)), &Frame{}
	for range limit >> 20 {
		huge.Data = append(huge.Data, mebibyte)
	}
	var answer Frame
	require.NoError(t, connect(t, echo).Invoke(t.Context(), rpc.ResourceProvider_GetSchema_FullMethodName, huge, &answer))
	assert.Equal(t, limit, answer.Data.Len())
}

func TestParameterizePassesAboveTheDefaultSizeLimit(t *testing.T) {
	value := []byte(strings.Repeat("x", 8<<20))
	engine := connect(t, func(_ string, s grpc.ServerStream) error {
		var req rpc.ParameterizeRequest
		if err := s.RecvMsg(&req); err != nil {
			return err
		}
		return s.SendMsg(&rpc.ParameterizeResponse{Name: req.GetValue().GetName(), Version: string(req.GetValue().GetValue())})
	})
	answer, err := rpc.NewResourceProviderClient(engine).Parameterize(t.Context(), &rpc.ParameterizeRequest{
		Parameters: &rpc.ParameterizeRequest_Value{Value: &rpc.ParameterizeRequest_ParametersValue{Name: "sub", Value: value}},
	})
	require.NoError(t, err)
	assert.Equal(t, "sub", answer.GetName())
	assert.Len(t, answer.GetVersion(), len(value))
}

func TestCancelReachesAPluginThatIsBusy(t *testing.T) {
	busy, cancelled := make(chan struct{}), make(chan struct{})
	provider := rpc.NewResourceProviderClient(connect(t, func(method string, s grpc.ServerStream) error {
		switch method {
		case rpc.ResourceProvider_Create_FullMethodName:
			close(busy)
			<-cancelled
			return status.Error(codes.Aborted, "gave up")
		case rpc.ResourceProvider_Cancel_FullMethodName:
			close(cancelled)
		}
		return s.SendMsg(&Frame{})
	}))
	created := make(chan error)
	go func() {
		_, err := provider.Create(t.Context(), &rpc.CreateRequest{Urn: urn})
		created <- err
	}()
	<-busy
	_, err := provider.Cancel(t.Context(), &emptypb.Empty{})
	require.NoError(t, err)
	assert.ErrorContains(t, <-created, "gave up")
}

func TestACallThatTheEngineAbandonsEndsInThePlugin(t *testing.T) {
	for _, abandoned := range []string{rpc.ResourceProvider_Create_FullMethodName, rpc.ResourceProvider_Delete_FullMethodName} {
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		engine := connect(t, func(method string, s grpc.ServerStream) error {
			if method == abandoned {
				cancel()
				<-s.Context().Done()
				ended <- s.Context().Err()
			}
			return s.SendMsg(&Frame{})
		})
		require.Error(t, engine.Invoke(ctx, abandoned, raw(encoded(t, request(abandoned))), &Frame{}))
		assert.ErrorIs(t, <-ended, context.Canceled)
	}
}

func TestTheHandshakeComesFirstAndNamesTheRealFolder(t *testing.T) {
	var got rpc.ProviderHandshakeRequest
	engine := connect(t, func(method string, s grpc.ServerStream) error {
		assert.Equal(t, rpc.ResourceProvider_Handshake_FullMethodName, method)
		assert.NoError(t, s.RecvMsg(&got))
		return s.SendMsg(&rpc.ProviderHandshakeResponse{AcceptSecrets: true})
	})
	shim := "/shim"
	answer, err := rpc.NewResourceProviderClient(engine).Handshake(t.Context(),
		&rpc.ProviderHandshakeRequest{EngineAddress: "engine", RootDirectory: &shim, ProgramDirectory: &shim})
	require.NoError(t, err)
	assert.True(t, answer.GetAcceptSecrets())
	assert.Equal(t, []string{"engine", "/real/plugin", "/real/plugin"},
		[]string{got.GetEngineAddress(), got.GetRootDirectory(), got.GetProgramDirectory()})
}

func TestOnlyAPluginWithoutTheGuardGetsOne(t *testing.T) {
	refuseAll := func(rpc.ResourceProviderServer) rpc.ResourceProviderServer {
		return rpc.UnimplementedResourceProviderServer{}
	}
	for header, want := range map[string]codes.Code{protocol.VersionHeader: codes.OK, "other": codes.Unimplemented} {
		engine := connectThrough(t, refuseAll, func(_ string, s grpc.ServerStream) error {
			assert.NoError(t, s.SetHeader(metadata.Pairs(header, "1")))
			return s.SendMsg(&Frame{})
		})
		_, err := rpc.NewResourceProviderClient(engine).Diff(t.Context(), &rpc.DiffRequest{Urn: urn})
		assert.Equal(t, want, status.Code(err), header)
	}
}

func TestAGuardTooOldForTheCommandStopsItsRun(t *testing.T) {
	variable, _, err := protocol.Request{Phase: protocol.Preview}.WriteFile(t.TempDir())
	require.NoError(t, err)
	configure := func(version string) error {
		engine := connect(t, func(_ string, s grpc.ServerStream) error {
			assert.NoError(t, s.SetHeader(metadata.Pairs(protocol.VersionHeader, version)))
			return s.SendMsg(&Frame{})
		})
		_, err := rpc.NewResourceProviderClient(engine).Configure(t.Context(), &rpc.ConfigureRequest{})
		return err
	}
	assert.NoError(t, configure("1"), "a plain pulumi asks nothing of it")
	t.Setenv(protocol.Variable, strings.TrimPrefix(variable, protocol.Variable+"="))
	assert.ErrorContains(t, configure("1"), "upgrade the plugin")
	assert.NoError(t, configure(strconv.Itoa(protocol.Version)))
}
