// Package guard puts Holdfast's decision in front of any Pulumi resource provider.
//
// [Wrap] takes a provider's gRPC server and returns one that drops false replacements, and that
// updates in place or stops where the user's settings and rules say so. The author of a bridged
// provider uses package bridge instead, which adds what the Terraform SDK needs.
package guard

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
)

// Options describes the provider behind the guard. Name is its package name, Declarations what it says of its own
// resources, and Log how a message reaches the user. DeclarationsOf serves a parameterized package.
type Options = provider.Options

// Wrap returns inner behind the guard. It looks for holdfast.yaml in the project that Pulumi runs.
func Wrap(inner pulumirpc.ResourceProviderServer, opts Options) pulumirpc.ResourceProviderServer {
	return knownCalls{server: provider.Wrap(inner, opts)}
}

// knownCalls answers that any call is unimplemented which is newer than the guard, since it may take the place of one that
// is guarded. Go takes a method from the embedded field that has it at the least depth.
type knownCalls struct {
	server
	unimplemented
}

type unimplemented struct {
	pulumirpc.UnimplementedResourceProviderServer
}

type server interface {
	Handshake(context.Context, *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error)
	Parameterize(context.Context, *pulumirpc.ParameterizeRequest) (*pulumirpc.ParameterizeResponse, error)
	GetSchema(context.Context, *pulumirpc.GetSchemaRequest) (*pulumirpc.GetSchemaResponse, error)
	CheckConfig(context.Context, *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error)
	DiffConfig(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error)
	Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error)
	Invoke(context.Context, *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error)
	Call(context.Context, *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error)
	Check(context.Context, *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error)
	Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error)
	Create(context.Context, *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error)
	Read(context.Context, *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error)
	List(*pulumirpc.ListRequest, grpc.ServerStreamingServer[pulumirpc.ListResponse]) error
	Update(context.Context, *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error)
	Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error)
	Construct(context.Context, *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error)
	Cancel(context.Context, *emptypb.Empty) (*emptypb.Empty, error)
	GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error)
	Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error)
	GetMapping(context.Context, *pulumirpc.GetMappingRequest) (*pulumirpc.GetMappingResponse, error)
	GetMappings(context.Context, *pulumirpc.GetMappingsRequest) (*pulumirpc.GetMappingsResponse, error)
}
