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
	catalog    *rules.Catalog
	exportedAt time.Time

	all                 []*Resource
	indexedPerChange    []*Resource
	byURN               map[resource.URN][]*Resource
	byID                map[string][]*Resource
	byProvider          map[string][]*Resource
	byName              map[objectKey]*namesakes
	viewsAndDeletedWith map[resource.URN][]*Resource
	providers           map[string]*Resource
	contents            map[*rules.Containment]*contents
	accounts            map[string]string

	// protects has what the program itself protects, and unguarded the IDs of its resources that no guard sees, by kind.
	protects     map[resource.URN]bool
	unguarded    map[objectKey]map[resource.URN]string
	missedSecret bool
}

// New indexes the resources, which are the stack's own from then on. They are those of a state that was exported by that time.
func New(resources []*Resource, exported time.Time, catalog *rules.Catalog) *Stack {
	s := &Stack{
		catalog: catalog, exportedAt: exported,
		byURN: map[resource.URN][]*Resource{}, byID: map[string][]*Resource{}, byProvider: map[string][]*Resource{},
		byName: map[objectKey]*namesakes{}, viewsAndDeletedWith: map[resource.URN][]*Resource{}, providers: map[string]*Resource{},
		contents: map[*rules.Containment]*contents{}, accounts: map[string]string{},
		protects: map[resource.URN]bool{}, unguarded: map[objectKey]map[resource.URN]string{},
	}
	for _, r := range resources {
		r.Object = ObjectIdentity{ID: r.ID, Created: r.Created.UnixMicro()}
		switch {
		case r.PendingReplacement && !s.outlivedItsDeletion(r):
			r.Fate = Gone
		case r.IsOldHalf:
			r.Fate = Doomed
		}
		s.add(r)
	}
	return s
}

// outlivedItsDeletion is for a resource that the engine has deleted first. It makes no call for one that is retained, or
// deletedWith another, whose own Delete may then have been refused.
func (s *Stack) outlivedItsDeletion(r *Resource) bool {
	parent := s.CurrentEntry(r.DeletedWith)
	parentRemains := parent != nil && parent.Fate != Gone && !parent.Created.After(r.Created)
	return r.RetainOnDelete || parentRemains
}

func (s *Stack) add(r *Resource) {
	s.all, s.byURN[r.URN] = append(s.all, r), append(s.byURN[r.URN], r)
	r.serial = len(s.all)
	if r.IsProvider() {
		s.providers[r.ProviderReference()] = r
	}
	if r.Fate == Gone {
		return
	}
	for _, parent := range []resource.URN{r.ViewOf, r.DeletedWith} {
		if parent != "" {
			s.viewsAndDeletedWith[parent] = append(s.viewsAndDeletedWith[parent], r)
		}
	}
	if r.ID != "" {
		s.byID[r.ID], s.byProvider[r.Provider] = append(s.byID[r.ID], r), append(s.byProvider[r.Provider], r)
		s.index(r)
	}
}

// index is for what goes by the resource's properties. An entry that they no longer bear out does no harm.
func (s *Stack) index(r *Resource) {
	s.indexedPerChange = append(s.indexedPerChange, r)
	if s.accounts[r.Provider] == "" {
		delete(s.accounts, r.Provider)
	}
	for _, one := range r.objectKeys() {
		if s.byName[one] == nil {
			s.byName[one] = &namesakes{byUID: map[string][]*Resource{}, bySum: map[uint32][]*Resource{}}
		}
		s.byName[one].all = append(s.byName[one].all, r)
	}
}

func (s *Stack) All() []*Resource { return s.all }

func (s *Stack) EntriesOf(urn resource.URN) []*Resource { return s.byURN[urn] }

func (s *Stack) CurrentEntry(urn resource.URN) *Resource {
	if at := slices.IndexFunc(s.byURN[urn], func(r *Resource) bool { return !r.IsOldHalf }); at >= 0 {
		return s.byURN[urn][at]
	}
	return nil
}

// EntryForDelete returns the entry that a Delete is about, or nil. A Delete does not say which half of a replacement it means.
func (s *Stack) EntryForDelete(urn resource.URN, id, provider string, outputs resource.PropertyMap) *Resource {
	rank := func(r *Resource) int {
		differs := false
		for key, v := range r.Outputs.Map() {
			if !v.ContainsUnknowns() && !values.EqualOrBothEmpty(v, outputs[key]) {
				differs = true
			}
		}
		return RankByPreferences(r.Fate != Gone, r.Provider == provider, !differs, r.IsOldHalf)
	}
	found := slices.DeleteFunc(slices.Clone(s.byURN[urn]), func(r *Resource) bool { return r.ID != id || r.Object.CreatedInThisRun })
	return firstBest(found, rank)
}

