package preview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/internal/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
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
func (c *change) remedies() []report.Remedy {
	var remedies []report.Remedy
	add := func(effect, setting string) {
		if r := (report.Remedy{Effect: effect, Setting: setting}); !slices.Contains(remedies, r) {
			remedies = append(remedies, r)
		}
	}
	pattern := report.Pattern(string(c.URN))
	var own []string // properties that change for a reason of their own
	for _, cause := range c.Causes {
		switch effect, known := engineRemedies[cause.Kind]; {
		case c.RenamedTo != "":
			add("if it was renamed, give the new one this option", "aliases: ["+report.Quoted(string(c.URN))+"]")
		case known:
			add(effect, "")
		case cause.Parent != "":
			add("to prevent it, keep the resource that it follows", "")
		case report.Property(cause.path) != "":
			own = append(own, report.Property(cause.path))
		case c.Action == opReplace:
			add("to stop the run instead", "PROVIDER_DENY_REPLACEMENTS="+report.Shell(pattern))
		}
	}
	if own = slices.Compact(own); len(own) > 0 {
		selectors := report.Shell(pattern + "#" + strings.Join(own, ","+pattern+"#"))
		if c.Action == opReplace {
			add("to try an update in place", "PROVIDER_DISABLE_REPLACEMENTS="+selectors)
			add("only if you can see the new value in the cloud", "HOLDFAST_ADOPT="+selectors)
		}
		for _, property := range own {
			remedies = append(remedies, report.Remedy{
				Effect: "to leave the cloud's value, add the rule", Setting: rule(pattern, property, policy.Keep),
			})
		}
	}
	add("to accept it", "--allow "+report.Shell(pattern))
	return withWideningNote(remedies, c.URN)
}

// remedies lists what would change one of the guard's decisions.
func (d decision) remedies() []report.Remedy {
	pattern, property := report.Pattern(string(d.urn)), report.Property(propertyCause(d.Property).path)
	var remedies []report.Remedy
	switch {
	case d.Outcome == policy.Keep:
		return []report.Remedy{{Effect: "to apply the change, remove the keep rule"}}
	case d.Outcome == policy.Update:
		return []report.Remedy{{Effect: "to replace it instead, take it out of the hatch or remove the update rule"}}
	case d.Outcome == policy.Deny || d.Outcome == policy.Replace || d.Outcome == policy.Destructive || property == "":
		return nil
	case d.Outcome == policy.Unproven:
		remedies = append(remedies, report.Remedy{
			Effect: "if the cloud has this value", Setting: "HOLDFAST_ADOPT=" + report.Shell(pattern+"#"+property),
		})
	}
	remedies = append(remedies, report.Remedy{
		Effect: "to replace it all the same, add the rule", Setting: rule(pattern, property, policy.Replace),
	})
	return withWideningNote(remedies, d.urn)
}

// rule returns one entry for the list in holdfast.yaml.
func rule(pattern, property string, then policy.Outcome) string {
	return fmt.Sprintf("{resource: %s, property: %s, then: %s}", report.Quoted(pattern), report.Quoted(property), then)
}

func withWideningNote(remedies []report.Remedy, urn resource.URN) []report.Remedy {
	if !strings.Contains(report.Pattern(string(urn)), "*") {
		return remedies
	}
	return append(remedies, report.Remedy{
		Effect: "a wildcard stands for what a selector cannot hold of this name; make sure that it matches no other resource",
	})
}
