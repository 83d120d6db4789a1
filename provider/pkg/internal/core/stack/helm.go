package stack

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const Release = "kubernetes:helm.sh/v3:Release"

func (r *Resource) isRelease() bool { return r.URN.Type() == Release }

// IsBundle reports whether the resource is made of objects, which an update of it may delete.
func IsBundle(urn resource.URN) bool { return urn.Type() == Release || isModule(urn) }

func isModule(urn resource.URN) bool { return strings.HasSuffix(string(urn.Type()), ":index:Module") }

// Members returns the objects of a Helm release. Its resourceNames has keys such as Deployment.apps/apps/v1, and gives
// a namespace only where the chart does. Without one an object is here twice, in the release's namespace and in none.
func (r *Resource) Members() (members []*Resource) {
	if !r.isRelease() {
		return nil
	}
	namespace, _ := r.text(resource.PropertyPath{"namespace"})
	lists := r.Outputs.Map()["resourceNames"]
	for _, step := range values.Steps(lists) {
		key, _ := step.(string)
		groupKind, apiVersion, _ := strings.Cut(key, "/")
		kind, _, _ := strings.Cut(groupKind, ".")
		names := values.Child(lists, key)
		for _, i := range values.Steps(names) {
			if id := values.Plain(values.Child(names, i)); id.IsString() {
				members = append(members, r.Member(apiVersion, kind, id.StringValue()))
				if !strings.Contains(id.StringValue(), "/") {
					members = append(members, r.Member(apiVersion, kind, namespace+"/"+id.StringValue()))
				}
			}
		}
	}
	return members
}

// Member returns one member of a release. Its ID is its name, behind its namespace if it has one.
func (r *Resource) Member(apiVersion, kind, id string) *Resource {
	if !strings.Contains(apiVersion, "/") {
		apiVersion = "core/" + apiVersion
	}
	name := id[strings.LastIndexByte(id, '/')+1:]
	outputs := map[string]any{"metadata": map[string]any{"name": name}}
	if _, group, _ := strings.Cut(name, "."); kind == "CustomResourceDefinition" {
		// Its name has the group of its objects, and only the plural of their kind.
		outputs["spec"] = map[string]any{"group": group, "names": map[string]any{"kind": unknown}}
	}
	urn := resource.NewURN(r.URN.Stack(), r.URN.Project(), r.URN.QualifiedType(), tokens.Type("kubernetes:"+apiVersion+":"+kind), name)
	member := Resource{URN: urn, ID: id, Provider: r.Provider}.With(nil, resource.NewPropertyMapFromMap(outputs))
	member.member = true
	return member
}

// Is reports whether two members are the same object, in whichever version of its API.
func (r *Resource) Is(other *Resource) bool {
	return r.name() == other.name() && group(r.URN) == group(other.URN)
}

// KubernetesID returns the ID that an object with these inputs gets, or "" if they have no name.
func KubernetesID(inputs resource.PropertyMap) string {
	r := Resource{}.With(inputs, nil)
	name, _ := r.text(resource.PropertyPath{"metadata", "name"})
	if namespace, _ := r.text(resource.PropertyPath{"metadata", "namespace"}); namespace != "" && name != "" {
		return namespace + "/" + name
	}
	return name
}
