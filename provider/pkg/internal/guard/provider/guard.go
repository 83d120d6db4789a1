// Package provider is the guard's side of a provider: it takes the engine's calls, has package decide rule on them,
// and passes on to the provider what is left.
package provider

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decide"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/secrets"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

type Options struct {
	// Name is the provider's package name, such as azure-native.
	Name         string
	Declarations rules.Declarations
	// DeclarationsOf, if set, gives the declarations of the package that Parameterize turns the provider into.
	DeclarationsOf func(name string) (rules.Declarations, error)
	InSet          func(token string, path resource.PropertyPath) bool
	Log            func(ctx context.Context, severity diag.Severity, urn resource.URN, message string) error
}

// Wrap returns inner behind the guard. It looks for holdfast.yaml from the working directory up.
func Wrap(inner pulumirpc.ResourceProviderServer, opts Options) pulumirpc.ResourceProviderServer {
	var engine journal.Engine = noCLIEngine{}
	if e := pulumi.FindEngine(); e != nil {
		engine = e
	}
	// Outside the guard, which must see the values as the provider does.
	return secrets.AcceptingSecrets(newGuard(inner, opts, engine))
}

func newGuard(inner pulumirpc.ResourceProviderServer, opts Options, engine journal.Engine) *guard {
	if opts.Log == nil {
		opts.Log = func(context.Context, diag.Severity, resource.URN, string) error { return nil }
	}
	g := &guard{ResourceProviderServer: inner, opts: opts}
	g.mapping = sync.OnceValue(g.loadMapping)
	g.startRun(engine, false)
	return g
}

// A guard embeds the provider's server, so that every call and field it has no use for passes through.
type guard struct {
	pulumirpc.ResourceProviderServer
	opts Options

	subpackage atomic.Pointer[pulumirpc.ParameterizeResponse]
	configured atomic.Pointer[pulumirpc.ConfigureResponse]
	// configuredAsBase is set once it is configured under its own name. A package that comes after that only extends it.
	configuredAsBase atomic.Bool
	mapping          func() mapping

	run atomic.Pointer[run]
}

// A run is what lasts for one preview or update. Only an attached provider sees more than one.
type run struct {
	cancelled context.Context
	cancel    context.CancelFunc

	attached          bool
	engine            journal.Engine
	journal           func() *journal.Journal
	providerReference atomic.Pointer[string]
	configChange      configChange
	loadPolicyOnce    atomic.Pointer[func() (*decide.Policy, error)]
	runPolicy         atomic.Pointer[pulumi.RunPolicy]

	// doomedWithoutBackup is nil until the first Delete. The journal's lock guards it.
	doomedWithoutBackup []resource.URN

	progress progressByURN
	logged   sync.Map // URN and message → struct{}
}

func (g *guard) startRun(engine journal.Engine, attached bool) {
	r := &run{attached: attached, engine: engine}
	r.journal = sync.OnceValue(func() *journal.Journal {
		return journal.Open(r.engine, g.catalog(), g.requestIfLoaded().Phase == protocol.Preview)
	})
	r.cancelled, r.cancel = context.WithCancel(context.Background())
	g.run.Store(r)
}

func (g *guard) Attach(ctx context.Context, req *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	g.startRun(noCLIEngine{func(cause error) {
		_ = g.opts.Log(context.Background(), diag.Warning, "", explain.WarningOfNoState(cause))
	}}, true)
	return g.ResourceProviderServer.Attach(ctx, req)
}

func (g *guard) args() pulumi.Args { return g.run.Load().engine.Args() }

func holdfastError(err error) error { return fmt.Errorf("holdfast: %w", err) }

func (g *guard) GetPluginInfo(ctx context.Context, req *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	_ = grpc.SetHeader(ctx, metadata.Pairs(protocol.VersionHeader, strconv.Itoa(protocol.Version))) // fails only for a call that did not come over gRPC
	if metadata.ValueFromIncomingContext(ctx, protocol.DeclarationsHeader) != nil {
		_ = grpc.SetHeader(ctx, metadata.Pairs(protocol.DeclarationsHeader, string(g.opts.Declarations.File())))
	}
	return g.ResourceProviderServer.GetPluginInfo(ctx, req)
}

func (g *guard) Parameterize(ctx context.Context, req *pulumirpc.ParameterizeRequest) (*pulumirpc.ParameterizeResponse, error) {
	resp, err := g.ResourceProviderServer.Parameterize(ctx, req)
	if err == nil && !g.configuredAsBase.Load() {
		g.subpackage.Store(resp)
		g.run.Load().loadPolicyOnce.Store(nil) // Newer engines may have called Configure already.
	}
	return resp, err
}

// Handshake, if the provider has it, is what the engine goes by instead of Configure's response.
func (g *guard) Handshake(ctx context.Context, req *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	resp, err := g.ResourceProviderServer.Handshake(ctx, req)
	if err == nil {
		g.configured.Store(&pulumirpc.ConfigureResponse{AcceptSecrets: resp.GetAcceptSecrets(), SupportsPreview: true})
	}
	return resp, err
}

