// Package explain puts decisions into sentences and remedies, for the guard and the reports alike. Each
// answers a worried operator in this order: what will happen, why, and what can I do?
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func (c Cause) ServerFilled() Message {
	return c.sayWithoutWarning(rules.Unchanged, "not replacing. The program has never set this value; the cloud filled it in.")
}

func (c Cause) Respelled() Message {
	return c.sayWithoutWarning(rules.Unchanged, "not replacing. The program has not changed this value, and the cloud has "+
		"always stored it in this other form.")
}

// Unreported is unchanged, for a value that the cloud dropped. It warns until the user has vouched for it.
func (c Cause) Unreported(adopted bool) Message {
	const why = "not replacing. The program has not changed this value, and the cloud reports none, as when it was "
	if adopted {
		return c.sayWithoutWarning(rules.Unchanged, why+"adopted.")
	}
	return c.say(rules.Unchanged, why+"first deployed.", c.Adopt("if the value has the effect that you want, end this warning with one run under"))
}

func (c Cause) NamesDeletedThing() Message {
	return c.say(rules.Unchanged, "leaving this as it is. The program has not changed this value, but the cloud no longer "+
		"knows what it names, which has probably been deleted. Take care with a new value: the provider may replace or "+
		"rebuild the resource for it, so preview that under "+rules.DenyVariable+"=true.")
}

// Grown is unproven, since a same rule may have let the removal of an element into the stored inputs.
func (c Cause) Grown() Message {
	return c.say(rules.Unproven, "not replacing. The cloud has all that is asked for in this list, and more elements, which stay.",
		Remedy{Effect: "if they should not be there, remove them in the cloud"})
}

func (c Cause) Same(by fmt.Stringer) Message {
	return c.sayWithoutWarning(rules.Same, "not replacing. The stored and the new value mean the same, by "+by.String()+".")
}

func (c Cause) PassedOver(by fmt.Stringer, conditional bool) Message {
	why := "the program's value is NOT applied. The cloud keeps another, by " + by.String() + "."
	if !conditional {
		why += " The rule has no `when`, so it passes over a real change too. Give it one that says which values mean the same."
	}
	return c.say(rules.Same, why)
}

func (c Cause) Stale() Message {
	return c.sayWithoutWarning(rules.Stale, "not replacing. The cloud already has the value that the program asks for; only the "+
		"state is brought up to date.")
}

func (c Cause) Address(global bool) Message {
	why := "none was stored before"
	if global {
		why = "this type of resource is global"
	}
	return c.sayWithoutWarning(rules.Address, "not replacing. This value only says where to look, and the same object answers there ("+why+").")
}

func (c Cause) Adopted(contradicted bool) Message {
	doubt := "which Holdfast cannot confirm."
	if contradicted {
		doubt = "although the state has another. If the cloud goes on reporting that one, later runs will warn."
	}
	return c.say(rules.Adopted, "not replacing, and sending nothing. "+rules.AdoptVariable+" vouches that the cloud "+
		"already has this value, "+doubt+" Unset the variable after this update.")
}

func (c Cause) adoption(effect string) []Remedy {
	if c.AdoptionWouldBeRefused {
		return nil
	}
	return []Remedy{c.Adopt(effect)}
}

func (c Cause) Postponed() Message {
	return c.say(rules.Keep, "this change waits for the next run, so that the adopted value is not sent with it.")
}

func AdoptionBesideUpdate(urn resource.URN, adopted, others []values.Difference) error {
	return errors.New(rules.AdoptVariable + " is to send nothing for " + Names(adopted) + " of " + prose.Printable(string(urn)) +
		", but the update of " + Names(others) + " may send it along. The resource was not touched. Adopt in a run of its own: " +
		"until then, undo the other change or name it in ignoreChanges.")
}

type CauseKind string

