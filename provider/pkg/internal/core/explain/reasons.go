// Package explain puts decisions into sentences and remedies, for the guard and the reports alike. Each
// answers a worried operator in this order: what will happen, why, and what can I do?
package explain

import (
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func (c Cause) ServerFilled() Message {
	return c.note(rules.Unchanged, "not replacing. The program has never set this value; the cloud filled it in.")
}

func (c Cause) Respelled() Message {
	return c.note(rules.Unchanged, "not replacing. The program has not changed this value, and the cloud has "+
		"always stored it in this other form.")
}

// Unreported is unchanged, for a value that the cloud dropped. It warns until the user has vouched for it.
func (c Cause) Unreported(adopted bool) Message {
	const why = "not replacing. The program has not changed this value, and the cloud reports none, as when it was "
	if adopted {
		return c.note(rules.Unchanged, why+"adopted.")
	}
	return c.say(rules.Unchanged, why+"first deployed.", c.Adopt("if the value has the effect that you want, end this warning with one run under"))
}

// Blank is unchanged, for a value that names something which has been deleted.
func (c Cause) Blank() Message {
	return c.say(rules.Unchanged, "leaving this as it is. The program has not changed this value, but the cloud no longer "+
		"knows what it names, which has probably been deleted. Take care with a new value: the provider may replace or "+
		"rebuild the resource for it, so preview that under "+rules.DenyVariable+"=true.")
}

// Grown is unchanged, for a list with elements that the program never had.
func (c Cause) Grown() Message {
	return c.say(rules.Unchanged, "not replacing. The cloud has all that is asked for in this list, and has added elements, which stay.",
		Remedy{Effect: "if they should not be there, remove them in the cloud"})
}

func (c Cause) Same(by fmt.Stringer) Message {
	return c.note(rules.Same, "not replacing. The stored and the new value mean the same, by "+by.String()+".")
}

func (c Cause) PassedOver(by fmt.Stringer, conditional bool) Message {
	why := "the program's value is NOT applied. The cloud keeps another, by " + by.String() + "."
	if !conditional {
		why += " The rule has no `when`, so it passes over a real change too. Give it one that says which values mean the same."
	}
	return c.say(rules.Same, why)
}

func (c Cause) Stale() Message {
	return c.note(rules.Stale, "not replacing. The cloud already has the value that the program asks for; only the "+
		"state is brought up to date.")
}

func (c Cause) Address(global bool) Message {
	why := "none was stored before"
	if global {
		why = "this type of resource is global"
	}
	return c.note(rules.Address, "not replacing. This value only says where to look, and the same object answers there ("+why+").")
}

// Adopted is for a value that the user vouches for. It is contradicted if the state has another.
func (c Cause) Adopted(contradicted bool) Message {
	doubt := "which Holdfast cannot confirm."
	if contradicted {
		doubt = "although the state has another. If the cloud goes on reporting that one, later runs will warn."
	}
	return c.say(rules.Adopted, "not replacing, and sending nothing. "+rules.AdoptVariable+" vouches that the cloud "+
		"already has this value, "+doubt+" Unset the variable after this update.")
}

func (c Cause) adoption(effect string) []Remedy {
	if c.Unadoptable {
		return nil
	}
	return []Remedy{c.Adopt(effect)}
}

func (c Cause) Postponed() Message {
	return c.say(rules.Keep, "this change waits for the next run, so that the adopted value is not sent with it.")
}

// AdoptedBeside is the error for an adoption in a run that also updates the resource. No approval lifts it.
func AdoptedBeside(urn resource.URN, adopted, others []values.Difference) error {
	return errors.New(rules.AdoptVariable + " is to send nothing for " + Names(adopted) + " of " + prose.Printable(string(urn)) +
		", but the update of " + Names(others) + " may send it along. The resource was not touched. Adopt in a run of its own: " +
		"until then, undo the other change or name it in ignoreChanges.")
}
