// Package program stands in for the language host, and so sees each resource before the engine does. It gives
// those that a rule protects Pulumi's own protect option, which the state then holds, and it holds what
// --ignore-protect would let go.
package program

import (
	"cmp"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/journal"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/proxy"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// Serve plays a runtime's language host to the engine, which started the project's shim with args. It returns
// the exit code of the real host.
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
		return stop(err)
	}
	defer m.close()
	// If the program does not signal its end, or ignores our error there, the deletions begin with this answer.
	var resp rpc.RunResponse
	return proxy.Forward(h.conn, rpc.LanguageRuntime_Run_FullMethodName, proxy.BeforeAnswer(call, &resp, func() error {
		if failed := resp.GetError() != "" || resp.GetBail(); failed {
			return nil
		}
		return m.options.checkLeaving()
	}))
}

func newOptions(p *project.Project, catalog *rules.Catalog, engine journal.Engine, req *rpc.RunRequest) (*options, error) {
	run, runErr := config.Load("", catalog, p.Root())
	exempt, exemptErr := config.Exemptions(p.Root())
	o := &options{
		stack: tokens.QName(req.GetStack()), project: tokens.PackageName(req.GetProject()), run: run, args: engine.Args(),
		journal: journal.Open(engine, catalog, run.Settings.Reporting), seen: map[resource.URN]protection{},
		plugins: &pluginCheck{
			project: p, judge: run.Judge, exempt: exempt, inRun: plugins.InRun(), reported: run.Request.Phase != "",
			bases: map[string]project.Plugin{}, guarded: map[project.Plugin]bool{},
		},
	}
	o.checkLeaving = sync.OnceValue(o.leaving)
	return o, cmp.Or(runErr, exemptErr)
}

func stop(reason error) error {
	return status.Error(codes.FailedPrecondition, "holdfast: "+reason.Error())
}
