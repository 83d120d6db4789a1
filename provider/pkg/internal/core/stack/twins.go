package stack

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

type Link struct {
	*Resource
	// Sure is false where the state cannot show whether the two are in one cluster or account.
	Sure      bool
	Container *Resource
	// SharesLostObject is set if it lies in nothing, but stands for the deleted object itself or for a part of that.
	SharesLostObject bool
}

// An objectKey is what the resources of one object have in common. The token's module and version are no part of it: a custom
// resource is the same one under v1 and v2, and so is a Bucket that was a BucketV2.
type objectKey struct{ family, kind, id string }

var kindVersion = regexp.MustCompile(`V\d+$`)

func (r *Resource) objectKey() objectKey {
	token := string(r.URN.Type())
	return objectKey{r.Family(), kindVersion.ReplaceAllString(token[strings.LastIndexByte(token, ':')+1:], ""), r.ID}
}

// CurrentID is the ID as Terraform now has it. An update cannot change Pulumi's, so after a rename in the cloud only the
// outputs have the new one, under the name that the bridge has given to Terraform's id.
func (r *Resource) CurrentID() string {
	delta, bridged := r.Outputs.Map()[values.DeltaKey]
	key, renamed := "id", values.Child(values.Child(values.Plain(delta), "obj"), "renamed")
	for _, step := range values.KeysAndIndexes(renamed) {
		if values.Equal(values.Child(renamed, step), resource.NewProperty("id")) {
			key, _ = step.(string)
		}
	}
	if id := values.Plain(r.Outputs.Map()[resource.PropertyKey(key)]); bridged && id.IsString() && id.StringValue() != "" {
		return id.StringValue()
	}
	return r.ID
}

// objectKeys has both, since a provider's Delete may go by either.
func (r *Resource) objectKeys() []objectKey {
	current := r.objectKey()
	current.id = r.CurrentID()
	return slices.Compact([]objectKey{current, r.objectKey()})
}

// namesakes are the resources of one name. Thousands may share a constant ID, so they have an index of their own.
type namesakes struct {
	all []*Resource
	// byUID has the first indexedCount of them, and those without a UID under "". bySum has these again by their outputs.
	indexedCount int
	byUID        map[string][]*Resource
	bySum        map[uint32][]*Resource
}

// HasNamesakes reports whether [Stack.Twins] could find any for x, whatever its outputs. pulumi-terraform-module gives
// every instance the same ID.
func (s *Stack) HasNamesakes(x *Resource) bool {
	if IsDynamic(x.URN) {
		return false
	}
	constantID := isModule(x.URN) && !x.IDComesFromProperty()
	return !constantID && slices.ContainsFunc(x.objectKeys(), func(one objectKey) bool {
		n := s.byName[one]
		return n != nil && slices.ContainsFunc(n.all, func(r *Resource) bool { return r.entryKey() != x.entryKey() })
	})
}

// Twins returns the other resources that stand for the object of x, or may. x may have newer outputs than the state.
func (s *Stack) Twins(x *Resource) (found []Link) {
	if !s.HasNamesakes(x) {
		return nil
	}
	listed := map[entryKey]bool{x.entryKey(): true}
	for _, named := range x.objectKeys() {
		for _, r := range s.possibleTwins(x, s.byName[named]) {
			if same := s.compareNamesakes(x, r); !listed[r.entryKey()] && same != different {
				identified := x.CurrentID() == r.CurrentID() || s.UID(x) != ""
				listed[r.entryKey()], found = true, append(found, Link{Resource: r, Sure: same == sameObject && identified})
			}
		}
	}
	return found
}

