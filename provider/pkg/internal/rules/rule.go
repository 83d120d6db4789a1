// Package rules reads holdfast.yaml and providers' declarations, checks them against a provider's schema, and
// matches them to changes.
package rules

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/selector"
)

// A Rule is one entry of holdfast.yaml, or a built-in one.
type Rule struct {
	// Resource has no property of its own.
	Resource selector.Selector
	// Property may hold wildcards. It is nil for a rule on the whole resource.
	Property resource.PropertyPath
	Then     decision.Outcome
	Reason   string
	// Source is the file and line.
	Source string

	when *condition.Condition // nil if the rule always applies

	resourceSource, propertySource, whenSource string // file:line of each part, for its faults
}

// String names the rule in a message.
func (r *Rule) String() string {
	if r.Reason == "" {
		return "the rule at " + r.Source
	}
	return "the rule at " + r.Source + " (" + r.Reason + ")"
}

// Is reports whether there is a rule, and it has the outcome.
func (r *Rule) Is(outcome decision.Outcome) bool { return r != nil && r.Then == outcome }

func (r *Rule) refuses() bool { return r.Then == decision.Deny || r.Then == decision.Protect }

// Conditional reports whether the rule has a `when`.
func (r *Rule) Conditional() bool { return r.when != nil }

// Rules is a list of rules, in order. The zero value holds none.
type Rules struct {
	list []Rule
}

// All returns the rules.
func (r Rules) All() []Rule { return r.list }
