// Package proxy serves an installed provider plugin to the engine from behind the guard.
//
// The calls that the guard acts on are decoded. Every other call, known or not, unary or streaming,
// passes as raw frames, and so does every call to a plugin that has the guard already.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"sync"

	host "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type Provider struct {
	Name     string
	FindPath func(hint plugins.VersionHint) (string, error)
	// AnyVersion is set if the shim serves many versions. Only then does FindPath get a hint.
	AnyVersion bool
}

func Serve(p Provider, args []string, catalog *rules.Catalog) (int, error) {
	if len(args) == 0 {
		return 1, errors.New("a provider's shim needs the engine's address")
	}
	open := func(hint plugins.VersionHint) (*Plugin, *router, error) { return p.open(hint, args, catalog) }
	if p.AnyVersion {
		return serveLate(open)
	}
	plugin, routes, err := open(plugins.VersionHint{})
	if err != nil {
		// Were the shim to exit, the engine would tell the user to report a bug in the provider.
		return serveLate(func(plugins.VersionHint) (*Plugin, *router, error) { return nil, nil, err })
	}
	// Another plugin may need the handshake first, or the folder that we put into it.
	isOurs := project.Plugin{Name: p.Name}.HasHoldfastPlugin() && plugin.Conn != nil && routes.pluginHasGuard(context.Background())
	if isOurs && routes.protocolMismatch == nil {
		return plugin.ServeDirectly()
	}
	return plugin.Serve(routes.handle)
}

func (p Provider) open(hint plugins.VersionHint, args []string, catalog *rules.Catalog) (*Plugin, *router, error) {
	exempt, err := pulumi.ExemptionsOfRun(".")
	if err != nil {
		return nil, nil, err
	}
	path, err := p.FindPath(hint)
	if err == nil && project.IsSourceFolder(filepath.Dir(path), p.Name) {
		err = plugins.Refusal(p.Name, "it is source code that a language host runs", "")
	}
	if err != nil {
		return nil, nil, err
	}
	wrap, err := guardFor(p.Name, args[len(args)-1], catalog, exempt)
	if err != nil {
		return nil, nil, err
	}
	plugin, err := StartPlugin(path, args, grpc.WithUnaryInterceptor(bytesToPlugin))
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start the provider %q: %w", p.Name, err)
	}
	return plugin, newRouter(plugin.Conn, filepath.Dir(path), wrap), nil
}

type wrapper func(rpc.ResourceProviderServer) rpc.ResourceProviderServer

func guardFor(name, engine string, catalog *rules.Catalog, exempt project.Exemptions) (wrapper, error) {
	if exempt[name] { // A run has no shim for such a provider, but a project may.
		return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return inner }, nil
	}
	client, err := host.NewHostClient(engine)
	if err != nil {
		return nil, err
	}
	opts := provider.Options{Name: name, Log: client.Log, DeclarationsOf: catalog.For}
	if opts.Declarations, err = catalog.For(name); err != nil {
		return nil, err
	}
	return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return provider.Wrap(inner, opts) }, nil
}

// anyVersion satisfies the engine, which warns of a plugin that says a lower version than it asked for.
const anyVersion = "999999.0.0"

// A lazyProvider starts its plugin only when it is first asked to do something. The engine does not tell a plugin
// which version it wants, but that call has it, if it is about the provider's configuration. For a parameterized
// package that is the package's version, and the plugin's has to be looked up.
type lazyProvider struct {
	open    func(plugins.VersionHint) (*Plugin, *router, error)
	started chan *Plugin

	mu sync.Mutex
	// handshake is the engine's, which the plugin gets late. Its answer goes back with that to Configure, where
	// the engine looks if there was no handshake.
	handshake         grpc.ServerStream
	abilities         *rpc.ConfigureResponse
	earlyParameterize grpc.ServerStream
	router            *router
	err               error
}

func serveLate(open func(plugins.VersionHint) (*Plugin, *router, error)) (int, error) {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l := &lazyProvider{open: open, started: make(chan *Plugin, 1)}
	return announcePortAndServe(l.handle, func() int {
		select {
		case plugin := <-l.started:
			return plugin.Wait()
		case <-interrupted.Done():
		case <-EngineGone():
		}
		return 1
	})
}

func (l *lazyProvider) handle(_ any, call grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(call)
	call, err := l.answerOrAwaitPlugin(method, call)
	if call == nil || err != nil {
		return err
	}
	if method == rpc.ResourceProvider_Configure_FullMethodName && l.abilities != nil {
		call = callWithExtendedAnswer{call, l.abilities}
	}
	return l.router.handle(nil, call)
}

