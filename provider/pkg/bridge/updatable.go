package bridge

import (
	"reflect"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
)

// updatableTypes says for each token whether its resource has an Update function.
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
