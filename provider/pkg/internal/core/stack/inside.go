package stack

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Inside returns all that the cloud deletes along with x, or may, however deep it lies. What is only read from the cloud
// is left out, as are the providers and the members of bundles through which the rest is reached.
func (s *Stack) Inside(x *Resource) []Link {
	all, at := []Link{{Resource: x, Sure: true}}, map[entryKey]int{x.entryKey(): 0}
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		parent := all[queue[0]]
		for _, child := range s.children(parent.Resource) {
			child.Sure, child.Container = child.Sure && parent.Sure, parent.Resource
			innerProvider := parent.IsProvider() && parent.Container != nil
			if parent.member || innerProvider {
				child.Container = parent.Container
			}
			if i, seen := at[child.entryKey()]; !seen {
				at[child.entryKey()], queue, all = len(all), append(queue, len(all)), append(all, child)
			} else if i > 0 && child.Sure && !all[i].Sure {
				all[i], queue = child, append(queue, i)
			}
		}
	}
	return slices.DeleteFunc(all[1:], func(l Link) bool {
		component := l.ID == "" && l.ViewOf == ""
		return component || l.External || l.member || l.IsProvider()
	})
}

func (s *Stack) children(x *Resource) (found []Link) {
	sure := func(all []*Resource, keep func(*Resource) bool) {
		for _, r := range all {
			if keep == nil || keep(r) {
				found = append(found, Link{Resource: r, Sure: true})
			}
		}
	}
	if x.IsProvider() {
		sure(s.byProvider[x.ProviderReference()], nil)
		return found
	}
	sure(s.viewsAndDeletedWith[x.URN], func(r *Resource) bool { return s.refersToThisHalf(r, x) })
	sure(x.Members(), nil)
	if x.member || x.ViewOf != "" {
		found = append(found, s.resourcesForBundlePart(x)...)
	}
	declared := s.catalog.Of(x.URN)
	for _, id := range declared.TakesAlong(x.URN, x.Inputs.Map) {
		sure(s.byID[id], func(r *Resource) bool { return s.catalog.HoldsData(r.URN) })
	}
	for _, c := range declared.Contains(x.URN) {
		found = append(found, s.contained(x, c)...)
	}
	return found
}

func (s *Stack) resourcesForBundlePart(part *Resource) (found []Link) {
	if part.member {
		for _, twin := range s.Twins(part) {
			twin.SharesLostObject = true
			if group(twin.URN) == group(part.URN) && !s.hasNearerNamesake(twin, part) {
				found = append(found, twin)
			}
		}
		return found
	}
	// A view has Terraform's type and properties, so only its ID and a UID can show that.
	id := values.Plain(part.Outputs.Map()["id"])
	if !id.IsString() {
		return nil
	}
	for _, r := range s.byID[id.StringValue()] {
		if uid := s.UID(r); r.ViewOf == "" && uid != "" && uid == s.UID(r.With(nil, part.Outputs.Map())) && !r.isSetting() {
			found = append(found, Link{Resource: r, Sure: true, SharesLostObject: true})
		}
	}
	return found
}

func (s *Stack) refersToThisHalf(r, x *Resource) bool {
	successor := s.CurrentEntry(x.URN)
	return !x.IsOldHalf || r.IsOldHalf || successor == nil || r.Created.Before(successor.Created)
}

// contents are the resources that one declaration may find in a parent, by what names the parent in them.
type contents struct {
	by            map[string][]*Resource
	namedBySecret []*Resource
	// indexedCount counts the resources that have been looked at, and fits has the answer for each of their types.
	indexedCount int
	fits         map[tokens.Type]bool
}

func (s *Stack) contentsIndex(c *rules.Containment) *contents {
	if s.contents[c] == nil {
		s.contents[c] = &contents{by: map[string][]*Resource{}, fits: map[tokens.Type]bool{}}
	}
	all := s.contents[c]
	for ; all.indexedCount < len(s.indexedPerChange); all.indexedCount++ {
		r := s.indexedPerChange[all.indexedCount]
		token := r.URN.Type()
		if _, known := all.fits[token]; !known {
			all.fits[token] = c.Child.MatchesType(string(token))
		}
		if !all.fits[token] {
			continue
		}
		var keys []string
		if len(c.Where) == 0 {
			keys = slice.Map(r.Dependencies, func(urn resource.URN) string { return string(urn) })
		} else if named, known := s.parentNamesAt(r, c.Where[0].Child); known {
			keys = named
		} else if !r.OnlyInPreview { // What a preview does not know yet comes from a new parent, and not from one that goes.
			all.namedBySecret = append(all.namedBySecret, r)
		}
		for _, key := range keys {
			all.by[key] = append(all.by[key], r)
		}
	}
	return all
}