func RankByPreferences(preferences ...bool) (rank int) {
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

// ReadAndClearMissedSecret reports whether an answer since the last call has lacked a value, as it does that of an encrypted secret.
func (s *Stack) ReadAndClearMissedSecret() (missed bool) {
	missed, s.missedSecret = s.missedSecret, false
	return missed
}

func (s *Stack) text(r *Resource, path resource.PropertyPath) (string, bool) {
	text, known := r.text(path)
	s.missedSecret = s.missedSecret || !known
	return text, known
}

type Progress struct {
	Object ObjectIdentity
	Fate   Fate
	Alias  resource.URN
	// Replaced is set if the program has asked for another object in its place, and CausesJudged if the causes of that have had
	// their verdict. --replace and a taint have none.
	Replaced, CausesJudged bool
	// OnlyInPreview is set for what a preview would create. Its ID is a guess, or unknown.
	OnlyInPreview bool
}

type Fate int

// The fates. The engine tells of a deletion only when its turn has come, so until then one is undecided.
const (
	Undecided Fate = iota
	Stays
	Doomed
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
	Import     Op = "import"
	Update     Op = "update"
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
	ID, NewID, Provider string     `json:",omitempty"`
	OfOldHalf, External bool       `json:",omitempty"`
	Inputs, Outputs     Properties `json:"-"`
}

func (step Step) reads() bool { return step.Op == Read || step.Op == Import }

// Apply brings the stack up to a step. It comes to the same whether or not the export had that step in it.
func (s *Stack) Apply(step Step) {
	switch step.Op {
	case Protect:
		s.protects[step.URN] = true
		return
	case Unguarded:
		kind := (&Resource{URN: step.URN}).objectKey()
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
		r.Fate, r.Replaced, r.CausesJudged = Stays, false, false
	case step.Op == Replace || step.Op == Check:
		r.Replaced, r.CausesJudged = true, r.CausesJudged || step.Op == Replace
		if r.Fate == Stays {
			r.Fate = Undecided
		}
	case step.Op == Deleted, step.reads() && step.NewID == "":
		r.Fate, r.PendingReplacement = Gone, false
	case step.Op == Deleting:
		r.Fate = Doomed
	case step.Op == NotDeleted:
		r.Fate = Undecided
	default:
		s.update(r, step)
	}
}

func (s *Stack) isExportedButMadeSince(r *Resource, at time.Time) bool {
	return !r.Object.CreatedInThisRun && !r.Created.Before(at) && r.Created.Before(s.exportedAt)
}

func (s *Stack) entryOf(step Step) *Resource {
	misfits := func(r *Resource) bool {
		// To import the object of an old half makes a new resource, and the old half still gets its Delete.
		ended := step.Op == Import && (r.IsOldHalf || r.Fate == Gone)
		otherID := step.ID != "" && r.ID != step.ID
		return ended || otherID || s.isExportedButMadeSince(r, step.At)
	}
	rank := func(r *Resource) int {
		deleteHasBegun, beginsDelete := r.Fate == Doomed, step.Op == Deleting
		return RankByPreferences(r.Provider == step.Provider, r.Fate != Gone, r.IsOldHalf == step.OfOldHalf, deleteHasBegun != beginsDelete)
	}
	if step.ID == "" {
		rank = func(r *Resource) int { return RankByPreferences(!r.IsOldHalf, r.CausesJudged) }
	}
	r := firstBest(slices.DeleteFunc(slices.Clone(s.byURN[step.URN]), misfits), rank)
	compared := step.Op == Same || step.Op == Replace
	if r != nil || !compared {
		return r
	}
	// The engine has compared the program with an entry of another URN, so that is an alias.
	r = firstBest(slices.DeleteFunc(slices.Clone(s.byID[step.ID]), func(r *Resource) bool {
		return r.Fate == Stays || r.Replaced || r.Family() != (&Resource{URN: step.URN}).Family()
	}), func(r *Resource) int {
		return RankByPreferences(r.URN.Type() == step.URN.Type(), !r.IsOldHalf, r.Provider == step.Provider)
	})
	if r != nil {
		r.Alias, s.byURN[step.URN] = step.URN, append(s.byURN[step.URN], r)
	}
	return r
}

func (s *Stack) create(step Step) {
	made := s.CurrentEntry(step.URN)
	if made == nil || !s.isExportedButMadeSince(made, step.At) {
		made = s.AddCreated(&Resource{
			URN: step.URN, ID: step.NewID, Custom: true, Provider: step.Provider, Created: step.At, External: step.External,
			Protect: s.protects[step.URN], Inputs: step.Inputs, Outputs: step.Outputs,
		})
		if step.Op == Import {
			made.ImportID = step.NewID
		}
		return
	}
	made.Object, made.Fate = ObjectIdentity{CreatedInThisRun: true}, Stays
	s.update(made, step)
}

// AddCreated puts in a resource that this run creates. What had its URN becomes an old half.
func (s *Stack) AddCreated(r *Resource) *Resource {
	if old := s.CurrentEntry(r.URN); old != nil {
		old.IsOldHalf, old.Fate = true, max(old.Fate, Doomed)
	}
	r.Object, r.Fate = ObjectIdentity{CreatedInThisRun: true}, Stays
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

func (s *Stack) IsOldHalfOfEarlierRun(r *Resource) bool {
	successor := s.CurrentEntry(cmp.Or(r.Alias, r.URN))
	begunNow := successor != nil && successor.Object.CreatedInThisRun
	return r.IsOldHalf && !begunNow
}

func (s *Stack) IsSupersededUnguarded(r *Resource) bool {
	id := s.unguarded[(&Resource{URN: r.URN}).objectKey()][r.URN]
	otherID := id != "" && id != r.ID
	return r.IsOldHalf || otherID
}

func (s *Stack) PossibleUnguardedTwin(x *Resource) resource.URN {
	kind := x.objectKey()
	kind.id = ""
	for _, urn := range slices.Sorted(maps.Keys(s.unguarded[kind])) {
		id := s.unguarded[kind][urn]
		stored := slices.ContainsFunc(s.byURN[urn], func(r *Resource) bool { return r.entryKey() != x.entryKey() && (id == "" || r.ID == id) })
		mayFit := id == "" || id == x.ID || id == x.CurrentID()
		if !stored && mayFit {
			return urn
		}
	}
	return ""
}
