package policy

import (
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/selector"
)

// A Selector names resources by type token or URN, with the * and ** of `pulumi --target`. It may end in
// #property. Its Matches method tests a URN, and Covers a URN and a property.
type Selector = selector.Selector

// ParseSelector reads one selector.
func ParseSelector(text string) (Selector, error) { return selector.Parse(text) }

// An Outcome is the reason why a cause is not a change, or the verdict on one that is.
type Outcome = decision.Outcome

// The reasons, the verdicts, and the mark of an update that wipes data.
const (
	Unchanged   = decision.Unchanged
	Same        = decision.Same
	Stale       = decision.Stale
	Address     = decision.Address
	Adopted     = decision.Adopted
	Keep        = decision.Keep
	Unproven    = decision.Unproven
	Update      = decision.Update
	Deny        = decision.Deny
	Replace     = decision.Replace
	Protect     = decision.Protect
	Destructive = decision.Destructive
)

// A Decision is what Holdfast does about one property, and why. Its String is the line that the engine shows.
type Decision = decision.Decision

// ParseDecisions finds those lines in a diagnostic. It leaves Warn unset.
func ParseDecisions(message string) []Decision { return decision.Parse(message) }

// Rules is a list of rules, in order. The zero value holds none.
type Rules = rules.Rules

// ParseRules reads the content of a holdfast.yaml. The error lists every fault, one a line, each
// starting with name and a line number.
func ParseRules(name string, data []byte) (Rules, error) { return rules.Parse(name, data) }

// Declarations is what a provider says about its own resources. The zero value declares nothing. A provider's
// tests use its Check method against the schema, Same to try a rule, and Wipes to try a destructive property.
type Declarations = rules.Declarations

// ParseDeclarations reads a provider's declarations file. The error lists every fault, one a line. A
// condition is compiled only when first used, so call Check from a test to find a bad one before users do.
func ParseDeclarations(name string, data []byte) (Declarations, error) {
	return rules.ParseDeclarations(name, data)
}
