package stack

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Link ties a resource to one that is about to be deleted.
type Link struct {
	*Resource
	// Sure is false where the state cannot show whether the two are in one cluster or account.
	Sure bool
	// In is what it lies in, for a link of [Stack.Inside].
	In *Resource
	// Stands is set if it does not lie in that parent, but stands for one of the objects that the parent is made of.
	Stands bool
}

// A name is what the resources of one object have in common. The token's module and version are no part of it: a custom
// resource is the same one under v1 and v2, and so is a Bucket that was a BucketV2.
type name struct{ family, kind, id string }

var kindVersion = regexp.MustCompile(`V\d+$`)

func (r *Resource) name() name {
	token := string(r.URN.Type())
	return name{r.Family(), kindVersion.ReplaceAllString(token[strings.LastIndexByte(token, ':')+1:], ""), r.ID}
}

// CurrentID is the ID as Terraform now has it. An update cannot change Pulumi's, so after a rename in the cloud only the
// outputs have the new one, under the name that the bridge has given to Terraform's id.
func (r *Resource) CurrentID() string {
	delta, bridged := r.Outputs.Map()[values.DeltaKey]
	key, renamed := "id", values.Child(values.Child(values.Plain(delta), "obj"), "renamed")
	for _, step := range values.Steps(renamed) {
		if values.Equal(values.Child(renamed, step), resource.NewProperty("id")) {
			key, _ = step.(string)
		}
	}
	if id := values.Plain(r.Outputs.Map()[resource.PropertyKey(key)]); bridged && id.IsString() && id.StringValue() != "" {
		return id.StringValue()
	}
	return r.ID
}

// names has both, since a provider's Delete may go by either.
func (r *Resource) names() []name {
	current := r.name()
	current.id = r.CurrentID()
	return slices.Compact([]name{current, r.name()})
}

// namesakes are the resources of one name. Thousands may share a constant ID, so they have an index of their own.
type namesakes struct {
	all []*Resource
	// byUID has the first sorted of them, and those without a UID under "". bySum has these again by their outputs.
	sorted int
	byUID  map[string][]*Resource
	bySum  map[uint32][]*Resource
}

// HasNamesakes reports whether [Stack.Twins] could find any for x, whatever its outputs.
func (s *Stack) HasNamesakes(x *Resource) bool {
	return slices.ContainsFunc(x.names(), func(one name) bool {
		n := s.byName[one]
		return n != nil && slices.ContainsFunc(n.all, func(r *Resource) bool { return r.key() != x.key() })
	}) && (!x.isOpaque() || x.HasChosenID())
}

// Twins returns the other resources that stand for the object of x, or may. x may have newer outputs than the state.
func (s *Stack) Twins(x *Resource) (found []Link) {
	if !s.HasNamesakes(x) {
		return nil
	}
	listed := map[key]bool{x.key(): true}
	for _, named := range x.names() {
		for _, r := range s.candidates(x, s.byName[named]) {
			if same := s.compare(x, r); !listed[r.key()] && same != apart {
				listed[r.key()], found = true, append(found, Link{Resource: r, Sure: same == one && (x.CurrentID() == r.CurrentID() || s.UID(x) != "")})
			}
		}
	}
	return found
}

// candidates leaves out the namesakes that cannot be the object of x.
func (s *Stack) candidates(x *Resource, n *namesakes) []*Resource {
	if n == nil {
		return nil
	}
	for ; n.sorted < len(n.all); n.sorted++ {
		r := n.all[n.sorted]
		uid := s.UID(r)
		n.byUID[uid] = append(n.byUID[uid], r)
		if uid == "" {
			n.bySum[r.sum()] = append(n.bySum[r.sum()], r)
		}
	}
	uid, candidates := s.UID(x), n.all
	switch {
	case !x.HasChosenID() && !strings.ContainsAny(x.ID, "0123456789"):
		// Every instance may have this ID. The few types that do have only one object read the same under each resource.
		if candidates = n.bySum[x.sum()]; uid != "" {
			candidates = n.byUID[uid]
		}
	case uid != "":
		candidates = slices.Concat(n.byUID[uid], n.byUID[""])
	}
	return candidates
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}-?([0-9a-f]{4}-?){3}[0-9a-f]{12}`)

// HasUUID reports whether the ID has a part that a server drew, and that no other server has.
func (r *Resource) HasUUID() bool { return uuid.MatchString(r.ID) }

// compare is for two resources of one name.
func (s *Stack) compare(a, b *Resource) sameness {
	if ours, theirs := s.UID(a), s.UID(b); ours != "" && theirs != "" {
		return sameIf(ours == theirs)
	}
	switch place := s.place(a, b); {
	case place != unsure:
		return place
	case a.HasUUID():
		return one
	case a.isRelease() && a.ImportID == "" && b.ImportID == "":
		return apart // Helm installs under no name that is in use.
	}
	return unsure
}

// UID returns what tells the object from every other with its ID, or "" if that is not declared or not known.
func (s *Stack) UID(r *Resource) (uid string) {
	for _, path := range s.catalog.Of(r.URN).UIDPaths(r.URN) {
		part, known := s.text(r, path)
		if !known {
			return ""
		}
		if part != "" {
			uid += fmt.Sprintf("%s=%q", path, part)
		}
	}
	return uid
}

func (r *Resource) sum() uint32 {
	shown := resource.PropertyMap{}
	for key, v := range r.Outputs.Map() {
		if !values.Internal(string(key)) {
			shown[key] = v
		}
	}
	return values.Hash(resource.NewProperty(shown))
}

// isOpaque reports whether the resource is code of the user's, or a Terraform module, and no object of a known kind.
// One type then serves for anything, and pulumi-terraform-module gives every instance the same ID.
func (r *Resource) isOpaque() bool {
	return strings.Contains(string(r.URN.Type()), ":dynamic") || isModule(r.URN)
}

// HasChosenID reports whether the ID is made from a property. Only then can a Create come upon an object that is there.
func (r *Resource) HasChosenID() bool {
	current := r.CurrentID()
	id := " " + words(current) + " "
	var holds func(v resource.PropertyValue) bool
	holds = func(v resource.PropertyValue) bool {
		if v = values.Plain(v); v.IsString() {
			return len(v.StringValue()) <= len(current) && words(v.StringValue()) != "" && strings.Contains(id, " "+words(v.StringValue())+" ")
		}
		return slices.ContainsFunc(values.Steps(v), func(step any) bool { return step != "id" && holds(values.Child(v, step)) })
	}
	return holds(resource.NewProperty(r.Inputs.Map())) || !r.isOpaque() && holds(resource.NewProperty(r.Outputs.Map()))
}

var separators = regexp.MustCompile(`[^\pL\pN]+`)

func words(text string) string {
	return strings.TrimSpace(separators.ReplaceAllString(strings.ToLower(text), " "))
}
