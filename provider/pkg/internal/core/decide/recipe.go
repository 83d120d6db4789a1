package decide

import (
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// byRecipe is the update verdict for a rule with a command. What keeps the provider from updating is no
// obstacle to that, but it must be able to read the result.
func (d draft) byRecipe(v verdict, r *rules.Rule) (verdict, error) {
	v.by = r.String()
	if d.live.unreadable {
		v.about.Obstacle = decision.Unreadable
	}
	if slices.Contains([]decision.Obstacle{decision.Missing, decision.Locator, decision.Unreadable}, v.about.Obstacle) {
		v.message = v.about.Obstructed(v.by)
		return v, nil
	}
	if _, err := d.config.FindCommand(d.Dir, r.Run[0]); err != nil {
		return v, errors.New(decision.Printable(fmt.Sprintf("%s: %v", r.Source, err)))
	}
	v.recipe, v.message = r, v.about.ByRecipe(r)
	return v, nil
}

// A Recipe is one run of a rule's command.
type Recipe struct {
	Rule *rules.Rule
	// Path leads to the property in the inputs, and OutputPath in the outputs.
	Path, OutputPath resource.PropertyPath
	// Plan forces only the causes that the command is to do away with.
	Plan Plan
}

// Recipes returns the commands to run, in the order of the file: one for each value that a rule names.
func (p Plan) Recipes() []Recipe {
	var all []Recipe
	for _, v := range p.forced {
		if v.recipe == nil {
			continue
		}
		depth := min(len(v.recipe.Property), len(v.cause.Path))
		at := slices.IndexFunc(all, func(r Recipe) bool { return r.Rule == v.recipe && slices.Equal(r.Path, v.cause.Path[:depth]) })
		if at < 0 {
			at, all = len(all), append(all, Recipe{v.recipe, v.cause.Path[:depth], v.cause.OutputPath[:depth], Plan{Question: p.Question}})
		}
		all[at].Plan.forced = append(all[at].Plan.forced, v)
	}
	slices.SortStableFunc(all, func(a, b Recipe) int { return a.Rule.Order - b.Rule.Order })
	return all
}

// NeedsProvider reports whether the provider's own Update has to apply what it would replace for.
func (p Plan) NeedsProvider() bool {
	return p.Has(decision.Update) && slices.ContainsFunc(p.forced, func(v verdict) bool { return v.recipe == nil })
}
