package values

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Past this many candidate pairs, elements are paired by position.
const maxCandidates = 250_000

// Pair says which element of to each element of from has become, or -1. Pulumi's schemas do not
// tell a set from a list, so elements are paired by what they have in common, then by position.
func Pair(from, to []resource.PropertyValue) []int {
	pairs, taken := make([]int, len(from)), make([]bool, len(to))
	var open []int
	for i := range from {
		pairs[i] = -1
		if i < len(to) && (len(from)*len(to) > maxCandidates || Equal(from[i], to[i])) {
			pairs[i], taken[i] = i, true
		} else {
			open = append(open, i)
		}
	}
	type candidate struct{ from, to, score int }
	var candidates []candidate
	for j := range to {
		if taken[j] {
			continue
		}
		for _, i := range open {
			score := 2 * common(from[i], to[j])
			if Equal(from[i], to[j]) {
				score++
			}
			candidates = append(candidates, candidate{i, j, score})
		}
	}
	distance := func(c candidate) int { return max(c.from-c.to, c.to-c.from) }
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(distance(a), distance(b)))
	})
	for _, c := range candidates {
		if pairs[c.from] < 0 && !taken[c.to] {
			pairs[c.from], taken[c.to] = c.to, true
		}
	}
	return pairs
}

// InOrder reports whether every paired element kept its position.
func InOrder(pairs []int) bool {
	for i, j := range pairs {
		if j >= 0 && i != j {
			return false
		}
	}
	return true
}

// common counts the values that a and b share.
func common(a, b resource.PropertyValue) int {
	a, n := Plain(a), 0
	for key, v := range members(a) {
		if key != DefaultsKey {
			n += common(v, Child(b, string(key)))
		}
	}
	for i, v := range elements(a) {
		n += common(v, Child(b, i))
	}
	if !a.IsObject() && !a.IsArray() && !a.IsNull() && Equal(a, b) {
		n++
	}
	return n
}
