package policy

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// suggest returns "; did you mean ...?" for the name nearest to a mistyped word, or "" if none is near.
func suggest(word string, names []string) string {
	if name := nearest(word, names); name != "" {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

// suggestOrList falls back on naming every choice, if there are few.
func suggestOrList(word string, names []string) string {
	hint := suggest(word, names)
	if hint == "" && 0 < len(names) && len(names) <= 40 {
		return "; the choices are " + strings.Join(names, ", ")
	}
	return hint
}

// nearest ignores case, _ and -, so that Terraform's spelling finds Pulumi's. The first of equals wins.
func nearest(word string, names []string) string {
	loose := strings.NewReplacer("_", "", "-", "")
	word = loose.Replace(strings.ToLower(word))
	best, limit := "", min(max(2, len(word)/3), 5, len(word)/2)
	for _, name := range names {
		other := loose.Replace(strings.ToLower(name))
		if other == word {
			return name
		}
		if len(other) > len(word)+limit || len(word) > len(other)+limit {
			continue
		}
		if distance := levenshtein.Distance(word, other, nil); distance <= limit {
			best, limit = name, distance-1
		}
	}
	return best
}
