package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// An AllowList holds the selectors of --allow, and remembers which of them were of use.
type AllowList struct {
	Selectors rules.Selectors
	used      []bool
}

func ParseAllowList(texts []string) (*AllowList, error) {
	list := &AllowList{used: make([]bool, len(texts))}
	for _, text := range texts {
		// The guard's variables take such a list, which here would be one name that matches nothing.
		if strings.Contains(text, ",") {
			return nil, fmt.Errorf(`--allow takes one selector, and %q has a comma: repeat the flag, or write \x2c for a comma in a name`, text)
		}
		one, err := rules.ParseSelector(text)
		if err != nil {
			return nil, fmt.Errorf("--allow: %w", err)
		}
		list.Selectors = append(list.Selectors, one)
	}
	return list, nil
}

// Use notes that the selectors among these have allowed something.
func (l *AllowList) Use(selectors rules.Selectors) {
	for i, s := range l.Selectors {
		l.used[i] = l.used[i] || slices.ContainsFunc(selectors, func(other rules.Selector) bool { return other.String() == s.String() })
	}
}

// Allows reports whether a selector covers the path, or with nil the resource as a whole, and notes those that do.
func (l *AllowList) Allows(urn resource.URN, path resource.PropertyPath) bool {
	covering := slices.DeleteFunc(slices.Clone(l.Selectors), func(s rules.Selector) bool { return !s.Covers(urn, path) })
	l.Use(covering)
	return len(covering) > 0
}

// Notes names the selectors that have allowed nothing: they are mistyped, or left from an earlier change.
func (l *AllowList) Notes() []Line {
	var notes []Line
	for i, s := range l.Selectors {
		if !l.used[i] {
			notes = append(notes, Say("%s allowed nothing.", "--allow "+explain.Shell(s.String())))
		}
	}
	return notes
}
