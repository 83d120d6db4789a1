package policy

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// wildcard is how Pulumi's parser returns both [*] and .*
const wildcard = "*"

func parsePath(text string) (resource.PropertyPath, error) {
	text = strings.TrimSpace(text)
	path, err := resource.ParsePropertyPathStrict(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a property path: %w", text, err)
	}
	if len(path) == 0 {
		return nil, fmt.Errorf("%q is not a property path: it is empty", text)
	}
	if _, named := path[0].(string); !named {
		return nil, fmt.Errorf("%q is not a property path: it must start with a name", text)
	}
	return path, nil
}

func pathString(path resource.PropertyPath) string {
	return strings.ReplaceAll(path.String(), `["*"]`, `[*]`)
}

// covers reports whether path is what pattern names, or lies below it. No pattern covers every path.
func covers(pattern, path resource.PropertyPath) bool {
	return len(pattern) <= len(path) && overlaps(pattern, path)
}

// overlaps reports whether one of the two lies at or below the other.
func overlaps(pattern, path resource.PropertyPath) bool {
	for i := range min(len(pattern), len(path)) {
		if pattern[i] != wildcard && pattern[i] != path[i] {
			return false
		}
	}
	return true
}
