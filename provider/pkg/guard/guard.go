// Package guard puts Holdfast's decision in front of any Pulumi resource provider.
//
// [Wrap] takes a provider's gRPC server and returns one that drops false replacements, and that
// updates in place or stops where the user's settings and rules say so. The author of a bridged
// provider uses package bridge instead, which adds what the Terraform SDK needs.
package guard

import (
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
)

// Options describes the provider behind the guard. Name is its package name, Declarations what it says of its own
// resources, and Log how a message reaches the user. DeclarationsOf serves a parameterized package.
type Options = provider.Options

// Wrap returns inner behind the guard. It looks for holdfast.yaml in the project that Pulumi runs.
func Wrap(inner pulumirpc.ResourceProviderServer, opts Options) pulumirpc.ResourceProviderServer {
	return provider.Wrap(inner, opts)
}
