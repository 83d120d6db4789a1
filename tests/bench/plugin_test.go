package bench

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// An engine takes a plugin's log messages.
type engine struct {
	pulumirpc.UnimplementedEngineServer
}

func (engine) Log(context.Context, *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// A driver starts one stack's plugin and calls it as the engine would, so that the CLI's own cost is left out.
type driver struct {
	b              testing.TB
	stack          *harness.Stack
	binary, engine string
	// model is the state that the planned resources are copies of.
	model apitype.ResourceV3
}

func newDriver(b testing.TB, s *harness.Stack, binary string) driver {
	stop := make(chan bool)
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Cancel: stop, Init: func(server *grpc.Server) error {
		pulumirpc.RegisterEngineServer(server, engine{})
		return nil
	}})
	require.NoError(b, err)
	b.Cleanup(func() { close(stop) })
	return driver{b: b, stack: s, binary: binary, engine: fmt.Sprint("127.0.0.1:", server.Port), model: s.Resources()["rule0"]}
}

// A plugin is a running, configured plugin.
type plugin struct {
	driver
	client pulumirpc.ResourceProviderClient
	pid    int
	stop   func()
	// planned is the number of resources that it has checked and diffed.
	planned int
}

func (d driver) start() *plugin {
	cmd := d.stack.Exec(d.binary, d.engine)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(d.b, err)
	require.NoError(d.b, cmd.Start())
	var port int
	_, err = fmt.Fscanln(stdout, &port)
	require.NoError(d.b, err)
	conn, err := grpc.NewClient(fmt.Sprint("127.0.0.1:", port), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	require.NoError(d.b, err)

	p := &plugin{driver: d, client: pulumirpc.NewResourceProviderClient(conn), pid: cmd.Process.Pid, stop: func() {
		_, _, _ = conn.Close(), cmd.Process.Signal(os.Interrupt), cmd.Wait()
	}}
	_, err = p.client.Configure(d.b.Context(), &pulumirpc.ConfigureRequest{
		Args: &structpb.Struct{}, AcceptSecrets: true, AcceptResources: true, SendsOldInputs: true, SendsOldInputsToDelete: true,
	})
	require.NoError(d.b, err)
	return p
}

// planUpTo checks and diffs more unchanged rules, each with its own name and values, until there have been n.
func (p *plugin) planUpTo(n int) {
	const parallel = 8 // the CLI's default on two cores
	var next atomic.Int64
	next.Store(int64(p.planned))
	var workers sync.WaitGroup
	for range parallel {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				if !assert.NoError(p.b, p.plan(i)) {
					return
				}
			}
		})
	}
	workers.Wait()
	require.False(p.b, p.b.Failed())
	p.planned = n
}

func (p *plugin) plan(i int) error {
	r := rule{id: madeUpID(i), group: fmt.Sprint("group", i/groupSize), port: i}.state(p.model, fmt.Sprint("rule", i))
	program := maps.Clone(r.Inputs)
	delete(program, "__defaults")
	var structs [3]*structpb.Struct
	for i, properties := range []map[string]any{program, r.Inputs, r.Outputs} {
		var err error
		if structs[i], err = structpb.NewStruct(properties); err != nil {
			return err
		}
	}
	news, inputs, outputs := structs[0], structs[1], structs[2]

	checked, err := p.client.Check(p.b.Context(), &pulumirpc.CheckRequest{Urn: string(r.URN), Olds: inputs, News: news})
	if err != nil {
		return err
	}
	diff, err := p.client.Diff(p.b.Context(), &pulumirpc.DiffRequest{
		Urn: string(r.URN), Id: string(r.ID), Olds: outputs, OldInputs: inputs, News: checked.GetInputs(),
	})
	if err == nil && (len(checked.GetFailures()) > 0 || diff.GetChanges() != pulumirpc.DiffResponse_DIFF_NONE) {
		return fmt.Errorf("%s should be unchanged: %v %v", r.URN, checked.GetFailures(), diff)
	}
	return err
}

func (p *plugin) proc(name string) string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.pid, name))
	require.NoError(p.b, err)
	return string(text)
}

// cpu returns the user and system time so far, in microseconds. Linux reports it in hundredths of a second.
func (p *plugin) cpu() float64 {
	_, afterName, _ := strings.Cut(p.proc("stat"), ") ")
	fields := strings.Fields(afterName)
	return (p.number(fields[11]) + p.number(fields[12])) * 1e4
}

// memory returns the most that has been resident so far, in MiB.
func (p *plugin) memory() float64 { return p.size("VmHWM") }

func (p *plugin) size(field string) float64 {
	return p.number(regexp.MustCompile(field + `:\s*(\d+) kB`).FindStringSubmatch(p.proc("status"))[1]) / 1024
}

func (p *plugin) number(text string) float64 {
	n, err := strconv.ParseFloat(text, 64)
	require.NoError(p.b, err)
	return n
}
