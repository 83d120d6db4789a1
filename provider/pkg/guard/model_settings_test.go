package guard_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

const (
	hatchVariable = "PROVIDER_DISABLE_REPLACEMENTS"
	denyVariable  = "PROVIDER_DENY_REPLACEMENTS"
)

// settings are the variables and rules of one guarded run.
type settings struct {
	vars env
	// forbids is set if they allow no replacement at all, and broken if they cannot be read.
	forbids, broken bool
	// kept is the group and field that the first rule keeps, if it does. A field of -1 is the whole group.
	kept *slot
}

func (s settings) hasRule(then string) bool { return strings.Contains(s.vars["rules"], "then: "+then) }

// drawSettings mostly aims them at the field that last changed, where they have something to decide.
func (h *history) drawSettings() settings {
	s := settings{vars: env{}}
	for range pick(h.t, "settings", 0, 1, 1, 1, 2, 2) {
		aim := h.touched
		if oneIn(h.t, 4, "aim") {
			aim.group = rapid.IntRange(0, len(h.shape.Groups)-1).Draw(h.t, "group")
			aim.field = rapid.IntRange(0, len(h.shape.Groups[aim.group].Fields)-1).Draw(h.t, "field")
		}
		h.addSetting(&s, aim)
	}
	return s
}

func (h *history) addSetting(s *settings, aim slot) {
	f := h.shape.field(aim)
	pattern := h.shape.Groups[aim.group].pattern(f)
	rule := func(rest string) {
		if s.vars["rules"] == "" {
			s.vars["rules"] = "rules:"
		}
		s.vars["rules"] += "\n- {resource: '**:**', " + rest + "}"
	}
	if s.broken {
		return
	}
	setting := pick(h.t, "setting", "hatch", "hatch", "scoped hatch", "adopt", "adopt", "same", "keep", "keep", "update", "replace", "other", "other")
	if h.respelled && oneIn(h.t, 2, "same") {
		setting = "same"
	} else if setting == "other" {
		setting = pick(h.t, "other", "deny", "deny property", "deny resource", "offline", "read fails", "create fails", "broken")
	}
	switch setting {
	case "hatch":
		s.vars[hatchVariable], s.forbids = "true", true
	case "scoped hatch":
		s.vars[hatchVariable], s.forbids = "**:**#"+pattern, true
	case "deny":
		s.vars[denyVariable], s.forbids = "true", true
	case "deny resource":
		rule("then: deny")
		s.forbids = true
	case "deny property":
		rule(fmt.Sprintf("property: '%s', then: deny", pattern))
	case "adopt":
		s.vars["HOLDFAST_ADOPT"] = "**:**#" + pattern
	case "offline":
		s.vars["HOLDFAST_LIVE"] = "false"
	case "same":
		if f.Type == "string" {
			rule(fmt.Sprintf("property: '%s', when: 'sameName(old, new)', then: same", pattern))
		}
	case "keep":
		if oneIn(h.t, 3, "whole") {
			aim.field, pattern = -1, h.shape.Groups[aim.group].path().String()
		}
		if !s.hasRule("") {
			s.kept = &aim
		}
		rule(fmt.Sprintf("property: '%s', then: keep", pattern))
	case "update", "replace":
		rule(fmt.Sprintf("property: '%s', then: %s", pattern, setting))
	case "read fails":
		h.cloud.failRead = true
	case "create fails":
		h.cloud.failCreate = true
	case "broken":
		if name := pick(h.t, "broken", hatchVariable, denyVariable, "HOLDFAST_ADOPT", "HOLDFAST_LIVE", "rules"); name == "rules" {
			rule(fmt.Sprintf("property: '%s', when: 'old ==', then: keep", pattern))
		} else {
			s.vars[name] = "perhaps"
		}
		s.broken = true
	}
}
