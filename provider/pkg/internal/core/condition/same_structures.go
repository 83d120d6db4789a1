package condition

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"google.golang.org/protobuf/types/known/structpb"
)

// sameJSON reports whether two texts hold one JSON value, whatever their spacing, escapes and order of
// keys. Numbers are compared exactly.
func sameJSON(a, b any) bool {
	x, okA := parseJSON(a)
	y, okB := parseJSON(b)
	return okA && okB && reflect.DeepEqual(x, y)
}

func parseJSON(value any) (document any, ok bool) {
	text, _ := value.(string)
	// Protobuf's decoder refuses a repeated key and broken Unicode, which Go's passes over in silence.
	if !json.Valid([]byte(text)) || new(structpb.Value).UnmarshalJSON([]byte(text)) != nil {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&document)
	return withDecimals(document), err == nil
}

func withDecimals(value any) any {
	switch v := value.(type) {
	case json.Number:
		return parseDecimal(string(v))
	case []any:
		for i, item := range v {
			v[i] = withDecimals(item)
		}
	case map[string]any:
		for key, member := range v {
			v[key] = withDecimals(member)
		}
	}
	return value
}

// parseDecimal returns the digits and their exponent. They are never multiplied out, as 1e-999999999 is valid JSON.
func parseDecimal(number string) any {
	unsigned, negative := strings.CutPrefix(strings.ToLower(number), "-")
	mantissa, power, scaled := strings.Cut(unsigned, "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if scaled && err != nil {
		return json.Number(number)
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return [3]any{negative}
	}
	return [3]any{negative, strings.TrimLeft(digits, "0"), exponent + int64(len(whole)-len(digits))}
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
func sameSet(a, b any) bool { return equalWhenParsed(spellSet, a, b) }

// spellSet uses Go's syntax, since JSON's merges broken Unicode.
func spellSet(value any) (string, bool) {
	items, ok := value.([]any)
	spelled := slice.Map(items, func(item any) string { return fmt.Sprintf("%#v", item) })
	slices.Sort(spelled)
	return strings.Join(spelled, "\n"), ok
}
