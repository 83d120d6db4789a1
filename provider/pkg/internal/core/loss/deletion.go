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
	// Compare has the last word on a twin that the state is sure of.
	Compare(twin *stack.Resource) (same, sure bool)
}

// A Deletion is what it would cost to delete a resource's object.
type Deletion struct {
	// The Assessment is that of the resource itself.
	Assessment
	// Heir is a resource that goes on standing for the object, which is then not deleted. Doubted is one that may.
	Heir    *stack.Resource
	Doubted resource.URN
	// Contents is what is lost with it, and Unnamed the part of that which nobody has allowed to go.
	Contents, Unnamed []stack.Link
	// Shared is set if the object has or had another resource at all.
	Shared bool
	// Sealed is set if the value of a secret might settle a doubt.
	Sealed bool
}

func (j Judge) Deletion(s *stack.Stack, x *stack.Resource, deleteFirst bool, cloud Cloud) Deletion {
	d := deletion{Judge: j, stack: s, x: x, first: deleteFirst, cloud: cloud}
	s.Sealed()
	d.Assessment = j.destruction(x)
	d.findTwins()
	if d.Heir == nil {
		d.findContents()
		d.Doubted = cmp.Or(d.Doubted, s.UnseenTwin(x))
	} else {
		// Nothing is lost, and no protection, if the object passes to a resource that is protected too.
		protectionPasses := !j.AfterReport() && j.destruction(d.Heir).Protected()
		d.Refused = d.Refused && !protectionPasses
		d.Contents, d.Unnamed, d.Doubted = nil, nil, ""
	}
	inDoubt := d.Doubted != "" || slices.ContainsFunc(d.Unnamed, func(l stack.Link) bool { return !l.Sure })
	d.Sealed = s.Sealed() && inDoubt
	return d.Deletion
}

func (j Judge) destruction(r *stack.Resource) Assessment {
	q := Question{Resource: r}
	if r.Replaced {
		q.Causes = []resource.PropertyPath{Replacement}
	}
	return j.Assess(q)
}

// IsToGo reports whether the run is known to be meant to destroy the resource's object, before its Delete has come.
func (j Judge) IsToGo(r *stack.Resource) bool {
	approved := slices.ContainsFunc(j.Approved.of(r), func(a Approval) bool { return a.Destroys })
	goes := approved && r.Fate != stack.Stays
	return j.DestroysAll || goes
}

// A deletion is a [Deletion] in the making.
type deletion struct {
	Judge
	Deletion
	stack *stack.Stack
	x     *stack.Resource
	first bool
	cloud Cloud
}

func (d *deletion) findTwins() {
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
		d.Shared = true
		readerEnds := d.first || d.DestroysAll || twin.Fate == stack.Goes || slices.Contains(twin.Dependencies, x.URN)
		onlyReads := twin.External && readerEnds
		renamed := !failed && x.CurrentID() != twin.CurrentID()
		elsewhere := missing || renamed || d.DeclaredDistinct(x)
		twin.Stands = true
		ruledOut := !twin.Sure && elsewhere
		if twin.Fate == stack.Gone || onlyReads || ruledOut {
			continue
		}
		if !twin.Planned || d.stack.Foresees(x, twin) {
			d.addTwin(twin)
		} else if d.first { // A preview assumes the worst. Otherwise that is no twin at all, since one would save the object.
			d.lose(twin)
		}
	}
}

func (d *deletion) addTwin(twin stack.Link) {
	goes, same := twin.Fate == stack.Goes, twin.Sure
	if twin.Sure && !goes && d.cloud != nil {
		same, twin.Sure = d.cloud.Compare(twin.Resource)
	}
	switch {
	case goes, !twin.Sure && d.IsToGo(twin.Resource):
		d.lose(twin)
	case !twin.Sure:
		d.Doubted = twin.URN
	case !same: // It is another object.
	case d.first:
		d.lose(twin) // To skip this Delete would pass off the old object as its replacement.
	case d.Heir == nil, twin.Fate == stack.Stays && d.Heir.Fate != stack.Stays:
		d.Heir = twin.Resource
	}
}

func (d *deletion) findContents() {
	for _, l := range d.stack.Inside(d.x) {
		if l.Fate == stack.Gone {
			continue
		}
		// In doubt, only what is worth a question counts.
		if l.Sure || l.Stands || d.destruction(l.Resource).Protected() || d.Rules.Catalog.HoldsData(l.URN) {
			d.lose(l)
		}
	}
}

// lose notes a resource that is lost too. One that stands for the very object would stay in the stack with nothing
// behind it, so a person must name it even if nothing protects it.
func (d *deletion) lose(l stack.Link) {
	l.Stands = l.Stands && l.Fate != stack.Goes && !d.DestroysAll
	a := d.destruction(l.Resource)
	leftEmpty := l.Stands && !a.Named
	if needsName := a.Refused || leftEmpty; needsName && !l.External {
		if l.In != nil && !d.isHere(&l) {
			return
		}
		d.Unnamed = append(d.Unnamed, l)
	}
	d.Contents = append(d.Contents, l)
}

// isHere looks for another provider's resource through this one. Only a UID can show that it has found it, which
// makes the link sure.
func (d *deletion) isHere(l *stack.Link) bool {
	otherProvider := l.Family() == d.x.Family() && l.Provider != d.x.Provider
	if l.Sure || d.cloud == nil || !otherProvider || d.stack.UID(l.Resource) == "" {
		return true
	}
	outputs, found, err := d.cloud.Read(l.Resource)
	l.Sure = found && d.stack.UID(l.With(nil, outputs)) == d.stack.UID(l.Resource)
	return err != nil || l.Sure
}
