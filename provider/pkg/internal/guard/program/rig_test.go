package program

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/proxy"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

const (
	prefix      = "urn:pulumi:dev::app::"
	database    = "postgresql:index/database:Database"
	protectData = `{resource: "holdfast:data", then: protect}`
)

// A rig is the engine on one side of the shim, and the language host on the other.
type rig struct {
	rpc.UnimplementedResourceMonitorServer
	t      *testing.T
	dir    string
	args   string
	stored []map[string]any

	program func(rpc.ResourceMonitorClient) error
	// registered has the options that the engine ends up with, by name.
	registered map[string]*rpc.TransformResourceOptions
	transform  *rpc.Callback
	exports    int
	deletes    bool
}

// newRig has a project with these rules, in which postgresql has a shim and other providers have none.
func newRig(t *testing.T, rules string) *rig {
	r := &rig{t: t, dir: t.TempDir(), args: "up", registered: map[string]*rpc.TransformResourceOptions{}}
	t.Setenv("PULUMI_HOME", t.TempDir())
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o700))
	}
	write("holdfast.yaml", "rules: ["+rules+"]")
	write("Pulumi.yaml", "name: app\nruntime: yaml\nplugins: {providers: [{name: postgresql, path: .holdfast/postgresql}]}\n")
	p, err := project.Find(r.dir)
	require.NoError(t, err)
	for _, file := range p.ShimFiles("", project.Shims{Providers: []project.Plugin{{Name: "postgresql"}}}) {
		write(file.Path, file.Text)
	}
	return r
}

// store puts a protected resource into the state.
func (r *rig) store(token, name string, fields map[string]any) {
	provider := prefix + "pulumi:providers:" + rules.PackageOf(tokens.Type(token)) + "::default"
	entry := map[string]any{"urn": prefix + token + "::" + name, "id": name, "custom": true, "protect": true, "provider": provider + "::1"}
	maps.Copy(entry, fields)
	r.stored = append(r.stored, map[string]any{"urn": provider, "id": "1", "custom": true}, entry)
}

func (r *rig) Args() pulumi.Args       { return pulumi.ParseArgs(strings.Fields(r.args), nil) }
func (r *rig) Folder() (string, error) { return r.dir, nil }

func (r *rig) Export(string, bool) ([]byte, error) {
	r.exports++
	return json.Marshal(map[string]any{"deployment": map[string]any{"resources": r.stored}})
}

func (r *rig) RegisterStackTransform(_ context.Context, callback *rpc.Callback) (*emptypb.Empty, error) {
	r.transform = callback
	return &emptypb.Empty{}, nil
}

func (r *rig) RegisterResource(ctx context.Context, req *rpc.RegisterResourceRequest) (*rpc.RegisterResourceResponse, error) {
	opts := &rpc.TransformResourceOptions{Protect: req.Protect, AdditionalSecretOutputs: req.GetAdditionalSecretOutputs(), Aliases: req.GetAliases()}
	if req.GetParent() != "" && opts.Protect == nil {
		opts.Protect = r.registered[resource.URN(req.GetParent()).Name()].Protect
	}
	if r.transform != nil {
		data, err := proto.Marshal(&rpc.TransformRequest{Type: req.GetType(), Name: req.GetName(), Custom: req.GetCustom(), Parent: req.GetParent(), Options: opts})
		require.NoError(r.t, err)
		answer, err := rpc.NewCallbacksClient(r.dial(r.transform.GetTarget())).Invoke(ctx, &rpc.CallbackInvokeRequest{Request: data})
		require.NoError(r.t, err)
		var transformed rpc.TransformResponse
		require.NoError(r.t, proto.Unmarshal(answer.GetResponse(), &transformed))
		opts = transformed.GetOptions()
	}
	r.registered[req.GetName()] = opts
	return &rpc.RegisterResourceResponse{Id: "id-" + req.GetName()}, nil
}

func (r *rig) SignalAndWaitForShutdown(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	r.deletes = true
	return &emptypb.Empty{}, nil
}

func (r *rig) dial(address string) *grpc.ClientConn {
	conn, err := proxy.Dial(address)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, conn.Close()) })
	return conn
}

func (r *rig) serve(server *grpc.Server) string {
	address, err := proxy.Listen(server)
	require.NoError(r.t, err)
	r.t.Cleanup(server.Stop)
	return address.String()
}

// run runs a program behind the shim. As in the engine, the deletions follow unless that fails.
func (r *rig) run(program func(rpc.ResourceMonitorClient) error) error {
	both := grpc.NewServer()
	rpc.RegisterResourceMonitorServer(both, r)
	rpc.RegisterLanguageRuntimeServer(both, languageHost{rig: r})
	address := r.serve(both)
	p, err := project.Find(r.dir)
	require.NoError(r.t, err)
	shim := host{project: p, catalog: rules.CatalogOfFiles(declarations.For), conn: r.dial(address), engine: r}
	r.program = program
	resp, err := rpc.NewLanguageRuntimeClient(r.dial(r.serve(proxy.NewServer(shim.handle)))).Run(r.t.Context(),
		&rpc.RunRequest{Project: "app", Stack: "dev", MonitorAddress: address})
	if resp.GetError() != "" {
		err = errors.New(resp.GetError())
	}
	r.deletes = r.deletes || err == nil
	return err
}

type languageHost struct {
	rpc.UnimplementedLanguageRuntimeServer
	rig *rig
}

func (h languageHost) Run(_ context.Context, req *rpc.RunRequest) (*rpc.RunResponse, error) {
	if err := h.rig.program(rpc.NewResourceMonitorClient(h.rig.dial(req.GetMonitorAddress()))); err != nil {
		return &rpc.RunResponse{Error: err.Error()}, nil
	}
	return &rpc.RunResponse{}, nil
}

// registering is the program that registers these in order.
func registering(all ...*rpc.RegisterResourceRequest) func(rpc.ResourceMonitorClient) error {
	return func(monitor rpc.ResourceMonitorClient) error {
		for _, req := range all {
			if _, err := monitor.RegisterResource(context.Background(), req); err != nil {
				return err
			}
		}
		return nil
	}
}

func custom(token, name string) *rpc.RegisterResourceRequest {
	return &rpc.RegisterResourceRequest{Type: token, Name: name, Custom: true}
}

// protection says whose protect option the resource has.
func (r *rig) protection(name string) string {
	switch opts := r.registered[name]; {
	case !opts.GetProtect():
		return "nobody's"
	case slices.Contains(opts.GetAdditionalSecretOutputs(), stack.ProtectMark):
		return "a rule's"
	}
	return "the program's"
}

// ask makes the run one of the command's.
func (r *rig) ask(request protocol.Request) {
	variable, _, err := request.WriteFile(r.t.TempDir())
	require.NoError(r.t, err)
	r.t.Setenv(protocol.Variable, strings.TrimPrefix(variable, protocol.Variable+"="))
}
