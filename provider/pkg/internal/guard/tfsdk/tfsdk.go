// Package tfsdk tells the guard what only the Terraform SDK knows, and gets its updates past the bridge.
package tfsdk

import (
	"context"
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
)

// An inPlaceProvider gets a forced update past the bridge, whose Update plans again and fails if the
// plan is a replacement. The SDK itself applies any plan as an update. Embedding shim.Provider
// instead would lose UpgradeState without a word.
type inPlaceProvider struct {
	shim.ProviderWithRawStateSupport
}

func InPlace(p shim.Provider) shim.Provider {
	if sdk, ok := p.(shim.ProviderWithRawStateSupport); ok {
		return inPlaceProvider{sdk}
	}
	return p
}

type inPlaceDiff struct {
	shim.InstanceDiff
}

func (inPlaceDiff) RequiresNew() bool { return false }

func (p inPlaceProvider) Diff(
	ctx context.Context, t string, s shim.InstanceState, c shim.ResourceConfig, opts shim.DiffOptions,
) (shim.InstanceDiff, error) {
	diff, err := p.ProviderWithRawStateSupport.Diff(ctx, t, s, c, opts)
	if err != nil || diff == nil || !provider.IsInPlace(ctx) {
		return diff, err
	}
	return inPlaceDiff{diff}, nil
}

// Apply unwraps the diff, since the SDK's shim panics on any type but its own.
func (p inPlaceProvider) Apply(ctx context.Context, t string, s shim.InstanceState, d shim.InstanceDiff) (shim.InstanceState, error) {
	if wrapped, ok := d.(inPlaceDiff); ok {
		d = wrapped.InstanceDiff
	}
	return p.ProviderWithRawStateSupport.Apply(ctx, t, s, d)
}

func InSet(prov tfbridge.ProviderInfo) func(token string, path resource.PropertyPath) bool {
	names := sync.OnceValue(func() map[string]string {
		byToken := map[string]string{}
		for name, info := range prov.Resources {
			if info != nil {
				byToken[string(info.Tok)] = name
			}
		}
		return byToken
	})
	return func(token string, path resource.PropertyPath) bool {
		name := names()[token]
		r, ok := prov.P.ResourcesMap().GetOk(name)
		if !ok {
			return false
		}
		fields := prov.Resources[name].Fields
		steps := tfbridge.PropertyPathToSchemaPath(path, r.Schema(), fields)
		for i := 1; i < len(steps); i++ {
			if s, _, err := tfbridge.LookupSchemas(steps[:i], r.Schema(), fields); err == nil && s != nil && s.Type() == shim.TypeSet {
				return true
			}
		}
		return false
	}
}
