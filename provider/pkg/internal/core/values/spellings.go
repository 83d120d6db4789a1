package values

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// MinSecret is the length of the shortest secret to look for inside other texts. Any text may hold a shorter one by chance.
const MinSecret = 4

// Spellings lists what a copy of the text may look like inside another. It returns nil for a text that is too short to tell.
func Spellings(text string) []string {
	text = strings.TrimSpace(text)
	if len(text) < MinSecret {
		return nil
	}
	var escaped strings.Builder
	encoder := json.NewEncoder(&escaped)
	for _, html := range []bool{true, false} {
		encoder.SetEscapeHTML(html)
		_ = encoder.Encode(text) // A text always encodes.
	}
	all := []string{text, url.QueryEscape(text), url.PathEscape(text), url.User(text).String(), hex.EncodeToString([]byte(text))}
	for quoted := range strings.Lines(escaped.String()) {
		all = append(all, quoted[1:len(quoted)-2])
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
