package tfsdk

import (
	"reflect"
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

// Updatable returns a function that reports whether a type has an Update function.
func Updatable(prov tfbridge.ProviderInfo) func(token string) bool {
	types := sync.OnceValue(func() map[string]bool { return updatableTypes(prov) })
	return func(token string) bool {
		can, known := types()[token]
		return can || !known
	}
}

func updatableTypes(prov tfbridge.ProviderInfo) map[string]bool {
	types := map[string]bool{}
	resources := prov.P.ResourcesMap()
	for name, info := range prov.Resources {
		if r, ok := resources.GetOk(name); ok && info != nil {
			types[string(info.Tok)] = hasUpdate(r)
		}
	}
	return types
}

// hasUpdate looks inside the shim, which has no method for this and does not give up its
// schema.Resource. Should the shim change, such an update fails at up instead of at preview.
func hasUpdate(r shim.Resource) bool {
	v := reflect.Indirect(reflect.ValueOf(r))
	if v.Kind() != reflect.Struct {
		return true
	}
	if v = reflect.Indirect(v.FieldByName("tf")); v.Kind() != reflect.Struct {
		return true
	}
	for _, name := range []string{"Update", "UpdateContext", "UpdateWithoutTimeout"} {
		if f := v.FieldByName(name); f.Kind() != reflect.Func || !f.IsNil() {
			return true
		}
	}
	return false
}
