package stack

import (
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Stack is the resources of a state, and of the steps that have followed it. Its indexes grow with it, so that the
// questions about all the deletions of a run take linear time together. It is not safe for concurrent use.
type Stack struct {
	catalog *rules.Catalog
	// exported is when the state had been read.
	exported time.Time

	all []*Resource
	// indexed has a resource again after each change of its properties.
	indexed    []*Resource
	byURN      map[resource.URN][]*Resource
	byID       map[string][]*Resource
	byProvider map[string][]*Resource
	byName     map[name]*namesakes
	// goesWith has the views of a resource, and what is deletedWith it.
	goesWith  map[resource.URN][]*Resource
	providers map[string]*Resource
	contents  map[*rules.Containment]*contents
	accounts  map[string]string

	// protects has what the program itself protects, and unguarded the IDs of its resources that no guard sees, by kind.
	protects  map[resource.URN]bool
	unguarded map[name]map[resource.URN]string
	// sealed is set once an answer has lacked a value.
	sealed bool
}

// New indexes the resources, which are the stack's own from then on. They are those of a state that was read by then.
func New(resources []*Resource, exported time.Time, catalog *rules.Catalog) *Stack {
	s := &Stack{
		catalog: catalog, exported: exported,
		byURN: map[resource.URN][]*Resource{}, byID: map[string][]*Resource{}, byProvider: map[string][]*Resource{},
		byName: map[name]*namesakes{}, goesWith: map[resource.URN][]*Resource{}, providers: map[string]*Resource{},
		contents: map[*rules.Containment]*contents{}, accounts: map[string]string{},
		protects: map[resource.URN]bool{}, unguarded: map[name]map[resource.URN]string{},
	}
	for _, r := range resources {
		r.Object = Object{ID: r.ID, Created: r.Created.UnixMicro()}
		switch {
		case r.PendingReplacement && !s.outlivedItsDeletion(r):
			r.Fate = Gone
		case r.Delete:
			r.Fate = Goes
		}
		s.add(r)
	}
	return s
}

// outlivedItsDeletion is for a resource that the engine has deleted first. It makes no call for one that is retained, or
// deletedWith another, whose own Delete may then have been refused.
func (s *Stack) outlivedItsDeletion(r *Resource) bool {
	parent := s.Current(r.DeletedWith)
	parentRemains := parent != nil && parent.Fate != Gone && !parent.Created.After(r.Created)
	return r.RetainOnDelete || parentRemains
}

func (s *Stack) add(r *Resource) {
	s.all, s.byURN[r.URN] = append(s.all, r), append(s.byURN[r.URN], r)
	r.serial = len(s.all)
	if r.IsProvider() {
		s.providers[r.Reference()] = r
	}
	if r.Fate == Gone {
		return
	}
	for _, parent := range []resource.URN{r.ViewOf, r.DeletedWith} {
		if parent != "" {
			s.goesWith[parent] = append(s.goesWith[parent], r)
		}
	}
	if r.ID != "" {
		s.byID[r.ID], s.byProvider[r.Provider] = append(s.byID[r.ID], r), append(s.byProvider[r.Provider], r)
		s.index(r)
	}
}

// index is for what goes by the resource's properties. An entry that they no longer bear out does no harm.
func (s *Stack) index(r *Resource) {
	s.indexed = append(s.indexed, r)
	if s.accounts[r.Provider] == "" {
		delete(s.accounts, r.Provider)
	}
	for _, one := range r.names() {
		if s.byName[one] == nil {
			s.byName[one] = &namesakes{byUID: map[string][]*Resource{}, bySum: map[uint32][]*Resource{}}
		}
		s.byName[one].all = append(s.byName[one].all, r)
	}
}

func (s *Stack) All() []*Resource { return s.all }

// Named returns the entries of a URN: the resource, and its old halves.
func (s *Stack) Named(urn resource.URN) []*Resource { return s.byURN[urn] }

// Current returns the entry of a URN that is no old half, or nil.
func (s *Stack) Current(urn resource.URN) *Resource {
	if at := slices.IndexFunc(s.byURN[urn], func(r *Resource) bool { return !r.Delete }); at >= 0 {
		return s.byURN[urn][at]
	}
	return nil
}

// Find returns the entry that a Delete is about, or nil. A Delete does not say which half of a replacement it means.
func (s *Stack) Find(urn resource.URN, id, provider string, outputs resource.PropertyMap) *Resource {
	rank := func(r *Resource) []bool {
		differs := false
		for key, v := range r.Outputs.Map() {
			if !v.ContainsUnknowns() && !values.Alike(v, outputs[key]) {
				differs = true
			}
		}
		return []bool{r.Fate != Gone, r.Provider == provider, !differs, r.Delete}
	}
	found := slices.DeleteFunc(slices.Clone(s.byURN[urn]), func(r *Resource) bool { return r.ID != id || r.Object.New })
	return best(found, rank)
}

// best returns the first of the resources that rank highest, or nil. Each place of a rank counts more than all after it.
func best(among []*Resource, rank func(*Resource) []bool) *Resource {
	if len(among) == 0 {
		return nil
	}
	score := func(r *Resource) (n int) {
		for _, holds := range rank(r) {
			n *= 2
			if holds {
				n++
			}
		}
		return n
	}
	return slices.MaxFunc(among, func(a, b *Resource) int { return score(a) - score(b) })
}

// Sealed reports whether an answer since the last call has lacked a value, as it does that of an encrypted secret.
func (s *Stack) Sealed() (sealed bool) {
	sealed, s.sealed = s.sealed, false
	return sealed
}

func (s *Stack) text(r *Resource, path resource.PropertyPath) (string, bool) {
	text, known := r.text(path)
	s.sealed = s.sealed || !known
	return text, known
}
