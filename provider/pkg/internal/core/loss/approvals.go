package loss

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

// Approvals holds what a person has accepted after a report, by each URN of a resource.
type Approvals map[resource.URN][]Approval

// An Approval is of one object, and goes no further than what the report showed. One that grants nothing still says
// which object a selector was taken to name.
type Approval struct {
	Object stack.Object
	// Leftover is set for an old half that an earlier run left. Its successor stays.
	Leftover bool
	// Ends is set if the resource may be replaced or leave the stack, and Destroys if its object may go with it.
	Ends, Destroys bool
	// Updates are the top-level properties that may be updated against a rule, or in a way that wipes data.
	Updates []string
	// Protected is set if the report knew that the resource is.
	Protected bool
}

// isOf takes a resource that is not from the stack for the current one of its URN, which [Approvals.Check] has verified.
func (a Approval) isOf(r *stack.Resource) bool {
	if r.Object == (stack.Object{}) {
		return !a.Leftover && !a.Object.New
	}
	return a.Object == r.Object && (r.Delete || !a.Leftover)
}

func (a Approval) grants(q Question) bool {
	switch q.Loss {
	case Ending:
		return a.Ends
	case Update:
		return a.Destroys || len(q.Causes[0]) > 0 && slices.Contains(a.Updates, q.Causes[0][:1].String())
	}
	return a.Destroys
}

func (all Approvals) of(r *stack.Resource) []Approval {
	return slices.DeleteFunc(slices.Concat(all[r.URN], all[r.Alias]), func(a Approval) bool { return !a.isOf(r) })
}

// Check returns an error if a URN has come to stand for another object than the one that was approved.
func (all Approvals) Check(s *stack.Stack) error {
	for _, urn := range slices.Sorted(maps.Keys(all)) {
		r := s.Current(urn)
		stored := slices.ContainsFunc(all[urn], func(a Approval) bool { return !a.Leftover && !a.Object.New })
		if r != nil && !r.Object.New && stored && len(all.of(r)) == 0 {
			return errors.New(decision.Printable(fmt.Sprintf(
				"%s is not the object that the report showed, so nothing was changed; run the command again", urn)))
		}
	}
	return nil
}
