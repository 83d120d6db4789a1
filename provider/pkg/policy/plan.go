package policy

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// A Resource is one resource as the engine presents it: what is stored, and what the program asks for.
type Resource struct {
	URN   resource.URN
	ID    string
	State state.State
	News  resource.PropertyMap
}

// A Question asks a provider what it would do to get from a state to new inputs.
type Question struct {
	State state.State
	News  resource.PropertyMap
	// Ignore lists paths to pass over, besides those that the user ignores.
	Ignore []resource.PropertyPath
}

// An Answer is a provider's diff.
type Answer struct {
	// Replace is set if the provider asks for a replacement. Causes is empty if it does not say why.
	Replace bool
	Causes  []resource.PropertyPath
	// Changes lists every path that differs, the causes included.
	Changes []resource.PropertyPath
	// Source is the response as the provider gave it.
	Source any
}

// A Provider is what a decision may ask of the provider, about one resource.
type Provider interface {
	Diff(ctx context.Context, q Question) (Answer, error)
	// Read looks at the cloud. That the resource is gone is an answer, not an error.
	Read(ctx context.Context, from state.State) (fresh state.State, found bool, err error)
	// Planned returns the inputs as the provider would store them, which may be as a hash.
	Planned(ctx context.Context, news resource.PropertyMap) (resource.PropertyMap, error)
}

// A Plan is all that was decided for one resource.
type Plan struct {
	Decisions []Decision
	// Question is the engine's own with the dropped causes taken out, and Answer the provider's to it.
	Question Question
	Answer   Answer
	// Rewritten lists the paths at which Question.State is not the stored state, and must be written.
	Rewritten []resource.PropertyPath
	// Promoted lists the plain updates that a rule turns into a replacement.
	Promoted []resource.PropertyPath

	forced  []values.Difference
	adopted []values.Difference
}

// Has reports whether any property has the outcome.
func (p Plan) Has(outcome Outcome) bool {
	return slices.ContainsFunc(p.Decisions, func(d Decision) bool { return d.Outcome == outcome })
}

// Adopts reports whether the state holds values that the user vouched for and no Read has seen.
func (p Plan) Adopts() bool { return len(p.adopted) > 0 }
