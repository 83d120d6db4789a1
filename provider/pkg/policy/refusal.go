package policy

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// Refused is the first line of an error that lists deny decisions.
func Refused(urn resource.URN) string {
	return printable("Holdfast stopped the run at " + string(urn))
}

// Describe names the update for a message, with the properties that it forces.
func (p Plan) Describe() string {
	if len(p.forced) == 0 {
		return "the update"
	}
	return printable("the update in place of " + causeNames(p.forced))
}

// PartlyApplied warns of the forced properties that a failed update did change, if any. To put those
// back is a change of its own, which would replace the resource.
func (p Plan) PartlyApplied(fresh state.State) []string {
	applied := slices.DeleteFunc(slices.Clone(p.forced), func(c values.Difference) bool {
		return values.Alike(c.Old, values.Get(fresh.Outputs, c.Stored))
	})
	if len(applied) == 0 {
		return nil
	}
	return []string{printable("holdfast: the cloud has already changed " + causeNames(applied) + ". If you undo that too, keep " +
		"the update in place allowed for that run, or the resource will be replaced.")}
}

// RefuseCascade turns the updates in place into refusals, for a resource that the engine is about to
// delete along with one that it depends on.
func (p Plan) RefuseCascade() []Decision {
	var refused []Decision
	for _, c := range p.forced {
		if c.New.ContainsUnknowns() {
			refused = append(refused, Decision{Property: causeName(c), Outcome: Deny, Why: "this value comes from a resource that " +
				"is about to be deleted before its replacement is made, so it cannot be updated in place, and this resource " +
				"would be deleted with it. Neither was touched. Undo the change to the other resource, or let it be created " +
				"first (deleteBeforeReplace: false), or allow this resource to be replaced."})
		}
	}
	return refused
}

// RefuseStock turns the updates in place into refusals, for an SDKv2 plugin built without Holdfast.
func (p Plan) RefuseStock() []Decision {
	var refused []Decision
	for _, c := range p.forced {
		refused = append(refused, Decision{Property: causeName(c), Outcome: Deny, Why: "this plugin cannot update it in place: " +
			"a stock SDKv2 provider refuses any update that it has planned as a replacement. The resource was not touched. " +
			"Use a build of the provider that has Holdfast in it; or change the value in the cloud yourself and run again; " +
			"or undo the change."})
	}
	return refused
}
