package proxy

import (
	"context"
	"errors"
	"io"
	"sync"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/emptypb"
)

// client presents the plugin's process as the server that the guard wraps. It has the methods that
// the guard calls; the engine's other calls never come this way.
type client struct {
	rpc.UnimplementedResourceProviderServer
	conn *grpc.ClientConn
}

// replyMetadata is the header and trailer of the plugin's last answer to the method that the engine
// called. The guard may ask several times, and other things besides, before it answers once.
type replyMetadata struct {
	method string

	mu              sync.Mutex
	header, trailer metadata.MD
}

type replyMetadataKey struct{}

func invoke[Response any](ctx context.Context, c client, method string, request any) (*Response, error) {
	var header, trailer metadata.MD
	response := new(Response)
	err := c.conn.Invoke(Outgoing(ctx), method, request, response, grpc.Header(&header), grpc.Trailer(&trailer))
	if reply, ok := ctx.Value(replyMetadataKey{}).(*replyMetadata); ok && reply.method == method {
		reply.mu.Lock()
		reply.header, reply.trailer = OwnKeys(header), OwnKeys(trailer)
		reply.mu.Unlock()
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}

func (c client) Handshake(ctx context.Context, req *rpc.ProviderHandshakeRequest) (*rpc.ProviderHandshakeResponse, error) {
	return invoke[rpc.ProviderHandshakeResponse](ctx, c, rpc.ResourceProvider_Handshake_FullMethodName, req)
}

func (c client) GetPluginInfo(ctx context.Context, req *emptypb.Empty) (*rpc.PluginInfo, error) {
	return invoke[rpc.PluginInfo](ctx, c, rpc.ResourceProvider_GetPluginInfo_FullMethodName, req)
}

func (c client) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	return invoke[emptypb.Empty](ctx, c, rpc.ResourceProvider_Cancel_FullMethodName, req)
}

func (c client) Parameterize(ctx context.Context, req *rpc.ParameterizeRequest) (*rpc.ParameterizeResponse, error) {
	return invoke[rpc.ParameterizeResponse](ctx, c, rpc.ResourceProvider_Parameterize_FullMethodName, req)
}

func (c client) GetSchema(ctx context.Context, req *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	return invoke[rpc.GetSchemaResponse](ctx, c, rpc.ResourceProvider_GetSchema_FullMethodName, req)
}

func (c client) GetMapping(ctx context.Context, req *rpc.GetMappingRequest) (*rpc.GetMappingResponse, error) {
	return invoke[rpc.GetMappingResponse](ctx, c, rpc.ResourceProvider_GetMapping_FullMethodName, req)
}

func (c client) Configure(ctx context.Context, req *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return invoke[rpc.ConfigureResponse](ctx, c, rpc.ResourceProvider_Configure_FullMethodName, req)
}

func (c client) Check(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return invoke[rpc.CheckResponse](ctx, c, rpc.ResourceProvider_Check_FullMethodName, req)
}

func (c client) Diff(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return invoke[rpc.DiffResponse](ctx, c, rpc.ResourceProvider_Diff_FullMethodName, req)
}

func (c client) Create(ctx context.Context, req *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	return invoke[rpc.CreateResponse](ctx, c, rpc.ResourceProvider_Create_FullMethodName, req)
}

func (c client) Read(ctx context.Context, req *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	return invoke[rpc.ReadResponse](ctx, c, rpc.ResourceProvider_Read_FullMethodName, req)
}

func (c client) Update(ctx context.Context, req *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	return invoke[rpc.UpdateResponse](ctx, c, rpc.ResourceProvider_Update_FullMethodName, req)
}

func (c client) Delete(ctx context.Context, req *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return invoke[emptypb.Empty](ctx, c, rpc.ResourceProvider_Delete_FullMethodName, req)
}

func (c client) CheckConfig(ctx context.Context, req *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return invoke[rpc.CheckResponse](ctx, c, rpc.ResourceProvider_CheckConfig_FullMethodName, req)
}

func (c client) DiffConfig(ctx context.Context, req *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	return invoke[rpc.DiffResponse](ctx, c, rpc.ResourceProvider_DiffConfig_FullMethodName, req)
}

func (c client) Construct(ctx context.Context, req *rpc.ConstructRequest) (*rpc.ConstructResponse, error) {
	return invoke[rpc.ConstructResponse](ctx, c, rpc.ResourceProvider_Construct_FullMethodName, req)
}

func (c client) Invoke(ctx context.Context, req *rpc.InvokeRequest) (*rpc.InvokeResponse, error) {
	return invoke[rpc.InvokeResponse](ctx, c, rpc.ResourceProvider_Invoke_FullMethodName, req)
}

func (c client) List(req *rpc.ListRequest, engine grpc.ServerStreamingServer[rpc.ListResponse]) error {
	items, err := rpc.NewResourceProviderClient(c.conn).List(Outgoing(engine.Context()), req)
	for err == nil {
		var item *rpc.ListResponse
		if item, err = items.Recv(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = engine.Send(item)
		}
	}
	return err
}
