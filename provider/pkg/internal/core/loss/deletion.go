package loss

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// A Cloud answers what the state cannot, through the provider of the resource that is deleted. A report has none.
type Cloud interface {
	// Read returns the outputs of the object that a resource's ID now leads to.
	Read(r *stack.Resource) (outputs resource.PropertyMap, found bool, err error)
	// IsSameObject has the last word on a twin that the state is sure of.
	IsSameObject(twin *stack.Resource) (same, sure bool)
}

// A Deletion is what it would cost to delete a resource's object.
type Deletion struct {
	// The Assessment is that of the resource itself.
	Assessment
	// Heir is a resource that goes on standing for the object, which is then not deleted. PossibleHeir is one that may.
	Heir                             *stack.Resource
	PossibleHeir                     resource.URN
	Collateral, UnapprovedCollateral []stack.Link
	HasTwins                         bool
	NeedsSecrets                     bool
}

func (j Judge) AssessDeletion(s *stack.Stack, x *stack.Resource, deleteFirst bool, cloud Cloud) Deletion {
	d := deletionDraft{Judge: j, stack: s, x: x, deleteBeforeReplace: deleteFirst, cloud: cloud}
	s.ReadAndClearMissedSecret()
	d.Assessment = j.assessDestruction(x)
	d.findTwins()
	if d.Heir == nil {
		d.findContents()
		d.PossibleHeir = cmp.Or(d.PossibleHeir, s.PossibleUnguardedTwin(x))
	} else {
		// Nothing is lost, and no protection, if the object passes to a resource that is protected too.
		protectionPasses := !j.RequiresApprovals() && j.assessDestruction(d.Heir).Protected()
		d.Refused = d.Refused && !protectionPasses
		d.Collateral, d.UnapprovedCollateral, d.PossibleHeir = nil, nil, ""
	}
	inDoubt := d.PossibleHeir != "" || slices.ContainsFunc(d.UnapprovedCollateral, func(l stack.Link) bool { return !l.Sure })
	d.NeedsSecrets = s.ReadAndClearMissedSecret() && inDoubt
	return d.Deletion
}

func (j Judge) assessDestruction(r *stack.Resource) Assessment {
	q := Question{Resource: r}
	if r.Replaced {
		q.Causes = []resource.PropertyPath{AnyCause}
	}
	return j.Assess(q)
}

func (j Judge) WillDestroy(r *stack.Resource) bool {
	approved := slices.ContainsFunc(j.Approved.of(r), func(a Approval) bool { return a.MayDestroy })
	goes := approved && r.Fate != stack.Stays
	return j.IsFullDestroy || goes
}

type deletionDraft struct {
	Judge
	Deletion
	stack               *stack.Stack
	x                   *stack.Resource
	deleteBeforeReplace bool
	cloud               Cloud
}

func (d *deletionDraft) findTwins() {
	if !d.stack.HasNamesakes(d.x) {
		return
	}
	// A Delete goes by the ID, under which the cloud may by now have another object than the one that was stored.
	x, missing, failed := d.x, false, false
	if d.cloud != nil {
		outputs, found, err := d.cloud.Read(x)
		missing, failed = err == nil && !found, err != nil
		if found {
			x = x.With(x.Inputs.Map(), outputs)
		}
	}
	for _, twin := range d.stack.Twins(x) {
		d.HasTwins = true
		readerEnds := d.deleteBeforeReplace || d.IsFullDestroy || twin.Fate == stack.Doomed || slices.Contains(twin.Dependencies, x.URN)
		onlyReads := twin.External && readerEnds
		renamed := !failed && x.CurrentID() != twin.CurrentID()
		elsewhere := missing || renamed || d.DeclaredDistinct(x)
		twin.SharesLostObject = true
		ruledOut := !twin.Sure && elsewhere
		if twin.Fate == stack.Gone || onlyReads || ruledOut {
			continue
		}
		if !twin.OnlyInPreview || d.stack.PreviewCanJudgeTwin(x, twin) {
			d.addTwin(twin)
		} else if d.deleteBeforeReplace { // A preview assumes the worst. Otherwise that is no twin at all, since one would save the object.
			d.lose(twin)
		}
	}
}

func (d *deletionDraft) addTwin(twin stack.Link) {
	doomed, sameObject := twin.Fate == stack.Doomed, twin.Sure
	if twin.Sure && !doomed && d.cloud != nil {
		sameObject, twin.Sure = d.cloud.IsSameObject(twin.Resource)
	}
	isBestHeir := d.Heir == nil || twin.Fate == stack.Stays && d.Heir.Fate != stack.Stays
	switch {
	case doomed, !twin.Sure && d.WillDestroy(twin.Resource):
		d.lose(twin)
	case !twin.Sure:
		d.PossibleHeir = twin.URN
	case !sameObject:
	case d.deleteBeforeReplace:
		d.lose(twin) // To skip this Delete would pass off the old object as its replacement.
	case isBestHeir:
		d.Heir = twin.Resource
	}
}

func (d *deletionDraft) findContents() {
	for _, l := range d.stack.Inside(d.x) {
		if l.Fate == stack.Gone {
			continue
		}
		// In doubt, only what is worth a question counts.
		if l.Sure || l.SharesLostObject || d.assessDestruction(l.Resource).Protected() || d.Rules.Catalog.HoldsData(l.URN) {
			d.lose(l)
		}
	}
}

// lose notes a resource that is lost too. One that stands for the very object would stay in the stack with nothing
// behind it, so a person must name it even if nothing protects it.
func (d *deletionDraft) lose(l stack.Link) {
	l.SharesLostObject = l.SharesLostObject && l.Fate != stack.Doomed && !d.IsFullDestroy
	a := d.assessDestruction(l.Resource)
	leftEmpty := l.SharesLostObject && !a.AllowedByPerson
	needsName := a.Refused || leftEmpty
	if needsName && !l.External {
		if l.Container != nil && !d.confirmOrAssumeInThisCloud(&l) {
			return
		}
		d.UnapprovedCollateral = append(d.UnapprovedCollateral, l)
	}
	d.Collateral = append(d.Collateral, l)
}

// confirmOrAssumeInThisCloud looks for another provider's resource through this one. Only a UID can show that it has found it, which
// makes the link sure.
func (d *deletionDraft) confirmOrAssumeInThisCloud(l *stack.Link) bool {
	otherProvider := l.Family() == d.x.Family() && l.Provider != d.x.Provider
	if l.Sure || d.cloud == nil || !otherProvider || d.stack.UID(l.Resource) == "" {
		return true
	}
	outputs, found, err := d.cloud.Read(l.Resource)
	l.Sure = found && d.stack.UID(l.With(nil, outputs)) == d.stack.UID(l.Resource)
	return err != nil || l.Sure
}
