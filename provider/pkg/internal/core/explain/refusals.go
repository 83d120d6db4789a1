package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func StoppedAt(urn resource.URN) string {
	return prose.Printable("Holdfast stopped the run at " + string(urn))
}

// Refusal names the resource, because the engine shows a Diff's error on the stack
// or on the parent.
func Refusal(urn resource.URN, refusals []Message) error {
	return refusal(urn, "This run has not touched the resource.", refusals)
}

func RefusalAfterCascade(urn resource.URN, refusals []Message) error {
	return refusal(urn, "Pulumi deletes it along with a resource that it depends on, before it shows what the program now "+
		"asks of it. If this is a preview, nothing is deleted. An update with --skip-preview has already deleted it, and the next "+
		"run that passes creates it again.", refusals)
}

// refusal has only the resource, two causes, the likeliest way to keep it, and the way to let it go.
func refusal(urn resource.URN, fate string, refusals []Message) error {
	lines := []string{StoppedAt(urn) + ". " + fate}
	var remedies []Remedy
	for i, m := range RemediesOnLastMessage(refusals) {
		remedies = append(remedies, m.Remedies...)
		if i < 2 {
			lines = append(lines, m.Decision.String())
		} else {
			lines[2] += prose.Printable(" Also refused: " + m.Property + ".")
		}
	}
	return errors.New(strings.Join(lines, "\n") + RemedyLines(LikeliestAndLast(remedies)))
}

func LikeliestAndLast(remedies []Remedy) []Remedy {
	if len(remedies) <= 2 {
		return remedies
	}
	last := len(remedies) - 1
	return append(Likeliest(remedies[:last]), remedies[last])
}

const LetItHappen = "to let it happen, run once with"

func (c Cause) refuse(why string, remedies ...Remedy) Message {
	return c.say(rules.Deny, why, append(remedies, c.Allow(LetItHappen))...)
}

func (c Cause) refuseAsForbiddenBy(what, by string, remedies ...Remedy) Message {
	m := c.refuse(what+". That is forbidden by "+by+".", remedies...)
	m.By = by
	return m
}

func (c Cause) Denied(by string) Message {
	return c.refuseAsForbiddenBy("the resource would be replaced, "+c.because(), by, c.RemediesToKeep()...)
}

func (c Cause) DeniedRule(asking fmt.Stringer, by string) Message {
	return c.refuse("the resource would be replaced, by "+asking.String()+". That is forbidden by "+by+".",
		undo)
}

func (c Cause) DeniedUpdate(by fmt.Stringer) Message {
	c.Obstacle = rules.NoUpdate // the hatch has no say in a plain update
	return c.refuse("this change is forbidden by "+by.String()+".", c.RemediesToKeep()...)
}

func (c Cause) DeletionForbidden(by string, superseded bool) Message {
	if superseded {
		return c.refuse("the old half of a replacement would be deleted. That is forbidden by "+by+".",
			c.Forget(true))
	}
	return c.refuse("the resource would be deleted. That is forbidden by "+by+".",
		Remedy{Effect: "to keep it, leave it in the program, and out of a destroy with", Setting: "--exclude " + ShellQuote(string(c.URN))})
}

func (c Cause) ProtectedFromReplacement(by string) Message {
	return c.refuseAsForbiddenBy("the resource would be replaced", by)
}

func (c Cause) ProtectedButNotFound(by fmt.Stringer) Message {
	return c.refuseAsForbiddenBy("the cloud does not find the resource, and an empty one would take its place", by.String(),
		Remedy{Effect: "if it was moved, or the provider looks in the wrong place, put that right"})
}

func (c Cause) KeptValueOfDoomed(by fmt.Stringer) Message {
	return c.refuse("a keep rule leaves this value, but it comes from a resource that is about to be deleted, and the cloud "+
		"may delete this one with it. That is forbidden by "+by.String()+".", UndoLeadersChange)
}

func (c Cause) NotInReport() Message {
	return c.refuse("the resource or its data would be destroyed, which `holdfast up` had no approval for. Something has " +
		"changed since its preview, or was not known then. The next report will show what.")
}