func (s *Stack) possibleTwins(x *Resource, n *namesakes) []*Resource {
	if n == nil {
		return nil
	}
	for ; n.indexedCount < len(n.all); n.indexedCount++ {
		r := n.all[n.indexedCount]
		uid := s.UID(r)
		n.byUID[uid] = append(n.byUID[uid], r)
		if uid == "" {
			n.bySum[r.outputsHash()] = append(n.bySum[r.outputsHash()], r)
		}
	}
	uid, candidates := s.UID(x), n.all
	switch {
	case !x.IDComesFromProperty() && !strings.ContainsAny(x.ID, "0123456789"):
		// Every instance may have this ID. The few types that do have only one object read the same under each resource.
		candidates = n.bySum[x.outputsHash()]
		if uid != "" {
			candidates = n.byUID[uid]
		}
	case uid != "":
		candidates = slices.Concat(n.byUID[uid], n.byUID[""])
	}
	return candidates
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}-?([0-9a-f]{4}-?){3}[0-9a-f]{12}`)

func (r *Resource) HasUUID() bool { return uuid.MatchString(r.ID) }

func (s *Stack) compareNamesakes(a, b *Resource) sameness {
	if ours, theirs := s.UID(a), s.UID(b); ours != "" && theirs != "" {
		return sameIf(ours == theirs)
	}
	switch place := s.sameLocation(a, b); {
	case place != unsure:
		return place
	case a.HasUUID():
		return sameObject
	case a.isRelease() && a.ImportID == "" && b.ImportID == "":
		return different // Helm installs under no name that is in use.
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

func (r *Resource) outputsHash() uint32 {
	return values.Hash(resource.NewProperty(values.WithoutInternal(r.Outputs.Map())))
}

// IsDynamic reports whether the resource is code of the user's. Its ID then proves nothing about which object it is.
func IsDynamic(urn resource.URN) bool {
	return strings.HasPrefix(rules.PackageOf(urn.Type()), "pulumi-") && strings.Contains(string(urn.Type()), ":dynamic")
}

// IDComesFromProperty reports whether the ID is made from a property. Only then can a Create come upon an object that is there.
func (r *Resource) IDComesFromProperty() bool {
	current := r.CurrentID()
	id := " " + words(current) + " "
	var holds func(v resource.PropertyValue) bool
	holds = func(v resource.PropertyValue) bool {
		v = values.Plain(v)
		if v.IsString() {
			return len(v.StringValue()) <= len(current) && words(v.StringValue()) != "" && strings.Contains(id, " "+words(v.StringValue())+" ")
		}
		return slices.ContainsFunc(values.KeysAndIndexes(v), func(step any) bool { return step != "id" && holds(values.Child(v, step)) })
	}
	if holds(resource.NewProperty(r.Inputs.Map())) {
		return true
	}
	return !isModule(r.URN) && holds(resource.NewProperty(r.Outputs.Map()))
}

var separators = regexp.MustCompile(`[^\pL\pN]+`)

func words(text string) string {
	return strings.TrimSpace(separators.ReplaceAllString(strings.ToLower(text), " "))
}

type sameness int

const (
	different sameness = iota
	unsure
	sameObject
)

func sameIf(same bool) sameness {
	if same {
		return sameObject
	}
	return different
}

// sameLocation says whether two resources are in the same cluster, account and region. It goes by the state alone, so that a
// second try has the same answer.
func (s *Stack) sameLocation(a, b *Resource) sameness {
	declared := s.catalog.Of(a.URN)
	global, located := declared.IsGlobal(a.URN) || declared.IsGlobal(b.URN), false
	for _, path := range declared.LocatorPaths(a.URN) {
		ours, _ := s.text(a, path)
		theirs, _ := s.text(b, path)
		both := ours != "" && theirs != ""
		located = located || both
		if !global && both && !strings.EqualFold(ours, theirs) {
			return different
		}
	}
	pa, pb := s.providers[a.Provider], s.providers[b.Provider]
	switch {
	case a.Provider == b.Provider:
		return sameObject
	case pa == nil || pb == nil:
		return unsure
	case values.Equal(configuration(pa), configuration(pb)):
		return sameObject
	}
	region := sameObject
	if !global && !located {
		region = s.configurationsAgree(pa, pb, declared.LocatorPaths(pa.URN))
	}
	if paths := declared.UIDPaths(pa.URN); len(paths) > 0 {
		return min(region, s.configurationsAgree(pa, pb, paths))
	}
	if ours, theirs := s.account(a.Provider), s.account(b.Provider); ours != "" && theirs != "" {
		return min(region, sameIf(ours == theirs))
	}
	s.missedSecret = s.missedSecret || pa.Inputs.Map().ContainsUnknowns() || pb.Inputs.Map().ContainsUnknowns()
	return min(region, unsure)
}

func configuration(provider *Resource) resource.PropertyValue {
	config := values.WithoutInternal(provider.Inputs.Map())
	delete(config, "version")
	delete(config, "pluginDownloadURL")
	return resource.NewProperty(config)
}

// configurationsAgree compares keys of two providers' configurations. One that is not set may come from the environment.
func (s *Stack) configurationsAgree(a, b *Resource, paths []resource.PropertyPath) sameness {
	same := sameObject
	for _, path := range paths {
		ours, knowOurs := s.text(a, path)
		theirs, knowTheirs := s.text(b, path)
		if !knowOurs || !knowTheirs || (ours == "") != (theirs == "") {
			same = min(same, unsure)
		} else if path[0] == "host" && strings.HasPrefix(ours, "/") != strings.HasPrefix(theirs, "/") {
			same = min(same, unsure) // A socket has no address to compare.
		} else if canonicalHost(ours) != canonicalHost(theirs) {
			return different
		}
	}
	return same
}

func canonicalHost(text string) string {
	if address, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil && address.IsLoopback() {
		return "localhost"
	}
	return strings.ToLower(strings.TrimSuffix(text, "."))
}

var arnAccount = regexp.MustCompile(`^arn:[^:]*:[^:]*:[^:]*:(\d{12}):`)

// account returns the AWS account of a provider, or "". No key of its configuration says which it is, but the ARNs of
// what it has created do.
func (s *Stack) account(provider string) string {
	account, known := s.accounts[provider]
	if known {
		return account
	}
	for _, r := range s.byProvider[provider] {
		arn, _ := r.text(resource.PropertyPath{"arn"})
		found := arnAccount.FindStringSubmatch(arn)
		// An ARN that the program gives may be that of something shared by another account.
		if found == nil || r.External || r.ImportID != "" || r.Inputs.Map().HasValue("arn") {
			continue
		}
		if account != "" && account != found[1] {
			account = ""
			break
		}
		account = found[1]
	}
	s.accounts[provider] = account
	return account
}
