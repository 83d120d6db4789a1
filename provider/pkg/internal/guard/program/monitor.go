package program

import (
	"context"
	"slices"
	"strings"
	"sync"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/proxy"
)

// A monitor relays the program's calls to the engine's resource monitor.
//
// It edits each registration on its way. That is not enough once the program has a transform, which may change
// the options afterwards, or a remote component, which registers its children with the engine directly. From then
// on a stack transform does the work, at the price of one more call for each resource.
type monitor struct {
	options *options
	engine  *grpc.ClientConn
	server  *grpc.Server
	address string

	mu           sync.Mutex
	transforming bool
	// transforms are the program's stack transforms. The engine runs them in the order of their registration,
	// and ours must be the last, so ours runs them.
	transforms []transform
}

type transform struct {
	conn  *grpc.ClientConn
	token string
}

func newMonitor(engine string, options *options) (*monitor, error) {
	conn, err := proxy.Dial(engine)
	if err != nil {
		return nil, err
	}
	conn.Connect()
	m := &monitor{options: options, engine: conn}
	m.server = proxy.NewServer(m.handle)
	address, err := proxy.Listen(m.server)
	m.address = address.String()
	return m, err
}

func (m *monitor) close() {
	m.server.Stop()
	_ = m.engine.Close() // It fails only when it is closed already.
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, t := range m.transforms {
		_ = t.conn.Close()
	}
}

func (m *monitor) handle(_ any, call grpc.ServerStream) (err error) {
	ctx := call.Context()
	method, _ := grpc.MethodFromServerStream(call)
	switch method {
	case rpc.Callbacks_Invoke_FullMethodName:
		return m.invoke(call)
	case rpc.ResourceMonitor_RegisterStackTransform_FullMethodName:
		return m.addTransform(call)
	case rpc.ResourceMonitor_Call_FullMethodName: // A method, too, may register resources.
		_, err = m.installTransformIf(ctx, true)
	case rpc.ResourceMonitor_RegisterPackage_FullMethodName:
		var req rpc.RegisterPackageRequest
		if call, err = proxy.Peek(call, &req); err == nil {
			m.options.plugins.addPackage(&req)
		}
	case rpc.ResourceMonitor_RegisterResource_FullMethodName:
		var req rpc.RegisterResourceRequest
		call, err = proxy.Edit(call, &req, func() (bool, error) { return m.editRegistration(ctx, &req) })
		call = m.options.recordUnguardedID(m.options.urn(req.GetParent(), req.GetType(), req.GetName()), nodeRuntimeHeader{call})
	case rpc.ResourceMonitor_SignalAndWaitForShutdown_FullMethodName: // The deletions begin with this call.
		err = m.options.refuseRemovalsOnce()
	}
	if err != nil {
		return err
	}
	return proxy.Forward(m.engine, method, call)
}

// nodeRuntimeHeader is a call that says if it is from Node.js. The engine reads the aliases of older Node.js SDKs
// differently, and tells them by their user agent, which no relay can pass on.
// See requestFromNodeJS in https://github.com/pulumi/pulumi/blob/v3.246.0/pkg/resource/deploy/source_eval.go.
type nodeRuntimeHeader struct{ grpc.ServerStream }

func (n nodeRuntimeHeader) Context() context.Context {
	ctx := n.ServerStream.Context()
	md, _ := metadata.FromIncomingContext(ctx)
	if agent := md.Get("user-agent"); len(agent) == 1 && strings.HasPrefix(agent[0], "grpc-node-js/") && md["pulumi-runtime"] == nil {
		md.Set("pulumi-runtime", "nodejs")
		return metadata.NewIncomingContext(ctx, md)
	}
	return ctx
}

