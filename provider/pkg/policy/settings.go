package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const (
	hatchVariable   = "PROVIDER_DISABLE_REPLACEMENTS"
	denyVariable    = "PROVIDER_DENY_REPLACEMENTS"
	adoptVariable   = "HOLDFAST_ADOPT"
	rulesVariable   = "HOLDFAST_RULES"
	liveVariable    = "HOLDFAST_LIVE"
	timeoutVariable = "HOLDFAST_READ_TIMEOUT"

	defaultReadTimeout = 2 * time.Minute
	maxSelectors       = 1000
)

// A scope is the value of a variable that takes true, false or selectors.
type scope struct {
	variable  string
	set       bool
	all       bool
	selectors []Selector
}

func (s scope) touches(urn resource.URN) bool {
	return s.all || slices.ContainsFunc(s.selectors, func(one Selector) bool { return one.Matches(urn) })
}

func (s scope) covers(urn resource.URN, path resource.PropertyPath) bool {
	return s.all || anyCovers(s.selectors, urn, path)
}

// names reports whether a selector covers the path by its #property.
func (s scope) names(urn resource.URN, path resource.PropertyPath) bool {
	return slices.ContainsFunc(s.selectors, func(one Selector) bool { return one.property != nil && one.Covers(urn, path) })
}

func anyCovers(selectors []Selector, urn resource.URN, path resource.PropertyPath) bool {
	return slices.ContainsFunc(selectors, func(one Selector) bool { return one.Covers(urn, path) })
}

// anyOverlaps also counts a selector for part of the path, as when a whole block is added or unknown.
func anyOverlaps(selectors []Selector, urn resource.URN, path resource.PropertyPath) bool {
	return slices.ContainsFunc(selectors, func(one Selector) bool { return overlaps(one.property, path) && one.Matches(urn) })
}

type settings struct {
	hatch, deny, adopt scope
	live               bool
	readTimeout        time.Duration
}

func readSettings(provider string, getenv func(string) string) (settings, error) {
	s := settings{live: true, readTimeout: defaultReadTimeout}
	var faults []error
	read := func(variable string, booleans bool) scope {
		parsed, err := parseScope(variable, getenv(variable), booleans)
		faults = append(faults, err)
		return parsed
	}
	ownOrShared := func(shared string) scope {
		general, own := read(shared, true), read(strings.Replace(shared, "PROVIDER", "PULUMI_"+variablePart(provider), 1), true)
		if own.set {
			return own
		}
		return general
	}
	s.hatch, s.deny, s.adopt = ownOrShared(hatchVariable), ownOrShared(denyVariable), read(adoptVariable, false)

	if text := strings.TrimSpace(getenv(liveVariable)); text != "" {
		var ok bool
		if s.live, ok = parseBoolean(text); !ok {
			faults = append(faults, fmt.Errorf("%s must be true or false, not %.80q", liveVariable, text))
		}
	}
	if text := strings.TrimSpace(getenv(timeoutVariable)); text != "" {
		var err error
		if s.readTimeout, err = time.ParseDuration(text); err != nil || s.readTimeout <= 0 {
			faults = append(faults, fmt.Errorf("%s must be a time such as 30s or 5m, not %.80q", timeoutVariable, text))
		}
	}
	return s, errors.Join(faults...)
}

func variablePart(provider string) string {
	return strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(provider))
}

func parseBoolean(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "1", "yes", "on":
		return true, true
	case "false", "0", "no", "off":
		return false, true
	}
	return false, false
}

func parseScope(variable, text string, booleans bool) (scope, error) {
	s := scope{variable: variable}
	if text = strings.TrimSpace(text); text == "" {
		return s, nil
	}
	s.set = true
	takes := "selectors separated by commas"
	if booleans {
		var ok bool
		if s.all, ok = parseBoolean(text); ok {
			return s, nil
		}
		takes = "true, false or " + takes
	}
	if strings.Count(text, ",") >= maxSelectors {
		return scope{}, fmt.Errorf("%s is limited to %d selectors", variable, maxSelectors)
	}
	for part := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		selector, err := ParseSelector(part)
		if err != nil {
			return scope{}, fmt.Errorf("%s takes %s; %w", variable, takes, err)
		}
		s.selectors = append(s.selectors, selector)
	}
	if s.selectors == nil {
		return scope{}, fmt.Errorf("%s takes %s, but holds only commas", variable, takes)
	}
	return s, nil
}
