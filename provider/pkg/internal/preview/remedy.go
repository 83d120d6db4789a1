package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/explain"
)

// engineRemedies answers the causes that no provider is asked about, and so no setting of Holdfast reaches.
var engineRemedies = map[string]string{
	kindRequested:        "to prevent it, leave it out of --replace and --target-replace",
	kindTainted:          "to prevent it, clear the mark with pulumi state untaint",
	kindProvider:         "to prevent it, undo the change to the provider, or give a renamed provider an alias",
	kindReplaceWith:      "to prevent it, keep the other resource or remove the replaceWith option",
	kindTrigger:          "to prevent it, put the replacementTrigger option back as it was",
	kindReplaceOnChanges: "to prevent it, take the property out of the replaceOnChanges option",
	kindOtherID:          "to keep the old one in the cloud, apply the retainOnDelete option first",
	kindRemoved:          "to keep it in the cloud, apply the retainOnDelete option first; if it was renamed, add an alias",
	kindLeftover:         "to keep it in the cloud, take it out of the stack with pulumi state delete",
}

// remedies lists what would change the outcome of a change that blocks.
func (c *change) remedies() []decision.Remedy {
	var remedies []decision.Remedy
	add := func(effect, setting string) {
		if r := (decision.Remedy{Effect: effect, Setting: setting}); !slices.Contains(remedies, r) {
			remedies = append(remedies, r)
		}
	}
	pattern := explain.Pattern(string(c.URN))
	var own []string // properties that change for a reason of their own
	for _, cause := range c.Causes {
		switch effect, known := engineRemedies[cause.Kind]; {
		case c.RenamedTo != "":
			add("if it was renamed, give the new one this option", "aliases: ["+explain.Quoted(string(c.URN))+"]")
		case known:
			add(effect, "")
		case cause.Parent != "":
			add("to prevent it, keep the resource that it follows", "")
		case explain.Property(cause.path) != "":
			own = append(own, explain.Property(cause.path))
		case c.Action == opReplace:
			add("to stop the run instead", explain.Cause{URN: c.URN}.Deny().Setting)
		}
	}
	if own = slices.Compact(own); len(own) > 0 {
		selectors := explain.Shell(pattern + "#" + strings.Join(own, ","+pattern+"#"))
		if c.Action == opReplace {
			add("to try an update in place", "PROVIDER_DISABLE_REPLACEMENTS="+selectors)
			add("only if you can see the new value in the cloud", "HOLDFAST_ADOPT="+selectors)
		}
		for _, property := range own {
			remedies = append(remedies, decision.Remedy{
				Effect: "to leave the cloud's value, add the rule", Setting: rule(pattern, property, decision.Keep),
			})
		}
	}
	add("to accept it", "--allow "+explain.Shell(pattern))
	return explain.WithWarning(c.URN, remedies)
}

// remedies lists what would change one of the guard's decisions.
func (d logged) remedies() []decision.Remedy {
	pattern, property := explain.Pattern(string(d.urn)), explain.Property(propertyCause(d.Property).path)
	var remedies []decision.Remedy
	switch {
	case d.Outcome == decision.Keep:
		return []decision.Remedy{{Effect: "to apply the change, remove the keep rule"}}
	case d.Outcome == decision.Update:
		return []decision.Remedy{{Effect: "to replace it instead, take it out of the hatch or remove the update rule"}}
	case d.Outcome == decision.Deny || d.Outcome == decision.Replace || d.Outcome == decision.Destructive || property == "":
		return nil
	case d.Outcome == decision.Unproven:
		remedies = append(remedies, decision.Remedy{
			Effect: "if the cloud has this value", Setting: "HOLDFAST_ADOPT=" + explain.Shell(pattern+"#"+property),
		})
	}
	remedies = append(remedies, decision.Remedy{
		Effect: "to replace it all the same, add the rule", Setting: rule(pattern, property, decision.Replace),
	})
	return explain.WithWarning(d.urn, remedies)
}

// rule returns one entry for the list in holdfast.yaml.
func rule(pattern, property string, then decision.Outcome) string {
	return fmt.Sprintf("{resource: %s, property: %s, then: %s}", explain.Quoted(pattern), explain.Quoted(property), then)
}
