package stack

import (
	"cmp"
	"maps"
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
	rank := func(r *Resource) int {
		differs := false
		for key, v := range r.Outputs.Map() {
			if !v.ContainsUnknowns() && !values.Alike(v, outputs[key]) {
				differs = true
			}
		}
		return Rank(r.Fate != Gone, r.Provider == provider, !differs, r.Delete)
	}
	found := slices.DeleteFunc(slices.Clone(s.byURN[urn]), func(r *Resource) bool { return r.ID != id || r.Object.New })
	return firstBest(found, rank)
}

// Rank is higher for whatever meets an earlier one of the preferences.
func Rank(preferences ...bool) (rank int) {
	for _, met := range preferences {
		rank *= 2
		if met {
			rank++
		}
	}
	return rank
}

func firstBest(among []*Resource, rank func(*Resource) int) *Resource {
	if len(among) == 0 {
		return nil
	}
	return slices.MaxFunc(among, func(a, b *Resource) int { return rank(a) - rank(b) })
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

// Progress is what the steps of a run have shown of a resource.
type Progress struct {
	Object Object
	Fate   Fate
	// Alias is its other URN, if the program has renamed it.
	Alias resource.URN
	// Replaced is set if the program has asked for another object in its place, and Judged if the causes of that have had
	// their verdict. --replace and a taint have none.
	Replaced, Judged bool
	// Planned is set for what a preview would create. Its ID is a guess, or unknown.
	Planned bool
}

type Fate int

// The fates. The engine tells of a deletion only when its turn has come, so until then one is undecided.
const (
	Undecided Fate = iota
	Stays
	Goes
	Gone
)

type Op string

const (
	// Same is a Diff that leaves the object there, whether or not an Update follows.
	Same Op = "same"
	// Replace is a replacement that has had its verdict.
	Replace Op = "replace"
	// Check is one with no old inputs, which comes before every Create.
	Check  Op = "check"
	Create Op = "create"
	// Read is a refresh, or the configuration of a provider. With no NewID, it has not found the object.
	Read Op = "read"
	// Import is the read of an object that the program names by its ID, to manage it or only to look at it.
	Import Op = "import"
	Update Op = "update"
	// Deleting is followed by Deleted or by NotDeleted.
	Deleting   Op = "deleting"
	Deleted    Op = "deleted"
	NotDeleted Op = "not-deleted"
	// Protect and Unguarded are registrations: one with the program's own protect option, and one that no guard will see.
	Protect   Op = "protect"
	Unguarded Op = "unguarded"
)

// A Step is something that a run has done. An export may or may not show it yet.
type Step struct {
	Op  Op
	URN resource.URN
	// At is a time before the engine heard of it.
	At                  time.Time
	ID, NewID, Provider string `json:",omitempty"`
	// Old is set if it is about an old half, and External if Pulumi only reads the object.
	Old, External bool `json:",omitempty"`
	// Inputs and Outputs are set for Create, Read, Import and Update.
	Inputs, Outputs Properties `json:"-"`
}

func (step Step) reads() bool { return step.Op == Read || step.Op == Import }

// Apply brings the stack up to a step. It comes to the same whether or not the export had that step in it.
func (s *Stack) Apply(step Step) {
	switch step.Op {
	case Protect:
		s.protects[step.URN] = true
		return
	case Unguarded:
		kind := (&Resource{URN: step.URN}).name()
		if s.unguarded[kind] == nil {
			s.unguarded[kind] = map[resource.URN]string{}
		}
		s.unguarded[kind][step.URN] = step.ID
		return
	}
	r := s.entryOf(step)
	switch {
	case step.Op == Create, step.reads() && r == nil && step.NewID != "":
		s.create(step)
	case r == nil:
	case step.Op == Same:
		r.Fate, r.Replaced, r.Judged = Stays, false, false
	case step.Op == Replace || step.Op == Check:
		r.Replaced, r.Judged = true, r.Judged || step.Op == Replace
		if r.Fate == Stays {
			r.Fate = Undecided
		}
	case step.Op == Deleted, step.reads() && step.NewID == "":
		r.Fate, r.PendingReplacement = Gone, false
	case step.Op == Deleting:
		r.Fate = Goes
	case step.Op == NotDeleted:
		r.Fate = Undecided
	default:
		s.update(r, step)
	}
}

// isFrom reports whether the export has the resource only because it was made after that moment of this run.
func (s *Stack) isFrom(r *Resource, at time.Time) bool {
	return !r.Object.New && !r.Created.Before(at) && r.Created.Before(s.exported)
}

func (s *Stack) entryOf(step Step) *Resource {
	misfits := func(r *Resource) bool {
		// To import the object of an old half makes a new resource, and the old half still gets its Delete.
		ended := step.Op == Import && (r.Delete || r.Fate == Gone)
		otherID := step.ID != "" && r.ID != step.ID
		return ended || otherID || s.isFrom(r, step.At)
	}
	rank := func(r *Resource) int {
		fitsFate := (r.Fate == Goes) == (step.Op != Deleting) // A Delete begins once, and then ends.
		return Rank(r.Provider == step.Provider, r.Fate != Gone, r.Delete == step.Old, fitsFate)
	}
	if step.ID == "" {
		rank = func(r *Resource) int { return Rank(!r.Delete, r.Judged) }
	}
	r := firstBest(slices.DeleteFunc(slices.Clone(s.byURN[step.URN]), misfits), rank)
	if compared := step.Op == Same || step.Op == Replace; r != nil || !compared {
		return r
	}
	// The engine has compared the program with an entry of another URN, so that is an alias.
	r = firstBest(slices.DeleteFunc(slices.Clone(s.byID[step.ID]), func(r *Resource) bool {
		return r.Fate == Stays || r.Replaced || r.Family() != (&Resource{URN: step.URN}).Family()
	}), func(r *Resource) int {
		return Rank(r.URN.Type() == step.URN.Type(), !r.Delete, r.Provider == step.Provider)
	})
	if r != nil {
		r.Alias, s.byURN[step.URN] = step.URN, append(s.byURN[step.URN], r)
	}
	return r
}

func (s *Stack) create(step Step) {
	made := s.Current(step.URN)
	if made == nil || !s.isFrom(made, step.At) {
		made = s.Add(&Resource{
			URN: step.URN, ID: step.NewID, Custom: true, Provider: step.Provider, Created: step.At, External: step.External,
			Protect: s.protects[step.URN], Inputs: step.Inputs, Outputs: step.Outputs,
		})
		if step.Op == Import {
			made.ImportID = step.NewID
		}
		return
	}
	made.Object, made.Fate = Object{New: true}, Stays
	s.update(made, step)
}

// Add puts in a resource that this run creates. What had its URN becomes an old half.
func (s *Stack) Add(r *Resource) *Resource {
	if old := s.Current(r.URN); old != nil {
		old.Delete, old.Fate = true, max(old.Fate, Goes)
	}
	r.Object, r.Fate = Object{New: true}, Stays
	s.add(r)
	return r
}

func (s *Stack) update(r *Resource, step Step) {
	if step.NewID != "" && step.NewID != r.ID {
		r.ID, s.byID[step.NewID] = step.NewID, append(s.byID[step.NewID], r)
	}
	r.Inputs, r.Outputs = step.Inputs, step.Outputs
	s.index(r)
}

// IsLeftover reports whether the resource is the old half of a replacement that an earlier run began.
func (s *Stack) IsLeftover(r *Resource) bool {
	successor := s.Current(cmp.Or(r.Alias, r.URN))
	begunNow := successor != nil && successor.Object.New
	return r.Delete && !begunNow
}

// Superseded reports whether a provider with no guard is to delete the resource, since its URN has another object now.
func (s *Stack) Superseded(r *Resource) bool {
	id := s.unguarded[(&Resource{URN: r.URN}).name()][r.URN]
	otherID := id != "" && id != r.ID
	return r.Delete || otherID
}

// UnseenTwin returns a resource that a provider with no guard may have made for the object of x in this run, or "".
func (s *Stack) UnseenTwin(x *Resource) resource.URN {
	kind := x.name()
	kind.id = ""
	for _, urn := range slices.Sorted(maps.Keys(s.unguarded[kind])) {
		id := s.unguarded[kind][urn]
		stored := slices.ContainsFunc(s.byURN[urn], func(r *Resource) bool { return r.key() != x.key() && (id == "" || r.ID == id) })
		mayFit := id == "" || id == x.ID || id == x.CurrentID()
		if !stored && mayFit {
			return urn
		}
	}
	return ""
}
