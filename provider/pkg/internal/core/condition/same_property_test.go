package condition

import (
	"flag"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// checkHelper draws two meanings, and spells each in a drawn way. The second is the first with at
// most one number changed, since it is near misses that a helper would confuse.
func checkHelper(t *testing.T, helper func(a, b any) bool, parts []*rapid.Generator[int], spell func(*rapid.T, []int) any) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		x := make([]int, len(parts))
		for i, part := range parts {
			x[i] = part.Draw(t, "part")
		}
		y := slices.Clone(x)
		i := rapid.IntRange(0, len(x)-1).Draw(t, "changed")
		y[i] = parts[i].Draw(t, "part")
		a, again, b := spell(t, x), spell(t, x), spell(t, y)
		require.True(t, helper(a, a), "reflexive: %v", a)
		require.True(t, helper(a, again), "respelled: %v and %v", a, again)
		require.Equal(t, slices.Equal(x, y), helper(a, b), "%v and %v", a, b)
		require.Equal(t, helper(a, b), helper(b, a), "symmetric: %v and %v", a, b)
	})
}

func upTo(limits ...int) []*rapid.Generator[int] {
	var parts []*rapid.Generator[int]
	for _, limit := range limits {
		parts = append(parts, rapid.IntRange(0, limit))
	}
	return parts
}

func oneOf[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "spelling") }

func shuffled[T any](t *rapid.T, items []T) []T { return rapid.Permutation(items).Draw(t, "order") }

// spellSize spells n × 1024^power bytes, for an n that 1024 does not divide.
func spellSize(t *rapid.T, n, power int) string {
	unit := rapid.IntRange(0, power).Draw(t, "unit")
	suffix := oneOf(t, []string{"B", "K", "M", "G", "T"}, []string{"B", "KiB", "MiB", "GiB", "TiB"})[unit]
	return fmt.Sprintf("%d%s%s", int64(n)<<(10*(power-unit)), oneOf(t, "", ".0"), suffix)
}

func TestSizeProperties(t *testing.T) {
	checkHelper(t, sameSize, upTo(1022, 4), func(t *rapid.T, m []int) any { return spellSize(t, m[0]+1, m[1]) })
}

func TestPairsProperties(t *testing.T) {
	checkHelper(t, samePairs, upTo(1022, 4, 20, 3, 1, 2), func(t *rapid.T, m []int) any {
		fields := []string{"mem=" + spellSize(t, m[0]+1, m[1]), fmt.Sprintf("v=1.%d", m[2]), fmt.Sprintf("k%d=x", m[3])}
		if m[4] == 1 {
			fields = append(fields, "extra=")
		}
		return strings.Join(shuffled(t, fields), []string{" ", ",", ";"}[m[5]]+oneOf(t, "", " "))
	})
}

func TestTimeProperties(t *testing.T) {
	checkHelper(t, sameTime, upTo(40_000, 86_399, 999_999_999, 1), func(t *rapid.T, m []int) any {
		at := time.Unix(int64(m[0])*86_400+int64(m[1]), int64(m[2])).UTC()
		layout := "2006-01-02" + oneOf(t, "T", " ") + "15:04:05" + oneOf(t, ".999999999", ".000000000")
		if m[3] == 0 {
			return at.Format(layout)
		}
		zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "offset"))
		return at.In(zone).Format(layout + oneOf(t, "Z07:00", "-07:00", "-0700"))
	})
}

func TestCIDRProperties(t *testing.T) {
	checkHelper(t, sameCIDR, upTo(255, 255, 32, 1), func(t *rapid.T, m []int) any {
		addr := netip.AddrFrom4([4]byte{byte(m[0]), 0, 0, byte(m[1])})
		if m[3] == 1 {
			addr = netip.AddrFrom16(addr.As16())
		}
		text := oneOf(t, addr.String(), addr.StringExpanded(), strings.ToUpper(addr.StringExpanded()))
		if m[2] == 0 && oneOf(t, true, false) {
			return text
		}
		return fmt.Sprintf("%s/%d", text, addr.BitLen()-m[2])
	})
}

func TestJSONProperties(t *testing.T) {
	checkHelper(t, sameJSON, upTo(999, 25, 5, 1), func(t *rapid.T, m []int) any {
		number := fmt.Sprintf(oneOf(t, "9007199254740992%03d", "9007199254740992.%03de3", "9007199254740992%03d0E-1"), m[0])
		letter := fmt.Sprintf(oneOf(t, `"%c"`, `"\u%04x"`), 'a'+m[1])
		fields := []string{
			`"number":` + number,
			letter + `:` + []string{`null`, `false`, `0`, `""`, `[]`, `{}`}[m[2]],
			`"list":` + []string{`[1, 2]`, `[2, 1]`}[m[3]],
		}
		return "{" + strings.Join(shuffled(t, fields), oneOf(t, ",", " ,\n")) + "}"
	})
}

func TestSetProperties(t *testing.T) {
	checkHelper(t, sameSet, upTo(2, 2, 2, 2, 2, 2), func(t *rapid.T, counts []int) any {
		items := list{}
		for i, count := range counts {
			for range count {
				one := oneOf[any](t, int64(1), 1.0)
				items = append(items, list{one, "1", nil, list{one, "a"}, list{"a", one}, object{"a": one}}[i])
			}
		}
		return shuffled(t, items)
	})
}

func TestNameProperties(t *testing.T) {
	letters := [][]string{{"e", "E"}, {"é", "É"}, {"k", "K"}, {"\u212a"}, {"i", "I"}, {"ı"}, {"-"}, {"_"}, {"1"}}
	checkHelper(t, sameName, upTo(8, 8, 8), func(t *rapid.T, m []int) any {
		name := ""
		for _, i := range m {
			name += oneOf(t, letters[i]...) + oneOf(t, "", " ", "\t")
		}
		return name
	})
}
