package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// The actions besides opReplace, opDelete, and opUpdate for one that is refused.
const (
	// actionWipe is an update that erases the resource's data.
	actionWipe = "wipe"
	// actionUnknown is a step that the preview could not work out, and which may turn out to be a replacement or a deletion.
	actionUnknown = "unknown"
	// actionUnprotect leaves the resource as it is, with nothing to protect it any more.
	actionUnprotect = "unprotect"
)

// A change is a step that a person may have to approve. Its JSON form is documented in docs/commands.md.
type change struct {
	Action      string           `json:"action"`
	URN         resource.URN     `json:"urn"`
	Type        string           `json:"type"`
	Name        string           `json:"name"`
	Destroys    bool             `json:"destroys"`
	Spared      string           `json:"spared,omitempty"` // why it destroys nothing
	Allowed     bool             `json:"allowed"`
	AllowedBy   string           `json:"allowedBy,omitempty"` // a selector, or the place of a rule
	HoldsData   bool             `json:"holdsData"`
	Guessed     bool             `json:"guessed,omitempty"` // that it holds data
	ProtectedBy string           `json:"protectedBy,omitempty"`
	Reason      string           `json:"reason,omitempty"`     // that of the rule which protects it
	BackedUpBy  []string         `json:"backedUpBy,omitempty"` // the places of the rules
	SameName    bool             `json:"sameName,omitempty"`   // the new resource comes first, under the name of the old
	DeleteFirst bool             `json:"deleteFirst"`
	Causes      []cause          `json:"causes"`
	RenamedTo   resource.URN     `json:"renamedTo,omitempty"`
	Refusals    []string         `json:"refusals,omitempty"` // why the update would stop at it
	Remedies    []explain.Remedy `json:"remedies,omitempty"`

	// stored is its entry in the stack, whose URN differs under an alias.
	stored                              *stack.Resource
	isOldHalfOfEarlierRun               bool
	guardsMessages, guardDenials        []explain.Message
	backups                             []*Backup
	wipeReasons                         []string
	deletedByCloudButStillInState       bool
	judgedProtected, needsIgnoreProtect bool
	retainedOnlyInThisEdit              bool
	remediesIfUnapprovable              []explain.Remedy
	mayBeInApply                        bool
	needsNoSecondLook                   bool
}

func (c *change) causePaths() []resource.PropertyPath {
	paths := make([]resource.PropertyPath, len(c.Causes))
	for i, cause := range c.Causes {
		deletes := slices.Contains([]string{kindTakenAlong, kindOtherID, kindNotFound}, cause.Kind)
		paths[i] = cause.path
		if cause.path == nil && c.Action == opReplace && !deletes {
			paths[i] = loss.AnyCause
		}
	}
	return paths
}

func (c *change) leader() resource.URN {
	var parent resource.URN
	for _, cause := range c.Causes {
		if cause.Kind == kindTakenAlong {
			return cause.Parent
		}
		parent = cause.Parent
		if parent == "" {
			break
		}
	}
	return parent
}

type index struct {
	replaced                map[resource.URN]*step // by the new URN and the old
	replacedIDs             map[string]resource.URN
	deleted                 map[resource.URN]bool
	created                 map[childrenOfType]bool
	substeps                map[resource.URN]*step // the step that brings a replacement's new resource
	deleteFirst             map[*step]bool
	deleteWithoutReplace    map[*step]bool
	underResource           map[resource.URN]bool // in the stream: a cloud resource, or something below one
	guardMessagesByURN      map[resource.URN][]resourceMessage
	providerWasNotAsked     map[resource.URN]bool
	decidingStep, refreshed map[resource.URN]*step
}

type childrenOfType struct {
	parent resource.URN
	token  tokens.Type
}

func (p *Preview) index() *index {
	x := &index{
		replaced: map[resource.URN]*step{}, replacedIDs: map[string]resource.URN{}, deleted: map[resource.URN]bool{},
		substeps: map[resource.URN]*step{}, deleteFirst: map[*step]bool{}, deleteWithoutReplace: map[*step]bool{},
		underResource: map[resource.URN]bool{}, guardMessagesByURN: map[resource.URN][]resourceMessage{}, providerWasNotAsked: map[resource.URN]bool{},
		decidingStep: map[resource.URN]*step{}, refreshed: map[resource.URN]*step{}, created: map[childrenOfType]bool{},
	}
	for _, urn := range p.providerNotAsked {
		x.providerWasNotAsked[urn] = true
	}
	for _, d := range p.decisions {
		x.guardMessagesByURN[d.urn] = append(x.guardMessagesByURN[d.urn], d)
	}
	// Each replacement accounts for one delete-replaced step, before it or after it.
	deletes, replaces := map[object]*step{}, map[object]bool{}
	for _, s := range p.steps {
		if s.Op == opRefresh {
			x.refreshed[s.URN] = s
		} else if x.decidingStep[s.URN] == nil || !strings.Contains(string(s.Op), "-") {
			x.decidingStep[s.URN] = s
		}
		switch s.Op {
		case opCreateReplacement, opReadReplacement, opImportReplacement:
			x.substeps[s.URN] = s
		case opCreate:
			x.created[childrenOfType{s.New.Parent, s.URN.Type()}] = true
		case opDelete:
			x.deleted[s.URN] = true
		case opDeleteReplaced:
			if replaces[s.oldObject()] {
				delete(replaces, s.oldObject())
			} else {
				deletes[s.oldObject()], x.deleteWithoutReplace[s] = s, true
			}
		case opReplace:
			x.replaced[s.URN], x.replaced[s.oldObject().urn], x.replacedIDs[s.Old.ID] = s, s, s.URN
			before := deletes[s.oldObject()]
			delete(deletes, s.oldObject())
			delete(x.deleteWithoutReplace, before)
			replaces[s.oldObject()] = before == nil
			// Where the CLI hides the delete step, the mark that it leaves on the old state tells.
			x.deleteFirst[s] = before != nil || s.Old.PendingReplacement
		}
		if p.listsEveryResource && s.Old.ID != "" {
			x.underResource[s.URN] = true
		}
	}
	if p.listsEveryResource {
		x.markDescendants(p.steps)
	}
	delete(x.replacedIDs, "")
	return x
}