const (
	Edited          CauseKind = "the program changed this value"
	Reordered       CauseKind = "the program changed the order of its items"
	Removed         CauseKind = "the program no longer sets this value"
	Relocated       CauseKind = "the program moves it to another place"
	EditedOverBlank CauseKind = "the program changed this value, and the provider cannot update from an old one that the cloud no longer knows"
	Differs         CauseKind = "the program's value is not the one in the state"
	NotInState      CauseKind = "the program sets a value that the state does not have"
	AddedDefault    CauseKind = "the provider has a default for this value, and the state has none, as after an upgrade of the provider"
	NewDefault      CauseKind = "the provider's default for this value is not what the cloud has"
	Drifted         CauseKind = "the value has changed in the cloud, outside Pulumi or in an update that failed part of the way"
	HalfCreated     CauseKind = "it was never fully created, and the cloud does not have the program's value"
	Unexplained     CauseKind = "the provider asks for it although the input is unchanged, as for a renewal or a file's new content"
	Unknown         CauseKind = "the new value is not known yet, and may differ"
	Unnamed         CauseKind = "the provider asks for it without naming a property"
	Gone            CauseKind = "the cloud no longer has it"
)

func (c Cause) because() string {
	if c.MayNotReadCloud && !slices.Contains([]CauseKind{Unknown, Unnamed, Gone}, c.Kind) {
		return "because " + string(cmp.Or(c.Kind, Edited)) + " (" + rules.LiveVariable + " is off, so the cloud was not asked)"
	}
	return "because " + string(cmp.Or(c.Kind, Edited))
}

func (c Cause) Kept(by fmt.Stringer) Message {
	why := "this change is NOT applied. The cloud keeps its value, by " + by.String() + ". Remove the rule to apply the change."
	if c.Kind == Unknown {
		why += " TAKE CARE: the new value comes from a resource that is being created or replaced. If the kept value names " +
			"the old one, Pulumi will still delete that, and the cloud may delete this resource with it."
	}
	message := c.say(rules.Keep, why)
	message.Tentative = c.Kind == Unknown
	return message
}

// Unproven is for an unchanged input of which the record says nothing. Adopting it lasts only where the
// state has room for the record.
func (c Cause) Unproven(adoptable bool) Message {
	settle := c.Adopt("if the cloud's value is right, run once with")
	if !adoptable && c.EquatingHelper != "" {
		settle = c.same()
	} else if !adoptable {
		settle = followCloud
	}
	return c.say(rules.Unproven, "not replacing. The program has not changed this value, but the cloud reports another, "+
		"and Holdfast has no record of whether it always did.", settle, c.replace())
}

func (c Cause) ErasedByStockRefresh() Message {
	return c.say(rules.Unproven, "leaving this as it is. The cloud no longer knows what the old value named, and a "+
		"refresh has erased it, so Holdfast cannot tell whether the program changed it. This warning stays until the value "+
		"names something that exists.", c.replace())
}

func (c Cause) InPlace(by string) Message {
	return c.say(rules.Update, "updating in place instead of replacing, as "+by+" asks. This is an attempt: the update "+
		"fails unless the cloud then reports the new value.")
}

func (c Cause) ByRecipe(rule fmt.Stringer) Message {
	return c.say(rules.Update, "updating in place instead of replacing, with the command of "+rule.String()+". This is an "+
		"attempt: the update fails unless the cloud then reports the new value.")
}

func (c Cause) Replaced(remedies ...Remedy) Message {
	return c.say(rules.Replace, "the resource will be destroyed and created anew, "+c.because()+".", remedies...)
}

func (c Cause) Allowed() Message {
	return c.say(rules.Replace, "the resource will be destroyed and created anew, "+c.because()+". That is allowed for this run.")
}

func (c Cause) ReplacedBy(rule fmt.Stringer) Message {
	m := c.say(rules.Replace, "the resource will be destroyed and created anew, by "+rule.String()+".")
	m.Because = "it is replaced by " + rule.String()
	return m
}

type Wipe struct {
	Cause
	Reason string
}

func (c Wipe) wipes() string {
	if c.Reason == "" {
		return "the provider applies this change in a way that wipes the resource's data"
	}
	return "this change wipes data (" + c.Reason + ")"
}

func (c Wipe) Destructive() Message {
	m := c.say(rules.Destructive, "this shows as an update, but "+c.wipes()+". A deny rule on the property would stop the run.", c.Keep())
	m.Because = c.Reason
	return m
}