// parentNamesAt returns the texts at a path that may have wildcards, and each path that one of them lies below.
func (s *Stack) parentNamesAt(r *Resource, pattern resource.PropertyPath) (all []string, known bool) {
	at := slices.Index(pattern, any(values.Wildcard))
	if at < 0 {
		text, known := s.text(r, pattern)
		for text = foldAzurePath(text); text != ""; text = text[:max(0, strings.LastIndexByte(text, '/'))] {
			all = append(all, text)
		}
		return all, known
	}
	for _, step := range values.KeysAndIndexes(values.Get(r.Outputs.Map(), pattern[:at]), values.Get(r.Inputs.Map(), pattern[:at])) {
		named, known := s.parentNamesAt(r, slices.Replace(slices.Clone(pattern), at, at+1, step))
		if !known {
			return nil, false
		}
		all = append(all, named...)
	}
	return all, true
}

// foldAzurePath is for Azure, which ignores case in its paths and reports them in several.
func foldAzurePath(text string) string {
	if strings.HasPrefix(text, "/") {
		return strings.ToLower(text)
	}
	return text
}

func (s *Stack) contained(x *Resource, c *rules.Containment) (found []Link) {
	if len(c.Where) == 0 {
		for _, r := range s.contentsIndex(c).by[string(x.URN)] {
			if s.refersToThisHalf(r, x) {
				found = append(found, Link{Resource: r, Sure: true})
			}
		}
		return found
	}
	byPath := isID(c.Where[0].Parent) && isID(c.Where[0].Child)
	borrowsID := func(r *Resource) bool { return r.objectKey() != x.objectKey() && x.dependsOn(r) }
	if byPath && (x.isSetting() || slices.ContainsFunc(s.byID[x.ID], borrowsID)) {
		return nil
	}
	all := s.contentsIndex(c)
	key, known := s.text(x, c.Where[0].Parent)
	candidates := slices.Concat(all.by[foldAzurePath(key)], all.namedBySecret)
	if !known {
		candidates = slices.Concat(append(slices.Collect(maps.Values(all.by)), all.namedBySecret)...)
	}
	for _, r := range candidates {
		same := s.matches(x, r, c)
		// A path names its account. A name may be taken once in each.
		if same != different && !byPath && r.Family() == x.Family() {
			same = min(same, s.sameLocationAsChild(x, r))
		}
		samePath := byPath && foldAzurePath(r.ID) == foldAzurePath(x.ID)
		if same != different && r.objectKey() != x.objectKey() && !samePath {
			found = append(found, Link{Resource: r, Sure: same == sameObject})
		}
	}
	return found
}

func (s *Stack) sameLocationAsChild(parent, child *Resource) sameness {
	switch place := s.sameLocation(parent, child); {
	case place != unsure:
		return place
	case s.hasNearerNamesake(Link{Resource: child}, parent):
		return different
	case child.dependsOn(parent) && s.refersToThisHalf(child, parent):
		return sameObject
	}
	return unsure
}

func (s *Stack) matches(parent, child *Resource, c *rules.Containment) sameness {
	same := sameObject
	for _, pair := range c.Where {
		ours, knowOurs := s.text(parent, pair.Parent)
		theirs, knowTheirs := s.parentNamesAt(child, pair.Child)
		switch {
		case knowOurs && ours == "", knowTheirs && theirs == nil:
			return different
		case !knowOurs || !knowTheirs:
			same = unsure
		case !slices.Contains(theirs, foldAzurePath(ours)):
			return different
		}
	}
	return same
}

// hasNearerNamesake reports whether the stack shows an unsure link to be false: where that resource is, there is another object
// with the name of x.
func (s *Stack) hasNearerNamesake(l Link, x *Resource) bool {
	n := s.byName[x.objectKey()]
	return !l.Sure && n != nil && slices.ContainsFunc(n.all, func(other *Resource) bool {
		return s.compareNamesakes(other, x) == different && s.sameLocation(other, l.Resource) == sameObject
	})
}

func (r *Resource) dependsOn(other *Resource) bool { return slices.Contains(r.Dependencies, other.URN) }

// isSetting reports whether the resource only configures an object, such as an association that has its subnet's ID.
// Its Delete leaves that object. Azure calls the one instance of a setting "default".
func (r *Resource) isSetting() bool {
	for key, v := range r.Inputs.Map() {
		v = values.Plain(v)
		if key != "id" && key != "name" && v.IsString() && foldAzurePath(v.StringValue()) == foldAzurePath(r.ID) && strings.Contains(r.ID, "/") {
			return true
		}
	}
	return strings.HasSuffix(r.ID, "/default") && !strings.HasSuffix(foldAzurePath(r.ID), "/resourcegroups/default")
}

func group(urn resource.URN) string {
	module, _, _ := strings.Cut(string(urn.Type()), "/")
	return module
}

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
	for _, step := range values.KeysAndIndexes(lists) {
		key, _ := step.(string)
		groupKind, apiVersion, _ := strings.Cut(key, "/")
		kind, _, _ := strings.Cut(groupKind, ".")
		names := values.Child(lists, key)
		for _, i := range values.KeysAndIndexes(names) {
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

func (r *Resource) IsSameMember(other *Resource) bool {
	return r.objectKey() == other.objectKey() && group(r.URN) == group(other.URN)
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
