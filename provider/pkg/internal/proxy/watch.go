package proxy

import (
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/neighbour"
)

// watching adds warnings of unguarded providers to a handler. They start at Configure, which a plugin
// that was only asked for its schema never gets.
func watching(engine string, handler grpc.StreamHandler) grpc.StreamHandler {
	watch := sync.OnceFunc(func() {
		if host, err := provider.NewHostClient(engine); err == nil {
			neighbour.Watch(host.Log)
		}
	})
	return func(server any, stream grpc.ServerStream) error {
		if method, _ := grpc.MethodFromServerStream(stream); method == rpc.ResourceProvider_Configure_FullMethodName {
			watch()
		}
		return handler(server, stream)
	}
}
