package values

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Equal reports whether two values are known and the same. Null is the same as absent.
func Equal(a, b resource.PropertyValue) bool {
	a, b = Plain(a), Plain(b)
	switch {
	case a.IsComputed() || a.IsOutput() || b.IsComputed() || b.IsOutput():
		return false
	case a.IsObject() && b.IsObject():
		return contained(a.ObjectValue(), b.ObjectValue())
	case a.IsArray() && b.IsArray():
		return slices.EqualFunc(a.ArrayValue(), b.ArrayValue(), Equal)
	default:
		return a.DeepEquals(b)
	}
}

func contained(a, b resource.PropertyMap) bool {
	for key, v := range a {
		if key != DefaultsKey && !Equal(v, b[key]) {
			return false
		}
	}
	for key, v := range b {
		if _, seen := a[key]; !seen && key != DefaultsKey && !Plain(v).IsNull() {
			return false
		}
	}
	return true
}

// Empty reports whether v is null or its type's zero, which SDKv2 providers do not tell apart.
func Empty(v resource.PropertyValue) bool {
	v = Plain(v)
	switch {
	case v.IsString():
		return v.StringValue() == ""
	case v.IsNumber():
		return v.NumberValue() == 0
	case v.IsBool():
		return !v.BoolValue()
	case v.IsArray() || v.IsObject():
		return len(KeysAndIndexes(v)) == 0
	default:
		return v.IsNull()
	}
}

func IsScalar(v resource.PropertyValue) bool { return v.IsString() || v.IsNumber() || v.IsBool() }

func EqualOrBothEmpty(a, b resource.PropertyValue) bool {
	bothEmpty := Empty(a) && Empty(b)
	return Equal(a, b) || bothEmpty
}

// Hash returns a short sum of v, which is 0 if v is empty. It passes over marks, empty members and the order of
// elements. It is too short to stand for the value.
func Hash(v resource.PropertyValue) uint32 {
	v = Plain(v)
	if Empty(v) {
		return 0
	}
	if !v.IsObject() && !v.IsArray() {
		return crc32.ChecksumIEEE([]byte(v.String())) | 1
	}
	var sum uint32
	for _, step := range KeysAndIndexes(v) {
		if child := Hash(Child(v, step)); child != 0 {
			key, _ := step.(string)
			sum += crc32.Update(child, crc32.IEEETable, []byte(key+"."))
		}
	}
	return sum
}

const maxPairsBeforePosition = 250_000

// Pair says which element of to each element of from has become, or -1. Pulumi's schemas do not
// tell a set from a list, so elements are paired by what they have in common, then by position.
func Pair(from, to []resource.PropertyValue) []int {
	pairs, taken := make([]int, len(from)), make([]bool, len(to))
	var open []int
	byPosition := len(from)*len(to) > maxPairsBeforePosition
	for i := range from {
		pairs[i] = -1
		if i < len(to) && (byPosition || Equal(from[i], to[i])) {
			pairs[i], taken[i] = i, true
		} else {
			open = append(open, i)
		}
	}
	if len(open) == 0 || !slices.Contains(taken, false) {
		return pairs
	}
	type candidate struct{ from, to, score int }
	var candidates []candidate
	score := likeness(from, to)
	for j := range to {
		if !taken[j] {
			for _, i := range open {
				candidates = append(candidates, candidate{i, j, score(i, j)})
			}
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

func InOrder(pairs []int) bool {
	for i, j := range pairs {
		if j >= 0 && i != j {
			return false
		}
	}
	return true
}

type trait struct{ at, value string }

// likeness scores what two elements have in common. A field counts for more the more elements it
// tells apart on both sides, so that a name outweighs a setting that two happen to share.
func likeness(from, to []resource.PropertyValue) func(i, j int) int {
	list := func(elements []resource.PropertyValue) ([]map[trait]bool, map[trait]bool) {
		each, all := make([]map[trait]bool, len(elements)), map[trait]bool{}
		for i, e := range elements {
			each[i] = nonEmptyTraits(e)
			maps.Copy(all, each[i])
		}
		return each, all
	}
	ofFrom, inFrom := list(from)
	ofTo, inTo := list(to)
	weight := map[string]int{}
	for t := range inFrom {
		if inTo[t] {
			weight[t.at]++
		}
	}
	return func(i, j int) int {
		score := 0
		for t := range ofFrom[i] {
			if ofTo[j][t] {
				score += 2 * weight[t.at] * weight[t.at]
			}
		}
		if len(ofFrom[i]) == len(ofTo[j]) && Equal(from[i], to[j]) {
			score++
		}
		return score
	}
}

func nonEmptyTraits(element resource.PropertyValue) map[trait]bool {
	found := map[trait]bool{}
	for at, v := range Leaves(element) {
		if !Empty(v) && !v.ContainsUnknowns() {
			found[trait{at, Plain(v).String()}] = true
		}
	}
	return found
}

func Related(a, b resource.PropertyValue) bool {
	ofB := nonEmptyTraits(b)
	return slices.ContainsFunc(slices.Collect(maps.Keys(nonEmptyTraits(a))), func(t trait) bool { return ofB[t] })
}
