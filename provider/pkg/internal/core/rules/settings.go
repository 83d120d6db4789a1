package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

const (
	HatchVariable   = "PROVIDER_DISABLE_REPLACEMENTS"
	DenyVariable    = "PROVIDER_DENY_REPLACEMENTS"
	AdoptVariable   = "HOLDFAST_ADOPT"
	AllowVariable   = "HOLDFAST_ALLOW"
	RulesVariable   = "HOLDFAST_RULES"
	LiveVariable    = "HOLDFAST_LIVE"
	TimeoutVariable = "HOLDFAST_READ_TIMEOUT"
)

const (
	defaultReadTimeout = 2 * time.Minute
	maxSelectors       = 1000
)

// Settings holds the variables of one run, as they apply to one provider.
type Settings struct {
	Hatch, Deny, Adopt, Allow Scope
	// OnlyReports is set in the preview of a command, where a refusal is only reported, and nothing may be changed.
	OnlyReports bool
	// MayReadCloud is whether the cloud may be read in order to decide, and ReadTimeout the limit on each read.
	MayReadCloud bool
	ReadTimeout  time.Duration
}

// IDPath is the property by which HOLDFAST_ALLOW says that a resource is another object than one with the same ID.
var IDPath = resource.PropertyPath{"id"}

// Scopes returns the selectors of every variable, as far as a schema can have their names.
func (s Settings) Scopes() []Scope {
	s.Allow.Selectors = slices.DeleteFunc(slices.Clone(s.Allow.Selectors), func(one Selector) bool { return slices.Equal(one.Property(), IDPath) })
	return []Scope{s.Hatch, s.Deny, s.Adopt, s.Allow}
}

// A Scope is the value of a variable that takes true, false or selectors.
type Scope struct {
	Variable  string
	IsTrue    bool
	Selectors Selectors

	set bool
}

func (s Scope) Touches(urn resource.URN, path resource.PropertyPath) bool {
	return s.IsTrue || s.Selectors.Touches(urn, path)
}

func (s Scope) Covers(urn resource.URN, path resource.PropertyPath) bool {
	return s.IsTrue || s.Selectors.Covers(urn, path)
}

func ReadSettings(provider string, getenv func(string) string) (Settings, error) {
	s := Settings{MayReadCloud: true, ReadTimeout: defaultReadTimeout}
	var faults []error
	read := func(variable string, booleans bool) Scope {
		parsed, err := parseScope(variable, getenv(variable), booleans)
		faults = append(faults, err)
		return parsed
	}
	ownPrefix := "PULUMI_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(provider))
	ownOrShared := func(shared string) Scope {
		general, own := read(shared, true), read(strings.Replace(shared, "PROVIDER", ownPrefix, 1), true)
		if own.set {
			return own
		}
		return general
	}
	s.Hatch, s.Deny = ownOrShared(HatchVariable), ownOrShared(DenyVariable)
	s.Adopt, s.Allow = read(AdoptVariable, false), read(AllowVariable, false)

	if text := strings.TrimSpace(getenv(LiveVariable)); text != "" {
		var ok bool
		if s.MayReadCloud, ok = parseBoolean(text); !ok {
			faults = append(faults, fmt.Errorf("%s must be true or false, not %.80q", LiveVariable, text))
		}
	}
	if text := strings.TrimSpace(getenv(TimeoutVariable)); text != "" {
		var err error
		if s.ReadTimeout, err = time.ParseDuration(text); err != nil || s.ReadTimeout <= 0 {
			faults = append(faults, fmt.Errorf("%s must be a time such as 30s or 5m, not %.80q", TimeoutVariable, text))
		}
	}
	return s, errors.Join(faults...)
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

func parseScope(variable, text string, booleans bool) (Scope, error) {
	s := Scope{Variable: variable}
	text = strings.TrimSpace(text)
	if text == "" {
		return s, nil
	}
	s.set = true
	takes := "selectors separated by commas"
	if booleans {
		var ok bool
		if s.IsTrue, ok = parseBoolean(text); ok {
			return s, nil
		}
		takes = "true, false or " + takes
	}
	if strings.Count(text, ",") >= maxSelectors {
		return Scope{}, fmt.Errorf("%s is limited to %d selectors", variable, maxSelectors)
	}
	for part := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		one, err := ParseSelector(part)
		if err != nil {
			return Scope{}, fmt.Errorf("%s takes %s; %w", variable, takes, err)
		}
		s.Selectors = append(s.Selectors, one)
	}
	if s.Selectors == nil {
		return Scope{}, fmt.Errorf("%s takes %s, but holds only commas", variable, takes)
	}
	return s, nil
}

func ParseAllowed(value string) (Selectors, error) {
	s, err := parseScope(AllowVariable, value, false)
	return s.Selectors, err
}
