// Package program stands in for the language host, and so sees each resource before the engine does. It gives
// those that a rule protects Pulumi's own protect option, which the state then holds, and it holds what
// --ignore-protect would let go.
package program

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/proxy"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

func Serve(p *project.Project, runtime string, args []string, catalog *rules.Catalog) (int, error) {
	path, err := plugins.LanguageHost(p, runtime)
	if err != nil {
		return 1, err
	}
	plugin, err := proxy.StartPlugin(path, args)
	if err != nil {
		return 1, fmt.Errorf("cannot start the language host %q: %w", runtime, err)
	}
	h := host{project: p, catalog: catalog, conn: plugin.Conn, dir: filepath.Dir(path), engine: cmp.Or(pulumi.FindEngine(), &pulumi.Engine{})}
	return plugin.Serve(h.handle)
}

type host struct {
	project *project.Project
	catalog *rules.Catalog
	conn    *grpc.ClientConn
	dir     string
	engine  journal.Engine
}

func (h host) handle(_ any, call grpc.ServerStream) (err error) {
	method, _ := grpc.MethodFromServerStream(call)
	switch method {
	case rpc.LanguageRuntime_Run_FullMethodName:
		return h.run(call)
	case rpc.LanguageRuntime_Handshake_FullMethodName:
		var req rpc.LanguageHandshakeRequest
		call, err = proxy.Edit(call, &req, func() (bool, error) { // The engine names the shim's folder.
			req.RootDirectory, req.ProgramDirectory = &h.dir, &h.dir
			return true, nil
		})
	}
	if err != nil {
		return err
	}
	return proxy.Forward(h.conn, method, call)
}

// run points the program at a monitor of ours. Without the rules it does not run, since the engine would
// clear every protect option that they had set.
func (h host) run(call grpc.ServerStream) error {
	var req rpc.RunRequest
	var m *monitor
	call, err := proxy.Edit(call, &req, func() (bool, error) {
		o, err := newOptions(h.project, plugins.Catalog(h.project, h.catalog), h.engine, &req)
		if err == nil {
			err = o.checkStart()
		}
		if err == nil {
			m, err = newMonitor(req.GetMonitorAddress(), o)
		}
		if err == nil {
			req.MonitorAddress = m.address
		}
		return true, err
	})
	if err != nil {
		return proxy.Refusal(err)
	}
	defer m.close()
	// If the program does not signal its end, or ignores our error there, the deletions begin with this answer.
	var resp rpc.RunResponse
	return proxy.Forward(h.conn, rpc.LanguageRuntime_Run_FullMethodName, proxy.BeforeAnswer(call, &resp, func() error {
		if resp.GetError() != "" || resp.GetBail() {
			return nil
		}
		return m.options.refuseRemovalsOnce()
	}))
}

func newOptions(p *project.Project, catalog *rules.Catalog, engine journal.Engine, req *rpc.RunRequest) (*options, error) {
	run, runErr := pulumi.LoadRunPolicy("", catalog, p.Root())
	exempt, exemptErr := pulumi.ExemptionsOfRun(p.Root())
	o := &options{
		stack: tokens.QName(req.GetStack()), project: tokens.PackageName(req.GetProject()), run: run, args: engine.Args(),
		journal: journal.Open(engine, catalog, run.Settings.OnlyReports), seen: map[resource.URN]protection{},
		plugins: &pluginCheck{
			judge: run.Judge, exempt: exempt, hasGuard: plugins.GuardCheck(p, exempt, plugins.IsUnderHoldfastCommand()), coveredByReport: run.Request.Phase != "",
			basePluginOfPackage: map[string]project.Plugin{},
		},
	}
	o.refuseRemovalsOnce = sync.OnceValue(o.refuseProtectedRemovals)
	return o, cmp.Or(runErr, exemptErr)
}

// A pluginCheck knows which providers have no guard, and keeps a plain `pulumi` from ignoring a rule for those.
type pluginCheck struct {
	hasGuard        func(project.Plugin) bool
	judge           loss.Judge
	exempt          project.Exemptions
	coveredByReport bool

	mu                  sync.Mutex
	basePluginOfPackage map[string]project.Plugin
	sawUnguarded        atomic.Bool
}

func (p *pluginCheck) addPackage(req *rpc.RegisterPackageRequest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.basePluginOfPackage[cmp.Or(req.GetParameterization().GetName(), extensionOf(req), req.GetName())] = project.Plugin{Name: req.GetName(), Version: req.GetVersion()}
}

// extensionOf returns the name of a package that extends its base plugin. That field is newer than our copy of the protocol.
func extensionOf(req *rpc.RegisterPackageRequest) string {
	var extension rpc.Parameterization
	_ = proto.Unmarshal(unknownField(req, 6), &extension) // The engine reports one that is damaged.
	return extension.GetName()
}

func unknownField(m proto.Message, wanted protowire.Number) []byte {
	for rest := []byte(m.ProtoReflect().GetUnknown()); len(rest) > 0; {
		number, _, size := protowire.ConsumeField(rest) // The decoder has checked it.
		if _, _, tagSize := protowire.ConsumeTag(rest); number == wanted {
			content, _ := protowire.ConsumeBytes(rest[tagSize:])
			return content
		}
		rest = rest[size:]
	}
	return nil
}

// checkGuard reports whether a resource's plugin has no guard. It stops the run if one of its rules needs that.
func (p *pluginCheck) checkGuard(urn resource.URN, version string) (unguarded bool, _ error) {
	name := rules.PackageOf(urn.Type())
	declared, err := p.judge.Rules.Catalog.For(name)
	if err != nil {
		return false, proxy.Refusal(err)
	}
	p.mu.Lock()
	plugin := cmp.Or(p.basePluginOfPackage[name], project.Plugin{Name: name, Version: version})
	p.mu.Unlock()
	if plugin.Name == pulumi.EngineProvider || p.hasGuard(plugin) {
		return false, nil
	}
	p.sawUnguarded.Store(true)
	own := p.judge.Rules.OwnRulesFor(urn)
	var ignored *rules.Rule
	if at := slices.IndexFunc(own, (*rules.Rule).NeedsGuardedProvider); at >= 0 {
		ignored = own[at]
	} else if stack.IsBundle(urn) || declared.MayWipe(urn) { // The protect option does not stop an update.
		ignored = p.judge.RuleSettingProtectOption(urn)
	}
	if rule := p.judge.BlockingBackupRule(&stack.Resource{URN: urn}); rule != nil {
		return true, proxy.Refusal(fmt.Errorf("%s names %q, and the provider %s is not guarded here, so use `holdfast up`", rule, urn.Name(), plugin.Name))
	}
	if ignored == nil || p.coveredByReport || p.exempt[plugin.Name] {
		return true, nil
	}
	return true, proxy.Refusal(fmt.Errorf("%s names %q, and the provider %s is not guarded here, so it would be ignored. "+
		"Run `holdfast init` and commit what it writes, use `holdfast up`, or exempt the provider",
		ignored, urn.Name(), plugin.Name))
}
