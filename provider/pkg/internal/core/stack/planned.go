package stack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Plan puts in what a preview would create. A preview knows no new ID, so the resource gets that of the namesake among
// those that go whose object its Create would come upon, if there is one.
func (s *Stack) Plan(r *Resource, going DoomedIDs) {
	r.OnlyInPreview = r.ID == "" || r.ID == plugin.UnknownStringValue
	if r.OnlyInPreview {
		r.ID = plugin.UnknownStringValue
		if !r.IsProvider() {
			r.ID = cmp.Or(KubernetesID(r.Inputs.Map()), going.idFor(r), r.ID)
		}
	}
	r.Created = time.Now()
	s.AddCreated(r)
}

// DoomedIDs has the IDs of the resources that go, by their kind and by the inputs that make the ID.
type DoomedIDs map[objectKey]map[string]idInputs

// idInputs are the inputs of some resources, at the same paths in each.
type idInputs struct {
	paths []resource.PropertyPath
	ids   map[string]string
}

// Add notes a resource that goes. Where its ID has more in it than its inputs, only all of those can be said to make it.
func (g DoomedIDs) Add(r *Resource) {
	if !r.IDComesFromProperty() {
		return
	}
	inputs, id, rest := r.Inputs.Map(), " "+words(r.ID)+" ", strings.Fields(words(r.ID))
	var paths []resource.PropertyPath
	for _, key := range inputs.StableKeys() {
		if v := values.Plain(inputs[key]); v.IsString() && words(v.StringValue()) != "" && strings.Contains(id, " "+words(v.StringValue())+" ") {
			paths = append(paths, resource.PropertyPath{string(key)})
			rest = slices.DeleteFunc(rest, func(word string) bool { return slices.Contains(strings.Fields(words(v.StringValue())), word) })
		}
	}
	if len(rest) > 0 {
		paths = nil
	}
	kind, which := objectKey{r.Family(), r.objectKey().kind, ""}, fmt.Sprint(paths)
	if g[kind] == nil {
		g[kind] = map[string]idInputs{}
	}
	if g[kind][which].ids == nil {
		g[kind][which] = idInputs{paths, map[string]string{}}
	}
	g[kind][which].ids[g[kind][which].of(r)] = r.ID
}

func (in idInputs) of(r *Resource) string {
	if in.paths == nil {
		return fmt.Sprint(r.Provider, values.Hash(resource.NewProperty(r.Inputs.Map())))
	}
	texts := slice.Map(in.paths, func(path resource.PropertyPath) string {
		return values.Plain(values.Get(r.Inputs.Map(), path)).String()
	})
	return fmt.Sprintf("%q", texts)
}

func (g DoomedIDs) idFor(r *Resource) string {
	all := g[objectKey{r.Family(), r.objectKey().kind, ""}]
	for _, which := range slices.Sorted(maps.Keys(all)) {
		if id := all[which].ids[all[which].of(r)]; id != "" {
			return id
		}
	}
	return ""
}

// PreviewCanJudgeTwin reports whether a preview can tell as much about a planned twin of x as the update will. If their inputs
// differ, the Create may fail or come upon another object. A UID or an ARN that the Create returns settles a doubt.
func (s *Stack) PreviewCanJudgeTwin(x *Resource, twin Link) bool {
	if twin.Sure {
		return s.UID(twin.Resource) != "" || values.Equal(resource.NewProperty(x.Inputs.Map()), resource.NewProperty(twin.Inputs.Map()))
	}
	return len(s.catalog.Of(x.URN).UIDPaths(x.URN)) == 0 && s.account(x.Provider) == ""
}
