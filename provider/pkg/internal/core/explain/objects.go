package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

func (c Cause) SkippedForHeir(heir resource.URN) Message {
	whose := string(heir) + " is"
	if heir == c.URN {
		whose = "Its replacement is"
	}
	return c.say(rules.Keep, "not deleting. "+whose+" the very same object in the cloud, and would be lost with it. Only "+
		"the old entry leaves the state.")
}

func (c Cause) MaybeSameObject(other resource.URN, superseded bool) Message {
	name := SelectorInAnyStack(c.URN)
	whose := string(other)
	if other == c.URN {
		whose = "its replacement"
	}
	return c.say(rules.Deny,
		"the resource may have the same ID as "+whose+", and Holdfast cannot tell whether they are one object in the cloud. Look there. If they are one, this entry is not needed.",
		c.Forget(superseded), Assign("if they are two, run again with", rules.AllowVariable, name, name+"#id"))
}

func NotDeleted(urn resource.URN, refusals []Message) error {
	return refusal(urn, "It has not been deleted.", refusals)
}

func HeirIsUnprotected(urn, heir resource.URN) error {
	c := WholeResource(urn)
	return NotDeleted(urn, []Message{c.say(rules.Deny,
		"the resource is protected, and would leave its object to "+string(heir)+", which is not.",
		Remedy{Effect: "to protect that too, add the rule", Setting: "{resource: " + DoubleQuoted(SelectorInAnyStack(heir)) + ", then: protect}"},
		c.Allow("to hand it over unprotected, run once with"))})
}

func HandOverFailed(urn, heir resource.URN, why string) error {
	c := WholeResource(urn)
	return NotDeleted(urn, []Message{c.say(rules.Deny,
		string(heir)+" is the same object, which could not be handed over to it: "+strings.Join(strings.Fields(why), " "), c.Forget(heir == urn))})
}

func WouldTakeAlong(r *stack.Resource, first bool, lost []stack.Link) Message {
	c, selectors := WholeResource(r.URN), []string{SelectorInAnyStack(r.URN)}
	var names []string
	for _, l := range lost {
		how := "which nobody has named"
		if l.SharesLostObject {
			how = "which stays in the stack"
		}
		if !l.Sure {
			how += "; Holdfast cannot tell whether it lies in this one"
		}
		names, selectors = append(names, fmt.Sprintf("%s (%s, %s)", l.URN.Name(), l.URN.Type().Name(), how)), append(selectors, SelectorInAnyStack(l.URN))
	}
	keep := c.Forget(r.IsOldHalf)
	if first {
		keep = undo
	}
	return c.say(rules.Deny, "deleting the resource would also delete "+few(names)+".",
		keep, Assign("to delete it all, run once with", rules.AllowVariable, slices.Compact(selectors)...))
}

func few(names []string) string {
	if shown := 3; len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func CannotJudgeDelete(urn resource.URN, cause error) error {
	return NotDeleted(urn, []Message{WholeResource(urn).say(rules.Deny,
		"Holdfast needs the stack's state and this run's steps to see what would go with the resource, and "+strings.Join(strings.Fields(cause.Error()), " "))})
}

func WarningOfNoState(cause error) string {
	return prose.Printable("holdfast: cannot see what a deletion takes with it, since this plugin was not started in the project's " +
		"folder with its variables: " + cause.Error())
}

// RefuseUnnamedProtected is the error of a run that would lose protected resources of which no guard is asked, or nil if there are none.
// allowed is what the person has named so far.
func RefuseUnnamedProtected(resources []*stack.Resource, why, command string, allowed rules.Selectors) error {
	if len(resources) == 0 {
		return nil
	}
	names := slice.Map(resources, func(r *stack.Resource) string { return r.URN.Name() })
	selectors := append(slice.Map(allowed, rules.Selector.String), slice.Map(resources, func(r *stack.Resource) string { return SelectorInAnyStack(r.URN) })...)
	preview := "holdfast preview"
	if command == "destroy" {
		preview = "holdfast destroy --preview-only"
	}
	return errors.New(prose.Printable("nobody has named the protected "+few(names)+", "+why+". The run stops before its deletions.") +
		RemedyLines([]Remedy{
			{Effect: "to see all that would be lost, run", Setting: preview},
			Assign("to go ahead, run again with", rules.AllowVariable, selectors...),
		}))
}

const WarningOfProtectOption = "holdfast: this replacement is allowed, but a plain `pulumi` stops at the protect option that a rule has set. " +
	"Use `holdfast up`, or add --ignore-protect to this one command."

func WithHoldfastUpRemedy(refusals []Message, flags []string) []Message {
	command := append([]string{"holdfast up"}, slice.Map(flags, ShellQuote)...)
	refusals = RemediesOnLastMessage(refusals)
	for _, m := range refusals {
		for i, r := range m.Remedies {
			if LetsResourceGo(r) {
				m.Remedies[i] = Remedy{Effect: "to let it happen, run", Setting: strings.Join(slices.Concat(command, AllowFlags(r.Selectors)), " "), Selectors: r.Selectors}
			}
		}
	}
	return refusals
}

func AllowFlags(selectors []string) []string {
	return slice.Map(selectors, func(s string) string { return prose.Printable("--allow " + ShellQuote(s)) })
}

func ChartDrops(members []*stack.Resource, sure bool) string {
	names := slices.Compact(slice.Map(members, func(m *stack.Resource) string { return fmt.Sprintf("the %s %s", m.URN.Type().Name(), m.URN.Name()) }))
	if sure {
		return "Helm would delete " + few(names) + ", which the chart no longer has"
	}
	return "Helm may delete " + few(names) + ", for Holdfast could not render the new chart"
}

func (c Cause) Dropping(drops string) Message {
	m := c.say(rules.Destructive, "this shows as an update, but "+drops+".")
	m.Because = drops
	return m
}

func (c Cause) ChartDropForbidden(drops string, by fmt.Stringer) Message {
	return c.refuseAsForbiddenBy(drops, by.String(),
		Remedy{Effect: "to keep it, annotate the object with", Setting: "helm.sh/resource-policy=keep"})
}

func (c Cause) ViewLossForbidden(owner resource.URN, by fmt.Stringer) Message {
	return c.refuseAsForbiddenBy("the update of "+owner.Name()+" would destroy this part of it", by.String(),
		undo)
}

func (c Cause) ProviderKept(by string) Message {
	return c.say(rules.Update, "keeping the provider and all that it manages, as "+by+" asks. The run stops unless each "+
		"of its resources answers under the new configuration.")
}

func ProviderDoesNotReach(urn resource.URN, why string) error {
	return errors.New(prose.Printable("the provider's new configuration does not reach " + string(urn) + ": " + why +
		". The resource was not touched. Undo the change to the provider, or stop asking for its update in place."))
}