// Configure comes before any resource is touched, so bad settings and rules stop the run here.
func (g *guard) Configure(ctx context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	p, err := g.policy(ctx)
	if err == nil {
		err = cmp.Or(g.warnIfLost(ctx, p), g.joinRun(req))
	}
	if err != nil {
		return nil, err
	}
	g.run.Load().configChange.configured.Store(true)
	g.configuredAsBase.Store(req.GetType() == "pulumi:providers:"+g.opts.Name)
	resp, err := g.ResourceProviderServer.Configure(ctx, req)
	if err == nil {
		g.configured.CompareAndSwap(nil, resp)
	}
	return resp, err
}

// Construct tells a report of a component with an unknown input, since the component may then leave out its children.
func (g *guard) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	resp, err := g.ResourceProviderServer.Construct(ctx, req)
	if err != nil || !req.GetDryRun() || !g.wire().read(req.GetInputs()).ContainsUnknowns() {
		return resp, err
	}
	return resp, g.sendEvent(ctx, resource.URN(resp.GetUrn()), protocol.Event{UnknownInputs: true})
}

func (g *guard) Cancel(ctx context.Context, req *emptypb.Empty) (*emptypb.Empty, error) {
	g.run.Load().cancel()
	return g.ResourceProviderServer.Cancel(ctx, req)
}

func (g *guard) policy(ctx context.Context) (*decide.Policy, error) {
	r := g.run.Load()
	for {
		if load := r.loadPolicyOnce.Load(); load != nil {
			return (*load)()
		}
		r.loadPolicyOnce.CompareAndSwap(nil, new(sync.OnceValues(func() (*decide.Policy, error) {
			p, err := g.load(context.WithoutCancel(ctx))
			if err != nil {
				return nil, holdfastError(err)
			}
			return p, nil
		})))
	}
}

func (g *guard) load(ctx context.Context) (*decide.Policy, error) {
	c := decide.Config{
		Provider: g.opts.Name, InSet: g.opts.InSet, FindCommand: process.FindCommand,
		HasUpdate: func(token string) bool { return g.mapping().block(token).hasUpdate() },
	}
	request := &pulumirpc.GetSchemaRequest{}
	if sub := g.subpackage.Load(); sub != nil {
		c.Provider, request.SubpackageName, request.SubpackageVersion = sub.GetName(), sub.GetName(), sub.GetVersion()
	}
	c.Schema = func() ([]byte, error) {
		resp, err := g.GetSchema(ctx, request)
		if status.Code(err) == codes.Unimplemented {
			return nil, nil // dynamic providers have none
		}
		return []byte(resp.GetSchema()), err
	}
	r, catalog := g.run.Load(), g.catalog()
	c.Stored = func(beside resource.URN) (urns []resource.URN) {
		// Without the state, a type that looks misspelt stays an error.
		_ = r.journal().View(beside, func(s *stack.Stack) error {
			urns = slice.Map(s.All(), func(stored *stack.Resource) resource.URN { return stored.URN })
			return nil
		})
		return urns
	}
	found, err := pulumi.LoadRunPolicy(c.Provider, catalog, ".")
	if err != nil {
		return nil, err
	}
	if c.Declarations, err = catalog.For(c.Provider); err != nil {
		return nil, err
	}
	found.Judge.IsFullDestroy = r.engine.Args().IsFullDestroy()
	r.runPolicy.Store(&found)
	c.Settings, c.Rules, c.Judge = found.Settings, found.Rules, found.Judge
	return decide.New(c)
}

func (g *guard) catalog() *rules.Catalog {
	return rules.NewCatalog(func(pkg string) (rules.Declarations, error) {
		sub := g.subpackage.Load()
		switch {
		case sub == nil && class.Family(pkg) == class.Family(g.opts.Name):
			return g.opts.Declarations, nil
		case g.opts.DeclarationsOf != nil:
			return g.opts.DeclarationsOf(pkg)
		case pkg == sub.GetName():
			return g.opts.Declarations, nil
		}
		return rules.Declarations{}, nil
	})
}

// warnIfLost never lets a run go on as if there were no rules, where it may only have looked in the wrong place.
func (g *guard) warnIfLost(ctx context.Context, p *decide.Policy) error {
	e := pulumi.FindEngine()
	unknownFolder := e != nil && e.Dir == ""
	if lost := g.run.Load().attached || unknownFolder; !lost || p.RulesDir != "" {
		return nil
	}
	return g.opts.Log(ctx, diag.Warning, "", "holdfast: no rules apply. This plugin cannot tell which project Pulumi runs, and "+
		"found no holdfast.yaml around its own folder. If there is one, name it in "+rules.RulesVariable+".")
}
