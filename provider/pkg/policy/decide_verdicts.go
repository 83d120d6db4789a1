package policy

import (
	"context"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

func (h *hearing) keep(c values.Difference) (bool, error) {
	r, err := h.first(c, verdictRules...)
	if err != nil || r == nil || r.then != Keep || h.standing[causeName(c)] {
		return false, err
	}
	return h.rule(ruling{cause: c, decision: explainKeep(c, r), mayIgnore: true})
}

func (h *hearing) unproven(c values.Difference) (bool, error) {
	if ok, err := h.droppable(c); !ok || h.gone {
		return false, err
	}
	if h.wentBlank(c) {
		return h.rule(ruling{cause: c, decision: h.explainUnproven(c, true)})
	}
	// A scalar that is missing from an array leaves the array, and that is the output.
	_, element := c.Stored[len(c.Stored)-1].(int)
	if !c.Steady || c.Old.IsNull() && (!element || c.New.IsObject()) {
		return false, nil
	}
	switch h.state.Record.Of(c.Stored) {
	case state.Unrecorded:
		// A default that never matches the output is how some providers ask to look at a file again.
		if len(c.Path) == 1 && values.Defaulted(h.news, c.Path) {
			return false, nil
		}
	case state.Accepted:
		// The provider once had no objection to this very input and output. Unless it has merely begun
		// to mind a value that the server fills in, what it minds now lies outside them.
		if !c.Unset() {
			return false, nil
		}
	default:
		return false, nil
	}
	return h.rule(ruling{cause: c, decision: h.explainUnproven(c, false)})
}

// judge sets aside the updates in place first: the provider may have no objection to the rest.
func (h *hearing) judge(_ context.Context, causes []values.Difference) (bool, error) {
	var updates, others []ruling
	for _, c := range h.blameOrder(telling(causes)) {
		decision, err := h.verdict(c)
		if err != nil {
			return false, err
		}
		if r := (ruling{cause: c, decision: decision, method: setAside}); decision.Outcome == Update {
			updates = append(updates, r)
		} else {
			others = append(others, r)
		}
	}
	next := updates
	if next == nil {
		next = others
	}
	for _, r := range next {
		h.add(r)
	}
	return true, nil
}

// verdict is for a cause that is real.
func (h *hearing) verdict(c values.Difference) (Decision, error) {
	urn := h.resource.URN
	first, err := h.first(c, verdictRules...)
	if err != nil {
		return Decision{}, err
	}
	switch {
	case h.hatch.covers(urn, c.Path):
		return h.inPlace(c, h.hatch.variable, h.hatch.names(urn, c.Path) || first != nil && first.then == Update), nil
	case first != nil && first.then == Update:
		return h.inPlace(c, ruleName(first), true), nil
	}
	denying, err := h.denying(c)
	switch {
	case err != nil:
		return Decision{}, err
	case denying != nil:
		return h.explainDeniedByRule(c, denying), nil
	case h.deny.all || anyOverlaps(h.deny.selectors, urn, c.Path):
		return h.explainDenied(c, first), nil
	case h.hatch.touches(urn):
		return h.explainBesideHatch(c), nil
	case first != nil && first.then == Keep:
		return h.explainCannotKeep(first), nil
	case h.adopt.covers(urn, c.Path) && h.pointsElsewhere(c):
		return h.explainCannotAdopt(), nil
	}
	return h.explainReplace(c, first), nil
}

// inPlace is the update verdict, or a refusal where an update is known not to work.
func (h *hearing) inPlace(c values.Difference, by string, named bool) Decision {
	if obstacle := h.obstacle(c, named); obstacle != "" {
		return Decision{Outcome: Deny, Why: by + " asks for an update in place, but " + obstacle}
	}
	return explainUpdate(by)
}

func (h *hearing) obstacle(c values.Difference, named bool) string {
	switch updatable := h.config.Updatable; {
	case h.gone:
		return "the cloud no longer has this resource. Run `pulumi refresh`, and the next update will create it again."
	case h.declared.isLocator(h.resource.URN, c):
		return "this property says where the resource is, and an update cannot move it. " + h.undoOrReplace()
	case h.declared.isIdentity(h.resource, c):
		return "the provider finds the object by this property, so the update would go to another object. " + h.undoOrReplace()
	case updatable != nil && !updatable(string(h.resource.URN.Type())):
		return "the provider has no update for this type of resource. " + h.otherWays()
	case h.config.Installed && h.declared.identity == nil && !named && !isUnnamed(c):
		return "it is not known which of this provider's properties name the object, and an update of one would go to " +
			"another object. If this one does not, name it: " + assignment(h.hatch.variable, h.selector(c))
	case h.config.Installed && h.declared.identity == nil && !named:
		return "the provider does not say which property is the cause. " + h.undoOrReplace()
	}
	return ""
}
