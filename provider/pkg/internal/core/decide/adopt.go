package decide

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/record"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// adopt writes the values that the user vouches for into the state, as state surgery would, and begins
// again from there.
func (d draft) adopt(ctx context.Context, causes []values.Difference) (*draft, error) {
	next, adopted := d.state, slices.Clip(d.adopted)
	var planned resource.PropertyMap
	// An array that lost elements is adopted whole, and so comes before those that it kept.
	causes = slices.Clone(causes)
	slices.SortStableFunc(causes, func(a, b values.Difference) int { return len(a.Path) - len(b.Path) })
	for _, c := range causes {
		if slices.ContainsFunc(adopted, func(a values.Difference) bool { return values.Within(c.Path, a.Path) }) {
			continue
		}
		ok, err := d.mayAdopt(ctx, c)
		if err != nil {
			return nil, err
		}
		if !ok {
			continue
		}
		adopted, next.Record = append(adopted, c), withAdopted(next.Record, c.OutputPath, c)
		if d.mayAddress(c) && !contradicted(c) && !values.Empty(c.OldOutput) {
			continue // only respelled: the state must go on pointing where it does
		}
		if planned == nil {
			if planned, err = d.asker.Planned(ctx, d.News); err != nil {
				return nil, err
			}
		}
		v := values.Get(d.News, c.Path)
		// The provider may store a text as a hash, and has its own default for a value that nobody has set.
		stored := values.Get(planned, c.Path)
		hashed, defaulted := c.New.IsString() && !values.Empty(stored), c.New.IsNull() && c.OldOutput.IsNull()
		providerDecides := hashed || defaulted
		if providerDecides && !stored.ContainsUnknowns() && !values.Indexed(c.Path) {
			v = stored
		}
		next = next.Edit(c.OutputPath, v)
		next.Inputs = values.Set(next.Inputs, c.Path, values.Get(d.News, c.Path))
	}
	if len(adopted) == len(d.adopted) {
		return nil, nil
	}
	d.adopted = adopted
	return new(d.from(next)), nil
}

// mayAdopt reports whether the user vouches for the value, and the state would go on pointing at the same object.
func (d draft) mayAdopt(ctx context.Context, c values.Difference) (bool, error) {
	ok, err := d.mayHaveReason(c)
	switch {
	case err != nil || !ok || d.live.gone || !d.Settings.Adopt.Covers(d.URN, c.Path) || d.pointsElsewhere(c):
		return false, err
	case d.readdresses(c):
		return d.sameObjectUnder(ctx, c)
	}
	return true, nil
}

// contradicted reports whether an adoption is of an edit over a value that the cloud may go on reporting.
func contradicted(c values.Difference) bool { return !c.Unedited && !values.Empty(c.OldOutput) }

// withAdopted does not settle what is contradicted. That is how a real change looks, so it stays
// unproven until the user has seen the warning and adopts it again.
func withAdopted(r record.Record, path resource.PropertyPath, adopted values.Difference) record.Record {
	if contradicted(adopted) {
		return r.With(path, record.Absent)
	}
	return r.Adopt(path)
}

// mayAddress reports whether the provider finds the object by this property, or its name suggests so.
func (d draft) mayAddress(c values.Difference) bool {
	return d.declared.IsLocator(d.URN, c.Path) || d.declared.IsIdentity(d.URN, d.ID, c)
}

func (d draft) readdresses(c values.Difference) bool { return d.mayAddress(c) && contradicted(c) }

// pointsElsewhere reports whether adopting the value is known to aim the state at another object.
func (d draft) pointsElsewhere(c values.Difference) bool {
	obstacle := d.declared.Obstacle(d.URN, d.ID, c)
	addresses := obstacle == rules.Locator || obstacle == rules.Identity
	return contradicted(c) && addresses
}

// sameObjectUnder settles a guess from a property's name, by reading with the new value. The object is the same if the
// provider pays that no heed and reports the old one, or reports all else as it was.
func (d draft) sameObjectUnder(ctx context.Context, c values.Difference) (bool, error) {
	read, found, err := d.asker.Read(ctx, d.state.Edit(c.OutputPath, c.New))
	if err != nil {
		return false, fmt.Errorf("could not read the resource with the new %s, so nothing was adopted: %w", explain.Names([]values.Difference{c}), err)
	}
	ignored := values.Equal(c.OldOutput, values.Get(read.Outputs, c.OutputPath))
	elsewhere := func(other values.Difference) bool { return other.Path[0] != c.Path[0] }
	unmoved := ignored || !slices.ContainsFunc(values.Differences(nil, d.state.Outputs, read.Outputs), elsewhere)
	return found && unmoved, nil
}

// adoptingAlone keeps an update away from an adoption. Many providers send the whole object, or a whole set, and the
// adopted value would go with it. To send the old one instead would undo what the user vouches for.
func (d draft) adoptingAlone(plan Plan) (Plan, error) {
	if !plan.Adopts() || plan.Has(rules.Replace) || plan.Has(rules.Deny) {
		return plan, nil
	}
	others := withoutServerFilled(d.deepest(plan.Answer.Changes))
	// What the program did not edit, the user cannot undo. It can wait, if the provider will find it again.
	canWait := d.state.Provider.DiffsOutputs && len(plan.forced) == 0 && !plan.Has(rules.Destructive)
	for _, c := range others {
		newDefault := c.OldInput.IsNull() && values.Defaulted(d.News, c.Path)
		edited := !c.Unedited && !newDefault
		if !canWait || edited {
			return Plan{}, explain.AdoptedBeside(d.URN, plan.adopted, others)
		}
		plan.Messages = append(plan.Messages, d.about(c).Postponed())
	}
	return plan, nil
}
