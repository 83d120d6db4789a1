// Package policy decides what becomes of a replacement that a provider asks for.
//
// It holds the vocabulary (selectors, settings, rules, declarations and decisions) and the order of
// the decision, in [Policy.Decide]. It talks to no provider and no cloud: package guard does that.
package policy
