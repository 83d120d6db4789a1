package condition

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// sameJSON reports whether two texts hold one JSON value, whatever their spacing, escapes and order of
// keys. Numbers are compared exactly.
func sameJSON(a, b any) bool {
	x, okA := parseJSON(a)
	y, okB := parseJSON(b)
	return okA && okB && reflect.DeepEqual(x, y)
}

func parseJSON(value any) (any, bool) {
	text, _ := value.(string)
	if !json.Valid([]byte(text)) { // this also bounds the depth
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return readJSON(decoder)
}

// readJSON goes token by token because json.Unmarshal drops a repeated key in silence.
func readJSON(decoder *json.Decoder) (any, bool) {
	token, err := decoder.Token()
	switch t := token.(type) {
	case json.Delim:
		return readMembers(decoder, t)
	case json.Number:
		return parseDecimal(string(t))
	case string: // the decoder turns all broken Unicode into one character
		return t, !strings.ContainsRune(t, utf8.RuneError)
	}
	return token, err == nil
}

// members is an object by its keys, or an array by its indexes.
type members struct {
	opener json.Delim
	values map[any]any
}

func readMembers(decoder *json.Decoder, opener json.Delim) (any, bool) {
	values := map[any]any{}
	for decoder.More() {
		var key any = len(values)
		ok := true
		if opener == '{' {
			key, ok = readJSON(decoder)
		}
		if _, twice := values[key]; twice || !ok {
			return nil, false
		}
		if values[key], ok = readJSON(decoder); !ok {
			return nil, false
		}
	}
	_, err := decoder.Token()
	return members{opener, values}, err == nil
}

// A decimal is digits × 10^exponent. It is never multiplied out, as 1e999999999 is valid JSON.
type decimal struct {
	negative bool
	digits   string
	exponent int64
}

func parseDecimal(number string) (decimal, bool) {
	number, negative := strings.CutPrefix(strings.ToLower(number), "-")
	mantissa, power, scaled := strings.Cut(number, "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if scaled && err != nil {
		return decimal{}, false
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return decimal{negative: negative}, true
	}
	return decimal{negative, strings.TrimLeft(digits, "0"), exponent + int64(len(whole)-len(digits))}, true
}

// samePairs reports whether two lists of key=value pairs are equal but for their order and the units
// of their sizes. A list is a text with one kind of separator, or a list of texts.
func samePairs(a, b any) bool {
	x, okA := parsePairs(a)
	y, okB := parsePairs(b)
	return okA && okB && x.separator == y.separator && maps.Equal(x.values, y.values)
}

type pairs struct {
	separator string // where spaces separate, "a=1,b=2" is one pair and not two
	values    map[string]any
}

func parsePairs(value any) (pairs, bool) {
	switch v := value.(type) {
	case []any:
		fields := make([]string, len(v))
		for i, item := range v {
			fields[i], _ = item.(string) // anything else is no pair, and fails as an empty one
		}
		return collectPairs("", fields)
	case string:
		return splitPairs(strings.TrimSpace(v))
	}
	return pairs{}, false
}

func splitPairs(text string) (pairs, bool) {
	// Quotes, escapes and brackets may hold a separator that belongs to a value.
	if strings.ContainsAny(text, "\"'`\\()[]{}") {
		return pairs{}, false
	}
	for _, separator := range []string{",", ";", " "} {
		fields := strings.Split(text, separator)
		if separator == " " {
			fields = strings.Fields(text)
		}
		if len(fields) != strings.Count(text, "=") {
			continue
		}
		for i, field := range fields {
			fields[i] = strings.TrimLeftFunc(field, unicode.IsSpace)
		}
		if found, ok := collectPairs(separator, fields); ok {
			return found, true
		}
	}
	return pairs{}, false
}

func collectPairs(separator string, fields []string) (pairs, bool) {
	values := make(map[string]any, len(fields))
	for _, field := range fields {
		key, text, ok := strings.Cut(field, "=")
		_, twice := values[key] // the first may win, or the last, or both
		if !ok || twice || key == "" || strings.ContainsFunc(key, unicode.IsSpace) {
			return pairs{}, false
		}
		values[key] = text
		// Nobody has said that this value is a size: 1.10 may be a version, and 5m five minutes.
		if s, ok := parseSize(text); ok && strings.ContainsFunc(text, unicode.IsUpper) {
			values[key] = s
		}
	}
	return pairs{separator, values}, true
}

// sameSet reports whether two lists hold the same items in any order. Repeats count, and so does the
// order of a list inside an item.
func sameSet(a, b any) bool {
	x, okA := countItems(a)
	y, okB := countItems(b)
	return okA && okB && maps.Equal(x, y)
}

func countItems(value any) (map[string]int, bool) {
	items, ok := value.([]any)
	counts := make(map[string]int, len(items))
	for _, item := range items {
		key, ok := appendKey(nil, item)
		if !ok {
			return nil, false
		}
		counts[string(key)]++
	}
	return counts, ok
}

// appendKey writes a text that only equal values share. JSON would not do: it merges broken Unicode.
func appendKey(key []byte, value any) (_ []byte, ok bool) {
	switch v := value.(type) {
	case nil:
		return append(key, "null"...), true
	case bool:
		return strconv.AppendBool(key, v), true
	case string:
		return strconv.AppendQuote(key, v), true
	case int64:
		return strconv.AppendInt(key, v, 10), true
	case float64:
		if v == math.Trunc(v) { // every digit, to meet an equal int64
			return strconv.AppendFloat(key, v, 'f', 0, 64), true
		}
		return strconv.AppendFloat(key, v, 'e', -1, 64), !math.IsNaN(v)
	case []any:
		key = append(key, '[')
		for _, item := range v {
			if key, ok = appendKey(append(key, ','), item); !ok {
				return nil, false
			}
		}
		return append(key, ']'), true
	case map[string]any:
		key = append(key, '{')
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if key, ok = appendKey(strconv.AppendQuote(key, name), v[name]); !ok {
				return nil, false
			}
		}
		return append(key, '}'), true
	}
	return nil, false
}
