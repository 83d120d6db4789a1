package tfsdk

import (
	"sync"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// InSet returns a function that reports whether an output of one of the provider's types lies in a set.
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
