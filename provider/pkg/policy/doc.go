// Package policy holds the words that other programs share with the guard: [Selector], [Decision], [Rules] and
// [Declarations].
package policy