var UseHoldfastForBackup = Remedy{Effect: "to make the backup and go ahead, use", Setting: "holdfast up (or holdfast destroy)"}

func NeedsBackupFirst(urn resource.URN, by fmt.Stringer) Message {
	return WholeResource(urn).say(rules.Deny, urn.Name()+" would lose its data. That needs a backup first, by "+by.String()+
		", and a plain `pulumi` cannot make one in time.", UseHoldfastForBackup)
}

func (c Cause) NotCoveredByHatch() Message {
	return c.refuse("the resource would be replaced, "+c.because()+". "+c.Hatch.Variable+" covers only other properties of this resource.",
		c.RemediesToKeep()...)
}

func (c Cause) Obstructed(by string) Message {
	remedies := c.RemediesToKeep()
	if remedies != nil && c.Obstacle.AllowsRecipe() {
		remedies = slices.Insert(remedies, 0, c.recipe())
	}
	return c.refuse(by+" asks for an update in place, but "+string(c.Obstacle)+".", remedies...)
}

type Route string

const (
	ByOption    Route = "because its replaceOnChanges option names a property that changes"
	ByEngine    Route = "because of its replaceWith, replacementTrigger or deletedWith option"
	ByProvider  Route = "because its provider changes in a way that replaces the provider"
	ByCascade   Route = "because a resource that it depends on is deleted before its replacement is made"
	ByFollowing Route = "because its provider, or a resource in its replaceWith option, is deleted before its replacement is made"
)

// ReplacedByEngine is for a replacement that Pulumi decides on, and that by forbids. provider is the URN of the provider
// that is replaced, with the key of its configuration that asks for that.
func (c Cause) ReplacedByEngine(route Route, by string, provider Cause) Message {
	remedy := UndoLeadersChange
	switch {
	case route == ByOption:
		remedy = DropReplaceOnChanges
	case route == ByCascade || route == ByFollowing:
		remedy = createFirst
	case route == ByProvider && provider.Path != nil:
		remedy = provider.rule("if the provider still reaches the same objects, add the rule", "then: update")
	}
	return c.refuseAsForbiddenBy("the resource would be replaced, "+string(route), by, remedy)
}

func (c Cause) InPlaceInCascade() Message {
	return c.refuse("this value comes from a resource that is about to be deleted before its replacement is made, so it "+
		"cannot be updated in place, and this resource would be deleted with it.",
		createFirst)
}

func (c Cause) CannotKeep(by fmt.Stringer) Message {
	return c.refuse("the provider asks for a replacement even with the cloud's value kept, as "+by.String()+" asks. Other properties may go with this one.", undo)
}

func (c Cause) CannotKeepUpdate() Message {
	return c.refuse("the provider would overwrite the cloud's value, which a keep rule is to leave.")
}

func (c Cause) CannotAdopt() Message {
	return c.refuse(rules.AdoptVariable+" covers this property, but the provider finds the object by it, so the state "+
		"would point at another object.", c.RemediesToKeep()...)
}

func (c Wipe) Protected(by fmt.Stringer) Message {
	return c.refuseAsForbiddenBy(c.wipes(), by.String(), undo, c.Keep())
}

func (c Wipe) UncoveredByLiveRead() Message {
	return c.refuse("the cloud has another value than the program, and "+c.wipes()+".",
		followCloud)
}

func (c Wipe) Beside(forced []values.Difference) Message {
	return c.refuse(c.wipes()+", so it cannot ride along with the update in place of "+Names(forced)+".",
		undo, c.Keep())
}

func (c Cause) Unconfirmed(respelled bool) string {
	why := "Either the provider does not send this property, or it cannot read it back. Look in the cloud: if it was applied, undoing the edit will not take it back."
	if respelled {
		why = "It reports neither the old value nor the new, which may be its own spelling of the new: a same rule can say so."
	}
	return prose.Printable("holdfast: could not update "+c.name()+" in place: the cloud does not report the new value. "+why+
		" The resource was not replaced, and the state holds what the cloud reports.") + RemedyLines(append([]Remedy{
		c.recipe(), undo, c.Keep(), c.replace(),
	}, c.adoption("only if you can see in the cloud that it was applied, run once with")...))
}