func (x *index) markDescendants(steps []*step) {
	children := map[resource.URN][]resource.URN{}
	for _, s := range steps {
		children[s.Old.Parent] = append(children[s.Old.Parent], s.URN)
	}
	for queue := slices.Collect(maps.Keys(x.underResource)); len(queue) > 0; queue = queue[1:] {
		for _, child := range children[queue[0]] {
			if !x.underResource[child] {
				x.underResource[child], queue = true, append(queue, child)
			}
		}
	}
}

// hidesSteps reports whether the preview was made without --show-replacement-steps. It then also hides the deletion of
// what an earlier run left over, and of what has left the program and depends on a resource that is deleted first.
func (x *index) hidesSteps() bool { return len(x.replaced) > 0 && len(x.substeps) == 0 }

func (a *assessor) addStep(s *step) {
	var c *change
	deletes := s.Op == opDelete || a.deleteWithoutReplace[s]
	switch {
	case s.Op == opReplace:
		c = a.add(opReplace, s.URN, s.stored, a.replacementCauses(s)...)
		c.DeleteFirst, c.retainedOnlyInThisEdit = a.deleteFirst[s], s.New.RetainOnDelete && !s.Old.RetainOnDelete
	case deletes && a.deleting[s.stored]:
		return // What is deleted first and has left the program may have two steps.
	case deletes && s.Old.IsOldHalf:
		c = a.add(opDelete, s.URN, s.stored, cause{Kind: kindLeftover})
		c.isOldHalfOfEarlierRun = true
	case s.Op == opDelete && a.destroys():
		c = a.add(opDelete, s.URN, s.stored, cause{Kind: kindDestroyed})
	case s.Op == opDelete && a.isUnreached(s):
		a.add(actionUnknown, s.URN, s.stored, cause{Kind: kindUnreached})
		return
	case deletes:
		c = a.add(opDelete, s.URN, s.stored, a.deletionCause(s))
		c.DeleteFirst = a.deleteWithoutReplace[s]
	case s.Op == opUpdate && a.providerWasNotAsked[s.URN]:
		c = a.add(actionUnknown, s.URN, s.stored, cause{Kind: kindUnseen})
	case s.Op == opUpdate && a.wipeCauses(s) != nil:
		a.add(actionWipe, s.URN, s.stored, a.wipeCauses(s)...).Destroys = true
		return
	case s.Op == opUpdate && wipesKnownOnlyInUpdate(s) != nil:
		a.add(actionUnknown, s.URN, s.stored, wipesKnownOnlyInUpdate(s)...)
		return
	default:
		return
	}
	a.deleting[s.stored] = c.Action == opDelete
	// The engine goes by the old option alone, except in a replacement that the resource itself brings about.
	heedsOption := c.Action == opDelete || c.DeleteFirst || s.New.Protect
	c.needsIgnoreProtect = s.Old.Protect && c.replacesOrDeletes() && !c.isOldHalfOfEarlierRun && heedsOption
	c.Spared = spared(s.Old)
	if c.Spared != "" {
		for i := range c.Causes {
			c.Causes[i].Why = "" // The guard speaks of destruction in any case.
		}
	}
	c.Destroys = c.Spared == ""
	if c.Action == opReplace && c.Spared == sparedRetained && s.New.Inputs.Map().ContainsUnknowns() && a.wipesByStateAlone(s) != nil {
		// The replacement would spare the data, but once the values are known, it may be an update that does not.
		a.add(actionWipe, s.URN, s.stored, a.wipesByStateAlone(s)...).Destroys = true
	}
}

// Why the engine would end a resource without asking a provider to delete anything.
const (
	sparedExternal  = "external"
	sparedRetained  = "retainOnDelete"
	sparedGone      = "gone"
	sparedProvider  = "provider"
	sparedComponent = "component"
)

func spared(old *stack.Resource) string {
	switch {
	case old.Fate == stack.Gone:
		return sparedGone
	case old.External:
		return sparedExternal
	case old.RetainOnDelete:
		return sparedRetained
	case old.IsProvider():
		return sparedProvider
	case old.Custom || old.ID != "" || old.ViewOf != "":
		return ""
	}
	return sparedComponent
}
