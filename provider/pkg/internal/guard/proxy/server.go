package proxy

import (
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/secrets"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

var (
	guardedMethods = handlers("GetPluginInfo", "Parameterize", "Configure", "Check", "Diff", "Create", "Read", "Update", "Delete", "CheckConfig", "DiffConfig", "Construct", "Cancel")
	// With List, secretMethods are the others in which the engine sends secrets only to a plugin that accepts them.
	secretMethods = handlers("Invoke")

	guardedVerb    = regexp.MustCompile(`Parameterize|Config|Check|Diff|Create|Read|Update|Delete|Construct`)
	errUnknownCall = status.Error(codes.Unimplemented, "the guard does not know this call")
)

func handlers(names ...string) map[string]grpc.MethodHandler {
	service := &rpc.ResourceProvider_ServiceDesc
	found := map[string]grpc.MethodHandler{}
	for _, method := range service.Methods {
		if slices.Contains(names, method.MethodName) {
			found[path.Join("/", service.ServiceName, method.MethodName)] = method.Handler
		}
	}
	return found
}

// isNewerFormOfGuardedCall reports whether a call may take the place of one that the guard acts on, as CheckConfig2 does. The engine
// falls back on the older one.
func isNewerFormOfGuardedCall(method string) bool {
	service, name := path.Split(method)
	return guardedMethods[method] == nil && service == "/"+rpc.ResourceProvider_ServiceDesc.ServiceName+"/" && guardedVerb.MatchString(name)
}

func Refusal(reason error) error {
	return status.Error(codes.FailedPrecondition, "holdfast: "+reason.Error())
}

type router struct {
	plugin    client
	guarded   rpc.ResourceProviderServer
	pluginDir string

	probe            sync.Once
	hasGuard         bool
	protocolMismatch error
}

func newRouter(conn *grpc.ClientConn, dir string, wrap wrapper) *router {
	plugin := client{conn: conn}
	return &router{plugin: plugin, guarded: wrap(plugin), pluginDir: dir}
}

func (r *router) handle(_ any, engine grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(engine)
	handler := guardedMethods[method]
	if secrets.TakesMarksOff(r.guarded) && handler == nil {
		handler = secretMethods[method]
	}
	listsWithSecrets := method == rpc.ResourceProvider_List_FullMethodName && secrets.TakesMarksOff(r.guarded)
	switch {
	case method == rpc.ResourceProvider_Handshake_FullMethodName:
		return answerWithPluginMetadata(engine, method, func(ctx context.Context) (any, error) { return r.handshake(ctx, engine) })
	case isNewerFormOfGuardedCall(method):
		return errUnknownCall
	case listsWithSecrets && !r.pluginHasGuard(engine.Context()):
		streams := rpc.ResourceProvider_ServiceDesc.Streams
		return streams[slices.IndexFunc(streams, func(s grpc.StreamDesc) bool { return s.StreamName == "List" })].Handler(r.guarded, engine)
	case handler != nil && !r.pluginHasGuard(engine.Context()):
		return answerWithPluginMetadata(engine, method, func(ctx context.Context) (any, error) {
			return handler(r.guarded, ctx, engine.RecvMsg, bytesFromEngine)
		})
	case method == rpc.ResourceProvider_Configure_FullMethodName && r.protocolMismatch != nil:
		return r.protocolMismatch
	}
	return Forward(r.plugin.conn, method, engine)
}

func answerWithPluginMetadata(engine grpc.ServerStream, method string, decide func(context.Context) (any, error)) error {
	reply := &replyMetadata{method: method}
	response, err := decide(context.WithValue(engine.Context(), replyMetadataKey{}, reply))
	reply.mu.Lock()
	defer reply.mu.Unlock()
	_ = engine.SetHeader(reply.header) // It fails only when the call has ended.
	engine.SetTrailer(reply.trailer)
	if err != nil {
		return err
	}
	return engine.SendMsg(response)
}

// handshake tells the plugin its own folder, where the engine names the shim's. The guard
// sees it in any case, since the answer says whether the plugin accepts secrets.
func (r *router) handshake(ctx context.Context, engine grpc.ServerStream) (*rpc.ProviderHandshakeResponse, error) {
	var req rpc.ProviderHandshakeRequest
	if err := engine.RecvMsg(&req); err != nil {
		return nil, err
	}
	if req.RootDirectory != nil {
		req.RootDirectory = &r.pluginDir
	}
	if req.ProgramDirectory != nil {
		req.ProgramDirectory = &r.pluginDir
	}
	resp, err := r.guarded.Handshake(ctx, &req)
	if err == nil && secrets.TakesMarksOff(r.guarded) && r.pluginHasGuard(ctx) {
		resp.AcceptSecrets = false // Its calls go round our guard, so its own answer stands.
	}
	return resp, err
}

// pluginHasGuard asks at the first call that matters, since the handshake must come before any other.
// A plugin that does not answer is taken to have no guard.
func (r *router) pluginHasGuard(ctx context.Context) bool {
	r.probe.Do(func() {
		var header metadata.MD
		_, err := rpc.NewResourceProviderClient(r.plugin.conn).GetPluginInfo(WithIncomingMetadata(ctx), &emptypb.Empty{}, grpc.Header(&header))
		versions := header.Get(protocol.VersionHeader)
		r.hasGuard = err == nil && len(versions) > 0
		// A guard from version 2 on tells for itself. The error of a request that cannot be read is left to it too.
		if request, _ := pulumi.RequestOfRun(); r.hasGuard && versions[0] == "1" && request.Phase != "" {
			r.protocolMismatch = Refusal(protocol.Mismatch(filepath.Base(r.pluginDir), true))
		}
	})
	return r.hasGuard
}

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
	err := c.conn.Invoke(WithIncomingMetadata(ctx), method, request, response, grpc.Header(&header), grpc.Trailer(&trailer))
	if reply, ok := ctx.Value(replyMetadataKey{}).(*replyMetadata); ok && reply.method == method {
		reply.mu.Lock()
		reply.header, reply.trailer = withoutTransportKeys(header), withoutTransportKeys(trailer)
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
	items, err := rpc.NewResourceProviderClient(c.conn).List(WithIncomingMetadata(engine.Context()), req)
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
