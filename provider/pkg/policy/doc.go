// Package policy decides what becomes of a replacement that a provider asks for.
//
// Other programs use its vocabulary: [Selector], [Decision], [Rules] and [Declarations]. [Policy] and
// [Plan] are for package guard alone, and take types that are internal to this module. The order of
// the decision is in [Policy.Decide]. Nothing here talks to a provider or a cloud.
package policy
