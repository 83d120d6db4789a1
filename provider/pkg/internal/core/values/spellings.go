package values

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

// MinSecret is the length of the shortest secret to look for inside other texts. Any text may hold a shorter one by chance.
const MinSecret = 4

// Spellings lists what a copy of the text may look like inside another. It returns nil for a text that is too short to tell.
func Spellings(text string) []string {
	text = strings.TrimSpace(text)
	if len(text) < MinSecret {
		return nil
	}
	escaped, _ := json.Marshal(text) // A text always encodes.
	all := []string{text, url.QueryEscape(text), url.PathEscape(text), url.User(text).String(), hex.EncodeToString([]byte(text))}
	for _, quoted := range []string{string(escaped), UnescapedJSON(text)} {
		all = append(all, quoted[1:len(quoted)-1])
	}
	// Base64 depends on where the text starts, and its first and last characters on what stands beside it.
	for shift := range 3 {
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString(append(make([]byte, shift), text...))
			all = append(all, encoded[(shift*4+2)/3:(shift+len(text))*4/3])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Unmarked returns a value as JSON has it, without its marks and the bridge's notes to itself. An unknown is nil.
func Unmarked(v resource.PropertyValue) any {
	v = Plain(v)
	switch {
	case v.IsComputed():
		return nil
	case v.IsArray():
		return append([]any{}, slice.Map(v.ArrayValue(), Unmarked)...)
	case v.IsObject():
		members := map[string]any{}
		for key, member := range v.ObjectValue() {
			if key != DefaultsKey && key != MetaKey && key != DeltaKey {
				members[string(key)] = Unmarked(member)
			}
		}
		return members
	}
	return v.V
}

func UnescapedJSON(v any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v)
	return strings.TrimSuffix(text.String(), "\n")
}
