package condition

import (
	"math/big"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// sameCIDR reports whether two texts name one address and prefix length. A bare address stands for
// itself alone. Host bits count, since 10.0.0.5/24 may be an interface's address.
func sameCIDR(a, b any) bool { return equalWhenParsed(parseCIDR, a, b) }

func parseCIDR(value any) (netip.Prefix, bool) {
	text, _ := value.(string)
	if addr, err := netip.ParseAddr(text); err == nil {
		// A prefix cannot hold the zone that tells fe80::1%eth0 from fe80::1%eth1.
		return netip.PrefixFrom(addr, addr.BitLen()), addr.Zone() == ""
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix, err == nil
}

func sameName(a, b any) bool { return equalWhenParsed(parseName, a, b) }

func parseName(value any) (string, bool) {
	text, _ := value.(string)
	name := strings.Map(func(r rune) rune {
		lower := unicode.ToLower(r)
		switch {
		case unicode.IsSpace(r):
			return -1
		case unicode.ToUpper(lower) == r: // not so for the Kelvin sign, or the Turkish dotted I
			return lower
		}
		return r
	}, text)
	return name, name != "" && utf8.ValidString(text)
}

// sameTime reports whether two RFC 3339 timestamps name one instant. A time with no offset names no
// instant, so it equals only the same clock reading with no offset.
func sameTime(a, b any) bool { return equalWhenParsed(parseTime, a, b) }

type instant struct {
	seconds  int64
	fraction string // kept as digits, since package time drops all after the ninth
	zoned    bool
}

var timeSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(?:\.(\d+))?(?:([Zz])|([+-](?:[01]\d|2[0-3])):?([0-5]\d))?$`)
})

func parseTime(value any) (instant, bool) {
	text, _ := value.(string)
	m := timeSyntax().FindStringSubmatch(text)
	if m == nil {
		return instant{}, false
	}
	offset := "Z"
	if m[5] != "" {
		offset = m[5] + ":" + m[6]
	}
	t, err := time.Parse(time.RFC3339, m[1]+"T"+m[2]+offset)
	return instant{t.Unix(), strings.TrimRight(m[3], "0"), m[4] != "" || m[5] != ""}, err == nil
}

func sameSize(a, b any) bool { return equalWhenParsed(parseSize, a, b) }

type size struct {
	scale  string
	amount string // an exact fraction, in the scale's smallest unit
}

// The libraries that parse sizes round to whole bytes or floats, and each guesses what GB means.
var sizeSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([0-9]{1,40}(?:\.[0-9]{1,40})?) ?(?:([KMGTPEkmgtpe])(iB|ib|i|B|b)?|(B))?$`)
})

func parseSize(value any) (size, bool) {
	text, _ := value.(string)
	if number, ok := value.(float64); ok {
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	m := sizeSyntax().FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return size{}, false
	}
	number, prefix, suffix := m[1], strings.ToUpper(m[2]), m[3]
	if prefix == m[2] && strings.HasSuffix(suffix, "b") { // Gb is gigabits
		return size{}, false
	}
	amount, ok := new(big.Rat).SetString(number)
	switch {
	case !ok:
		return size{}, false
	case m[4] != "":
		return size{"bytes", amount.RatString()}, true
	case prefix == "": // bytes to one provider, and megabytes to the next
		return size{"number", amount.RatString()}, true
	case strings.EqualFold(suffix, "B"): // 1GB is 1000MB to one provider, and 1024MB to the next
		return size{prefix + "B", amount.RatString()}, true
	}
	unit := int64(1024) << (10 * strings.Index("KMGTPE", prefix))
	amount.Mul(amount, big.NewRat(unit, 1))
	if suffix == "i" { // where Gi is written, as in Kubernetes, G is a power of 1000
		return size{"quantity", amount.RatString()}, true
	}
	return size{"bytes", amount.RatString()}, true
}

func equalWhenParsed[T comparable](parse func(any) (T, bool), a, b any) bool {
	x, okA := parse(a)
	y, okB := parse(b)
	return okA && okB && x == y
}
