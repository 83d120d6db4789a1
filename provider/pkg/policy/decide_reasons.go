package policy

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// excusable reports whether a reason, or unproven, may apply to the cause at all.
func (h *hearing) excusable(c values.Difference) (bool, error) {
	if isUnnamed(c) || c.New.ContainsUnknowns() {
		return false, nil
	}
	r, err := h.first(c, verdictRules...)
	return err == nil && (r == nil || r.then != Replace), err
}

// droppable is excusable, for a cause that has not stayed through being dropped.
func (h *hearing) droppable(c values.Difference) (bool, error) {
	if h.standing[causeName(c)] {
		return false, nil
	}
	return h.excusable(c)
}

// wentBlank reports whether Read could not resolve a value that the program still sets. A refresh by
// the stock provider blanks the stored input too.
func (h *hearing) wentBlank(c values.Difference) bool {
	urn := h.resource.URN
	return !h.gone && !c.Old.IsNull() && h.declared.isBlank(urn, c.Path, c.Old) && !values.Empty(c.New) &&
		(c.Steady || c.Was.IsString() && values.Equal(c.Was, c.Old))
}

func (h *hearing) unchanged(c values.Difference) (bool, error) {
	blank := h.wentBlank(c)
	if !c.Steady || h.gone || !blank && h.state.Record.Of(c.Stored) != state.Settled {
		return false, nil
	}
	if ok, err := h.droppable(c); !ok {
		return false, err
	}
	// With no output to offer, the provider would put its default there.
	return h.rule(ruling{cause: c, decision: h.explainUnchanged(c, blank), mayIgnore: c.Old.IsNull()})
}

func (h *hearing) same(c values.Difference) (bool, error) {
	if ok, err := h.droppable(c); !ok {
		return false, err
	}
	r, err := h.first(c, Same)
	if r == nil || err != nil {
		return false, err
	}
	// If the input has not changed and the rule compares values, a cause that stays is not about them.
	return h.rule(ruling{cause: c, decision: explainSame(r), mayIgnore: !c.Steady || r.when == nil || values.Empty(c.Old)})
}

// lookAtCloud makes the one live Read, and hears the resource again from what it shows.
func (h *hearing) lookAtCloud(ctx context.Context, causes []values.Difference) (bool, error) {
	if h.looked || !h.live {
		return false, nil
	}
	from := h.state
	var suspects, addressed, fixed []values.Difference
	for _, c := range telling(causes) {
		ok, err := h.excusable(c)
		switch {
		case err != nil:
			return false, err
		case ok && h.declared.addressable(h.resource, c):
			addressed, from = append(addressed, c), from.Edit(c.Stored, c.New)
		case ok && !h.declared.isLocator(h.resource.URN, c):
			suspects = append(suspects, c)
		default:
			fixed = append(fixed, c)
		}
	}
	if len(suspects)+len(addressed) == 0 {
		return false, nil
	}
	h.looked = true
	fresh, found, err := h.provider.Read(ctx, from)
	if err != nil {
		return false, fmt.Errorf("%s: %w", explainFailedLook(slices.Concat(addressed, suspects)), err)
	}
	if !found {
		h.gone = len(addressed) == 0 || h.declared.isGlobal(h.resource.URN)
		return false, nil
	}
	bridged := fresh.Bridged()
	// Read copies an empty locator from the provider's configuration, which says nothing of where the
	// object is. And a replace rule is not to be talked out of its property. Nor is an unknown, which the
	// SDK overlooks in the place of an empty value.
	unknown := slices.DeleteFunc(slices.Clone(h.differences), func(c values.Difference) bool { return !c.New.ContainsUnknowns() })
	for _, c := range slices.Concat(fixed, unknown) {
		now := values.Get(fresh.Outputs, c.Stored)
		if !isUnnamed(c) && !values.Equal(c.Old, now) && (!c.New.ContainsUnknowns() || values.Empty(now)) {
			fresh = fresh.PutBack(h.state, c.Stored)
		}
	}
	next, _ := h.afterRead(h.resource.URN, from, fresh.Outputs)
	if !bridged {
		next.Inputs = fresh.Inputs // what a native provider compares with
	}
	h.suspects, h.addressed = suspects, addressed
	h.restart(next)
	return true, nil
}

// adoption writes the values that the user vouches for into the state, as state surgery would, and hears
// the resource again from there.
func (h *hearing) adoption(ctx context.Context, causes []values.Difference) (bool, error) {
	next, acted := h.state, false
	var planned resource.PropertyMap
	// An array that lost elements is adopted whole, and so comes before those that it kept.
	causes = slices.Clone(causes)
	slices.SortStableFunc(causes, func(a, b values.Difference) int { return len(a.Path) - len(b.Path) })
	for _, c := range causes {
		ok, err := h.excusable(c)
		if err != nil {
			return false, err
		}
		done := slices.ContainsFunc(h.adopted, func(a values.Difference) bool { return values.Within(c.Path, a.Path) })
		if !ok || h.gone || done || !h.adopt.covers(h.resource.URN, c.Path) || h.pointsElsewhere(c) {
			continue
		}
		h.adopted, acted = append(h.adopted, c), true
		next.Record = next.Record.With(c.Stored, standingOfAdopted(c))
		if h.addresses(c) && !values.Empty(c.Old) {
			continue // only respelled: the state must go on pointing where it does
		}
		if planned == nil {
			if planned, err = h.provider.Planned(ctx, h.news); err != nil {
				return false, err
			}
		}
		v := values.Get(h.news, c.Path)
		if stored := values.Get(planned, c.Path); c.New.IsString() && !stored.ContainsUnknowns() && !values.Empty(stored) &&
			len(values.Unindexed(c.Path)) == len(c.Path) {
			v = stored
		}
		next = next.Edit(c.Stored, v)
		next.Inputs = values.Set(next.Inputs, c.Path, values.Get(h.news, c.Path))
	}
	if acted {
		h.restart(next)
	}
	return acted, nil
}

// standingOfAdopted does not settle an edit over a value that the cloud may go on reporting. That is
// how a real change looks, so it stays unproven until the user has seen the warning and adopts it again.
func standingOfAdopted(c values.Difference) state.Standing {
	if c.Steady || values.Empty(c.Old) {
		return state.Settled
	}
	return state.Unrecorded
}

func (h *hearing) wasAdopted(c values.Difference) bool {
	return slices.ContainsFunc(h.adopted, func(a values.Difference) bool { return values.Overlap(a.Path, c.Path) })
}

// addresses reports whether the provider finds the object by this property.
func (h *hearing) addresses(c values.Difference) bool {
	return h.declared.isLocator(h.resource.URN, c) || h.declared.isIdentity(h.resource, c)
}

// pointsElsewhere reports whether adopting the value would aim the state at another object.
func (h *hearing) pointsElsewhere(c values.Difference) bool {
	return h.addresses(c) && !c.Steady && !values.Empty(c.Old)
}
