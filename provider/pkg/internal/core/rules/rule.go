// Package rules reads holdfast.yaml and providers' declarations, checks them against a provider's schema, and
// matches them to changes.
package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/condition"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/selector"
)

// A Rule is one entry of holdfast.yaml, or a built-in one.
type Rule struct {
	// Resource has no property of its own.
	Resource selector.Selector
	// Property may hold wildcards. It is nil for a rule on the whole resource.
	Property resource.PropertyPath
	Then     decision.Outcome
	Reason   string
	// Warn is set for a same rule that may pass over a real difference.
	Warn bool
	// Run is the command of a recipe. Timeout is its limit, or 0 if the rule sets none.
	Run     []string
	Timeout time.Duration
	// Source is the file and line.
	Source string
	// Order is its place in the file.
	Order int

	when *condition.Condition // nil if the rule always applies

	resourceSource, propertySource, whenSource string // file:line of each part, for its faults
}

// String names the rule in a message.
func (r *Rule) String() string {
	name := "the rule at "
	if r.Then == decision.Protect {
		name = "the protect rule at "
	}
	if r.Reason == "" {
		return name + r.Source
	}
	return name + r.Source + " (" + r.Reason + ")"
}

// Is reports whether there is a rule, and it has the outcome.
func (r *Rule) Is(outcome decision.Outcome) bool { return r != nil && r.Then == outcome }

// Allows reports whether it is an allow rule.
func (r *Rule) Allows() bool { return r.Is(decision.Allow) }

// Protects reports whether it is a protect rule.
func (r *Rule) Protects() bool { return r.Is(decision.Protect) }

// NeedsProvider reports whether only a guarded provider can obey the rule. For the others, Pulumi's protect option will do.
func (r *Rule) NeedsProvider() bool { return !r.Allows() && (!r.Protects() || r.Conditional()) }

func (r *Rule) refuses() bool { return r.Then == decision.Deny || r.Then == decision.Protect }

// cautious reports whether the rule stops or replaces. Those match what they may match, and the others only what
// they surely do, so that a preview never shows less destruction than the update brings.
func (r *Rule) cautious() bool { return r.refuses() || r.Then == decision.Replace }

// Conditional reports whether the rule has a `when`.
func (r *Rule) Conditional() bool { return r.when != nil }

// Rules is a list of rules, in order. The zero value holds none.
type Rules struct {
	list []Rule
	sum  [sha256.Size]byte
	// Dir is the folder of the project that has the file, or "" if there is none.
	Dir string
	// Blank is set if the file lacks even the key rules.
	Blank bool
}

// Sum tells one text of the file from another.
func (r Rules) Sum() string { return hex.EncodeToString(r.sum[:]) }

// All returns the rules.
func (r Rules) All() []Rule { return r.list }

// Protect reports whether any of them is a protect rule.
func (r Rules) Protect() bool {
	return slices.ContainsFunc(r.list, func(one Rule) bool { return one.Protects() })
}