func (l *lazyProvider) answerOrAwaitPlugin(method string, call grpc.ServerStream) (_ grpc.ServerStream, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isNewerFormOfGuardedCall(method) {
		return nil, errUnknownCall
	}
	if l.router != nil {
		return call, nil
	}
	var (
		check        rpc.CheckRequest
		configure    rpc.ConfigureRequest
		parameterize rpc.ParameterizeRequest
	)
	switch method {
	case rpc.ResourceProvider_Handshake_FullMethodName:
		l.handshake, err = Peek(call, &rpc.ProviderHandshakeRequest{})
		return nil, cmp.Or(err, status.Error(codes.Unimplemented, "no handshake"))
	case rpc.ResourceProvider_GetPluginInfo_FullMethodName:
		return nil, call.SendMsg(&rpc.PluginInfo{Version: anyVersion})
	case rpc.ResourceProvider_Cancel_FullMethodName:
		return nil, call.SendMsg(&emptypb.Empty{})
	case rpc.ResourceProvider_Parameterize_FullMethodName:
		call, err = Peek(call, &parameterize)
		if value := parameterize.GetValue(); err == nil && value != nil && l.earlyParameterize == nil {
			l.earlyParameterize = call
			return nil, call.SendMsg(&rpc.ParameterizeResponse{Name: value.GetName(), Version: value.GetVersion()})
		}
	case rpc.ResourceProvider_CheckConfig_FullMethodName:
		call, err = Peek(call, &check)
	case rpc.ResourceProvider_Configure_FullMethodName:
		call, err = Peek(call, &configure)
	}
	if err != nil {
		return nil, err
	}
	if l.err == nil {
		var hint plugins.VersionHint
		if l.earlyParameterize == nil {
			hint.Version = cmp.Or(check.GetNews(), configure.GetArgs()).GetFields()["version"].GetStringValue()
		}
		// The program's providers are checked first. One that is just configured comes from the state.
		hint.StoredProvider, _ = providers.ParseReference(configure.GetUrn() + resource.URNNameDelimiter + configure.GetId())
		l.err = l.start(call.Context(), hint)
	}
	if l.err != nil {
		return nil, Refusal(l.err)
	}
	return call, nil
}

func (l *lazyProvider) start(ctx context.Context, hint plugins.VersionHint) error {
	plugin, router, err := l.open(hint)
	if err != nil {
		return err
	}
	l.started <- plugin
	if plugin.Conn == nil {
		return errors.New("the provider's plugin did not start")
	}
	if l.handshake != nil {
		switch answer, err := router.handshake(ctx, l.handshake); {
		case err == nil:
			l.abilities = &rpc.ConfigureResponse{
				AcceptSecrets: answer.GetAcceptSecrets(), AcceptResources: answer.GetAcceptResources(), AcceptOutputs: answer.GetAcceptOutputs(),
				SupportsAutonamingConfiguration: answer.GetSupportsAutonamingConfiguration(), SupportsPreview: true,
			}
		case status.Code(err) != codes.Unimplemented:
			return err
		}
	}
	if l.earlyParameterize != nil {
		if err := router.handle(nil, callAlreadyAnswered{l.earlyParameterize}); err != nil {
			return err
		}
	}
	l.router = router
	return nil
}

type callAlreadyAnswered struct{ grpc.ServerStream }

func (a callAlreadyAnswered) Context() context.Context {
	return context.WithoutCancel(a.ServerStream.Context())
}
func (callAlreadyAnswered) SetHeader(metadata.MD) error  { return nil }
func (callAlreadyAnswered) SendHeader(metadata.MD) error { return nil }
func (callAlreadyAnswered) SetTrailer(metadata.MD)       {}
func (callAlreadyAnswered) SendMsg(any) error            { return nil }

// callWithExtendedAnswer is a call whose answer gets more fields. In protobuf's encoding, that is to append them.
type callWithExtendedAnswer struct {
	grpc.ServerStream
	more proto.Message
}

func (m callWithExtendedAnswer) SendMsg(answer any) error {
	data, err := Codec().Marshal(answer)
	if err != nil {
		return err
	}
	more, err := proto.Marshal(m.more)
	if err != nil {
		return err
	}
	return m.ServerStream.SendMsg(&Frame{Data: append(data, mem.SliceBuffer(more))})
}