func (m *monitor) editRegistration(ctx context.Context, req *rpc.RegisterResourceRequest) (bool, error) {
	urn := m.options.urn(req.GetParent(), req.GetType(), req.GetName())
	own, changed := m.options.keepFromInheriting(urn, req)
	if later, err := m.installTransformIf(ctx, req.GetRemote() || len(req.GetTransforms()) > 0); later || err != nil {
		return changed, err
	}
	opts := &rpc.TransformResourceOptions{
		Protect: own, AdditionalSecretOutputs: req.GetAdditionalSecretOutputs(), Aliases: req.GetAliases(), Version: req.GetVersion(),
	}
	edited, err := m.options.addProtectAndAliases(urn, req.GetCustom(), opts)
	if edited {
		req.AdditionalSecretOutputs, req.Aliases = opts.GetAdditionalSecretOutputs(), opts.GetAliases()
		if opts.Protect != nil {
			req.Protect = opts.Protect
		}
	}
	return changed || edited, err
}

// acceptsByteString is a field of Callback that is newer than our copy of the protocol. Without it, the engine fails a
// resource whose inputs are not UTF-8. Our transform decodes no input.
var acceptsByteString = protowire.AppendVarint(protowire.AppendTag(nil, 3, protowire.VarintType), 1)

func (m *monitor) installTransformIf(ctx context.Context, needed bool) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if needed && !m.transforming {
		callback := &rpc.Callback{Target: m.address, Token: "holdfast"}
		callback.ProtoReflect().SetUnknown(acceptsByteString)
		if _, err := rpc.NewResourceMonitorClient(m.engine).RegisterStackTransform(ctx, callback); err != nil {
			return false, err
		}
		m.transforming = true
	}
	return m.transforming, nil
}

func (m *monitor) addTransform(call grpc.ServerStream) error {
	var callback rpc.Callback
	if err := call.RecvMsg(&callback); err != nil {
		return err
	}
	if _, err := m.installTransformIf(call.Context(), true); err != nil {
		return err
	}
	conn, err := proxy.Dial(callback.GetTarget())
	if err != nil {
		return err
	}
	m.mu.Lock()
	m.transforms = append(m.transforms, transform{conn, callback.GetToken()})
	m.mu.Unlock()
	return call.SendMsg(&emptypb.Empty{})
}

func (m *monitor) invoke(call grpc.ServerStream) error {
	var invocation rpc.CallbackInvokeRequest
	if err := call.RecvMsg(&invocation); err != nil {
		return err
	}
	var req rpc.TransformRequest
	if err := proto.Unmarshal(invocation.GetRequest(), &req); err != nil {
		return err
	}
	urn := m.options.urn(req.GetParent(), req.GetType(), req.GetName())
	given := req.GetOptions().Protect
	m.options.hideOurFalse(urn, &req)
	answer, err := m.runTransforms(proxy.WithIncomingMetadata(call.Context()), &req)
	if err != nil {
		return err
	}
	if _, err := m.options.addProtectAndAliases(urn, req.GetCustom(), answer.Options); err != nil {
		return err
	}
	if answer.Options.Protect == nil && given != nil && !*given {
		answer.Options.Protect = given
	}
	data, err := proto.Marshal(answer)
	if err != nil {
		return err
	}
	return call.SendMsg(&rpc.CallbackInvokeResponse{Response: data})
}

// runTransforms chains the program's stack transforms as the engine does: what an answer leaves out stays as it was.
func (m *monitor) runTransforms(ctx context.Context, req *rpc.TransformRequest) (*rpc.TransformResponse, error) {
	m.mu.Lock()
	transforms := slices.Clone(m.transforms)
	m.mu.Unlock()
	all := &rpc.TransformResponse{Options: req.GetOptions()}
	for _, t := range transforms {
		data, err := proto.Marshal(req)
		if err != nil {
			return nil, err
		}
		answer, err := rpc.NewCallbacksClient(t.conn).Invoke(ctx, &rpc.CallbackInvokeRequest{Token: t.token, Request: data})
		if err != nil {
			return nil, err
		}
		var one rpc.TransformResponse
		if err := proto.Unmarshal(answer.GetResponse(), &one); err != nil {
			return nil, err
		}
		if one.Options != nil {
			req.Options, all.Options = one.Options, one.Options
		}
		if one.Properties != nil {
			req.Properties, all.Properties = one.Properties, one.Properties
		}
	}
	return all, nil
}
