package policy

import (
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/state"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// Each explanation answers a worried operator in this order: what will happen, why, and what can I do?

func (h *hearing) explainUnchanged(c values.Difference, blank bool) Decision {
	d := Decision{Outcome: Unchanged, Why: "not replacing. The program has not changed this value, and the cloud "}
	switch {
	case blank:
		d.Why, d.Warn = "leaving this as it is. The program has not changed this value, but the cloud no longer knows what "+
			"it names, which has probably been deleted. Take care with a new value: the provider may replace or rebuild "+
			"the resource for it, so preview that under "+denyVariable+"=true.", true
	case c.New.IsNull():
		d.Why = "not replacing. The program has never set this value; the cloud filled it in."
	case values.Empty(c.Old):
		d.Why, d.Warn = d.Why+"reports none, as when it was last settled. Check that the value has the effect you want.", true
	default:
		d.Why += "still reports it in the same other form as when it was settled."
	}
	return d
}

func explainSame(r *rule) Decision {
	return Decision{Outcome: Same, Why: "not replacing. The stored and the new value mean the same, by " + ruleName(r) + "."}
}

func explainStale() Decision {
	return Decision{Outcome: Stale, Why: "not replacing. The cloud already has the value that the program asks for; " +
		"only the state is brought up to date."}
}

func explainAddress(global bool) Decision {
	why := "none was stored before"
	if global {
		why = "this type of resource is global"
	}
	return Decision{Outcome: Address, Why: "not replacing. This value only says where to look, and the same object answers there (" +
		why + ")."}
}

func explainAdopted(c values.Difference) Decision {
	why := "not replacing, and sending nothing. " + adoptVariable + " vouches that the cloud already has this value"
	if standingOfAdopted(c) == state.Settled {
		why += ", which Holdfast cannot confirm."
	} else {
		why += ", although the state has another. If the cloud goes on reporting that one, later runs will warn."
	}
	return Decision{Outcome: Adopted, Warn: true, Why: why + " Unset the variable after this update."}
}

func explainKeep(c values.Difference, r *rule) Decision {
	why := "this change is NOT applied. The cloud keeps its value, by " + ruleName(r) + ". Remove the rule to apply the change."
	if c.New.ContainsUnknowns() {
		why += " TAKE CARE: the new value comes from a resource that is being created or replaced. If the kept value names " +
			"the old one, Pulumi will still delete that, and the cloud may delete this resource with it."
	}
	return Decision{Outcome: Keep, Warn: true, Why: why}
}

func (h *hearing) explainUnproven(c values.Difference, blank bool) Decision {
	if blank {
		return Decision{Outcome: Unproven, Warn: true, Why: "leaving this as it is. The cloud no longer knows what the old " +
			"value named, and a refresh has erased it, so Holdfast cannot tell whether the program changed it. If it did, use " +
			h.replaceFlag() + "."}
	}
	return Decision{Outcome: Unproven, Warn: true, Why: "not replacing. The program has not changed this value, but the " +
		"cloud reports another, and Holdfast has no record of whether it always did. If the cloud's value is right, run " +
		"once with " + assignment(adoptVariable, h.selector(c)) + ". If not, use " + h.replaceFlag() + "."}
}

func explainUpdate(by string) Decision {
	return Decision{Outcome: Update, Warn: true, Why: "updating in place instead of replacing, as " + by + " asks. " +
		"The update fails unless the cloud then reports the new value."}
}

func (h *hearing) explainReplace(c values.Difference, by *rule) Decision {
	if by != nil {
		return Decision{Outcome: Replace, Warn: true, Why: "the resource will be destroyed and created anew, by " + ruleName(by) + "."}
	}
	why := "the resource will be destroyed and created anew, because " + h.whyReal(c) + ". "
	switch {
	case h.gone || isUnnamed(c) || h.standing[causeName(c)]:
		why += "To stop such runs, set " + denyVariable + "=true."
	case h.obstacle(c, true) != "":
		why += "It cannot be updated in place. To stop such runs, set " + denyVariable + "=true."
	default:
		why += "To try an update in place instead, set " + assignment(hatchVariable, h.selector(c)) + "."
	}
	return Decision{Outcome: Replace, Warn: true, Why: why + h.orAdopt(c)}
}

// orAdopt comes last and with a condition, since adopting a value that the cloud lacks hides a change.
func (h *hearing) orAdopt(c values.Difference) string {
	if h.gone || !values.Empty(c.Old) || values.Empty(c.New) || c.New.ContainsUnknowns() || !c.Steady && !c.Was.IsNull() {
		return ""
	}
	return " Only if the resource already has this value, as after an import, run once with " +
		assignment(adoptVariable, h.selector(c)) + "."
}

// whyReal says why no reason applies to the cause.
func (h *hearing) whyReal(c values.Difference) string {
	why := "the program changed this value"
	switch {
	case h.gone:
		return "the cloud no longer has it"
	case isUnnamed(c):
		return "the provider asks for it without naming a property"
	case c.New.ContainsUnknowns():
		return "the new value is not known yet, and may differ"
	case !c.Old.IsNull() && h.declared.isBlank(h.resource.URN, c.Path, c.Old):
		why = "the program changed this value, and the provider cannot update from an old one that the cloud no longer knows"
	case c.Shuffled && !c.Steady:
		why = "the program changed the order of its items"
	case c.Steady && h.state.Record.CreateFailed():
		why = "it was never fully created, and the cloud does not have the program's value"
	case c.Steady && h.state.Record.Of(c.Stored) == state.Moved:
		why = "the value has changed in the cloud, outside Pulumi or in an update that failed part of the way"
	case c.Steady && c.Old.IsNull() && !c.New.IsNull():
		why = "the state has no such value"
	case c.Steady:
		why = "the provider asks for it although the input is unchanged, as for a renewal or a file's new content"
	case c.New.IsNull():
		why = "the program no longer sets this value"
	case c.Was.IsNull() && values.Empty(c.Old):
		why = "the program sets a value that the state does not have"
	case h.declared.isLocator(h.resource.URN, c):
		why = "the program moves it to another place"
	case values.Defaulted(h.news, c.Path):
		why = "the provider's default for this value is not what the cloud has"
	}
	if !h.live {
		why += " (" + liveVariable + " is off, so the cloud was not asked)"
	}
	return why
}

func (h *hearing) wouldReplace(c values.Difference, by *rule) string {
	if by != nil && by.then == Replace {
		return "the resource would be replaced, by " + ruleName(by) + ". "
	}
	return "the resource would be replaced, because " + h.whyReal(c) + ". "
}

func (h *hearing) explainDenied(c values.Difference, by *rule) Decision {
	return Decision{Outcome: Deny, Why: h.wouldReplace(c, by) + h.deny.variable + " forbids that, and the resource was " +
		"not touched. " + h.waysOut(c)}
}

func (h *hearing) explainDeniedByRule(c values.Difference, r *rule) Decision {
	return Decision{Outcome: Deny, Why: h.wouldReplace(c, nil) + "That is forbidden by " + ruleName(r) + ", and the " +
		"resource was not touched. Undo the change, or edit the rule."}
}

func explainDeniedUpdate(r *rule) Decision {
	return Decision{Outcome: Deny, Why: "this change is forbidden by " + ruleName(r) + ", and the resource was not " +
		"touched. Undo the change, or edit the rule."}
}

func (h *hearing) explainBesideHatch(c values.Difference) Decision {
	return Decision{Outcome: Deny, Why: h.wouldReplace(c, nil) + h.hatch.variable + " covers only other properties of " +
		"this resource, which was not touched. " + h.waysOut(c)}
}

func (h *hearing) explainCannotKeep(r *rule) Decision {
	return Decision{Outcome: Deny, Why: "the provider asks for a replacement even with the cloud's value kept, as " +
		ruleName(r) + " asks. The resource was not touched. " + h.undoOrReplace()}
}

func explainCannotKeepUpdate(kept Decision) Decision {
	return Decision{Outcome: Deny, Property: kept.Property, Why: "the provider would overwrite the cloud's value, which a keep rule is to leave. " +
		"The resource was not touched. Run `pulumi refresh`, or remove the rule to apply the change."}
}

func (h *hearing) explainCannotAdopt() Decision {
	return Decision{Outcome: Deny, Why: adoptVariable + " covers this property, but the provider finds the object by it, " +
		"so the state would point at another object. " + h.undoOrReplace()}
}

func (h *hearing) explainDestructive(forced []values.Difference, asked bool) Decision {
	const wipes = "the provider applies this change in a way that wipes the resource's data"
	if !asked {
		return Decision{Outcome: Deny, Why: "the cloud has another value than the program, and " + wipes + ". The resource " +
			"was not touched. Put the cloud's value in the program; or, to have it changed back, run `pulumi refresh` first."}
	}
	if len(forced) > 0 {
		return Decision{Outcome: Deny, Why: wipes + ", so it cannot ride along with the update in place of " + causeNames(forced) +
			". The resource was not touched. " + h.undoOrReplace()}
	}
	return Decision{Outcome: Destructive, Warn: true, Why: "this shows as an update, but " + wipes + ". " +
		"A keep rule in holdfast.yaml would leave the value alone, and a deny rule would stop the run."}
}

func explainFailedLook(causes []values.Difference) string {
	return "could not read the resource to see whether " + causeNames(causes) + " really needs a replacement, so it was " +
		"not touched (" + liveVariable + "=false decides without the cloud)"
}

func (h *hearing) explainUnconfirmed(c values.Difference) string {
	why := "Either the provider does not send this property, or it cannot read it back."
	if now := values.Get(h.state.Outputs, c.Stored); !values.Alike(now, c.Old) && !values.Empty(now) {
		why = "It reports neither the old value nor the new, which may be its own spelling of the new: a same rule can say so."
	}
	return printable("holdfast: could not update " + causeName(c) + " in place: the cloud does not report the new value. " +
		why + " The resource was not replaced, and " +
		"the state holds what the cloud reports. " + h.undoOrReplace() + " Only if you can see in the cloud that it was " +
		"applied, run once with " + assignment(adoptVariable, h.selector(c)) + ".")
}

func (h *hearing) waysOut(c values.Difference) string {
	if isUnnamed(c) || h.obstacle(c, true) != "" {
		return h.undoOrReplace() + h.orAdopt(c)
	}
	return "Undo the change; or try it in place with " + assignment(h.hatch.variable, h.selector(c)) +
		"; or replace the resource on purpose with " + h.replaceFlag() + "." + h.orAdopt(c)
}

func (h *hearing) undoOrReplace() string {
	return "Undo the change, or replace the resource on purpose with " + h.replaceFlag() + "."
}

func (h *hearing) otherWays() string {
	return "Undo the change; or postpone it with a keep rule in holdfast.yaml; or replace the resource on purpose with " +
		h.replaceFlag() + "."
}

func ruleName(r *rule) string {
	if r.reason == "" {
		return "the rule at " + r.source
	}
	return "the rule at " + r.source + " (" + strings.Join(strings.Fields(r.reason), " ") + ")"
}

func causeNames(causes []values.Difference) string {
	names := make([]string, len(causes))
	for i, c := range causes {
		names[i] = causeName(c)
	}
	return strings.Join(names, ", ")
}

func (h *hearing) selector(c values.Difference) string {
	if name := causeName(c); !isUnnamed(c) && !strings.Contains(name, ",") {
		return selectorFor(h.resource.URN) + "#" + name
	}
	return selectorFor(h.resource.URN) + "#" + pathString(c.Path[:1])
}

// replaceFlag spells out the URN, since a pattern could take a namesake with it.
func (h *hearing) replaceFlag() string {
	return "`pulumi up --replace " + shellQuote(string(h.resource.URN)) + "`"
}

// selectorFor returns a short selector for the resource. A * stands for what a selector cannot spell.
func selectorFor(urn resource.URN) string {
	name := strings.Map(func(r rune) rune {
		if r == ',' || r == '#' || !unicode.IsGraphic(r) {
			return '*'
		}
		return r
	}, urn.Name())
	if trimmed := strings.TrimRightFunc(name, unicode.IsSpace); trimmed != name {
		name = trimmed + "*"
	}
	return "**:" + lastName(string(urn.Type())) + "::" + name
}

func assignment(variable, value string) string { return variable + "=" + shellQuote(value) }

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
