package explain

import (
	"fmt"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

type CauseKind int

const (
	// Edited means that the program changed the value. The next four say how.
	Edited CauseKind = iota
	Reordered
	Removed
	Relocated
	EditedOverBlank
	// Differs means that the value is not the stored one, which Holdfast did not see the program set.
	Differs
	// NotInState means that the program sets a value which the state lacks, as after an import.
	NotInState
	// AddedDefault means that the provider chose the value, and the state has none.
	AddedDefault
	// NewDefault means that the provider chose the value, and the cloud has another.
	NewDefault
	// Drifted means that the output moved behind an unchanged input.
	Drifted
	// HalfCreated means that the resource's Create failed.
	HalfCreated
	// Unexplained means that nothing in the state explains it, as with a renewal.
	Unexplained
	// Unknown means that the new value is not known yet.
	Unknown
	// Unnamed means that the provider names no property.
	Unnamed
	// Gone means that the cloud no longer has the resource.
	Gone
)

// A Route is a way in which Pulumi comes to replace a resource without its provider asking for that.
type Route int

const (
	// ByOption is replaceOnChanges.
	ByOption Route = iota
	// ByEngine is replaceWith, replacementTrigger or deletedWith, which a provider cannot tell apart.
	ByEngine
	// ByProvider is a change of the provider's configuration that replaces the provider.
	ByProvider
	// ByCascade is the deletion of a resource that it depends on.
	ByCascade
	// ByFollowing is the same for its provider or for replaceWith, where the engine asks no provider first.
	ByFollowing
)

var causeKinds = map[CauseKind]string{
	Edited:          "the program changed this value",
	Reordered:       "the program changed the order of its items",
	Removed:         "the program no longer sets this value",
	Relocated:       "the program moves it to another place",
	EditedOverBlank: "the program changed this value, and the provider cannot update from an old one that the cloud no longer knows",
	Differs:         "the program's value is not the one in the state",
	NotInState:      "the program sets a value that the state does not have",
	AddedDefault:    "the provider has a default for this value, and the state has none, as after an upgrade of the provider",
	NewDefault:      "the provider's default for this value is not what the cloud has",
	Drifted:         "the value has changed in the cloud, outside Pulumi or in an update that failed part of the way",
	HalfCreated:     "it was never fully created, and the cloud does not have the program's value",
	Unexplained:     "the provider asks for it although the input is unchanged, as for a renewal or a file's new content",
	Unknown:         "the new value is not known yet, and may differ",
	Unnamed:         "the provider asks for it without naming a property",
	Gone:            "the cloud no longer has it",
}

var obstacles = map[rules.Obstacle]string{
	rules.Missing:       "the cloud no longer has this resource",
	rules.Locator:       "this property says where the resource is, and an update cannot move it",
	rules.Identity:      "the provider finds the object by this property, so the update would go to another object",
	rules.MaybeIdentity: "a property with such a name often says which object is meant, and the update might then go to another object",
	rules.Immutable:     "this property is known never to change in place",
	rules.NotSent:       "the provider's update never sends this property",
	rules.NoUpdate:      "the provider has no update for this type of resource",
	rules.Unreadable:    "the provider cannot read this resource back, so the update could never be confirmed",
	rules.Undeclared:    "it is not known which of this provider's properties name the object, and an update of one would go to another object. If this one does not, name it",
	rules.Stock:         "this plugin plans a replacement even for a resource that has the new value, and then refuses any update",
}

func (c Cause) because() string {
	if c.Offline && c.Kind < Unknown {
		return "because " + causeKinds[c.Kind] + " (" + rules.LiveVariable + " is off, so the cloud was not asked)"
	}
	return "because " + causeKinds[c.Kind]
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
	if !adoptable && c.Helper != "" {
		settle = c.same()
	} else if !adoptable {
		settle = followCloud
	}
	return c.say(rules.Unproven, "not replacing. The program has not changed this value, but the cloud reports another, "+
		"and Holdfast has no record of whether it always did.", settle, c.replace())
}

// UnprovenBlank is for a value that a refresh without Holdfast has erased from the inputs.
func (c Cause) UnprovenBlank() Message {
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

// A Wipe is a cause that an update applies by deleting data. Reason says which, or is empty.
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
