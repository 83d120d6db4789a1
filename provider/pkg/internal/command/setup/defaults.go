package setup

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

const newRulesFile = `# Holdfast's rules for this project. "holdfast status" shows what each one matches.
# A protected resource is neither replaced nor deleted until somebody names it.
rules:
`

type defaultRule struct {
	class string
	then  rules.Outcome
}

var (
	protectData  = defaultRule{"holdfast:data", rules.Protect}
	allowRoutine = defaultRule{"holdfast:routine", rules.Allow}
)

func (d defaultRule) is(r rules.Rule) bool {
	return r.Resource.Pattern() == d.class && r.Then == d.then && r.Property == nil && !r.Conditional()
}

func withSharedRules(text, path string) (rules.Rules, error) {
	own, parseErr := rules.Parse(project.RulesFile, []byte(text))
	all, err := own.WithExtendedFiles(project.RulesFile, path, project.ReadRulesFile)
	return all, cmp.Or(parseErr, err)
}

func appendMissingDefaults(file, path string) (string, error) {
	before, err := withSharedRules(file, path)
	if err != nil {
		return "", err
	}
	missing := slices.DeleteFunc([]defaultRule{protectData, allowRoutine}, func(d defaultRule) bool {
		return slices.ContainsFunc(before.All(), d.is)
	})
	if len(missing) == 0 {
		return file, nil
	}
	codec := encodingOf(file)
	text, err := codec.NewDecoder().String(file)
	if err != nil {
		return "", err
	}
	// The edits are guesses, and one counts only if the result means what it should.
	for _, edited := range slices.Concat(inBlockStyle(text, missing), inFlowStyle(text, missing)) {
		if edited, err = codec.NewEncoder().String(edited); err != nil {
			return "", err
		}
		after, err := withSharedRules(edited, path)
		if had := len(before.All()); err == nil && len(after.All()) > had && slices.EqualFunc(missing, after.All()[had:], defaultRule.is) {
			return edited, nil
		}
	}
	return "", errors.New("cannot add the default rules to " + project.RulesFile + "; write its rules as a plain list, and try again")
}

// encodingOf leaves the byte order mark in the text, and all but UTF-16 as it is.
func encodingOf(file string) encoding.Encoding {
	switch {
	case strings.HasPrefix(file, "\xff\xfe"):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(file, "\xfe\xff"):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

var (
	lineEnd   = regexp.MustCompile(`\r\n|\n|\r`)
	firstItem = regexp.MustCompile(`[\r\n]( *)-\s`)
	rulesKey  = regexp.MustCompile(`(?:^\x{feff}?|[\r\n])( *)["']?rules["']? *:( +(?:\[ *\]|~|(?i:null)))?`)
	// lastMarker is where the document ends, if that is not at the end of the file.
	lastMarker = regexp.MustCompile(`[\r\n]((?:(?:\.\.\.|---)(?:\s|#[^\r\n]*)*)+)$`)
)

func inBlockStyle(text string, added []defaultRule) []string {
	eol := lineEnd.FindString(text + "\n")
	block, indent := "rules:"+eol, "  "
	if key := rulesKey.FindStringSubmatchIndex(text); key != nil {
		block, indent = "", text[key[2]:key[3]]+"  "
		if key[4] >= 0 { // An empty list gives way.
			text = text[:key[4]] + text[key[5]:]
		}
	}
	if item := firstItem.FindStringSubmatch(text); item != nil {
		indent = item[1]
	}
	for _, d := range added {
		block += indent + "- resource: " + d.class + eol + indent + "  then: " + string(d.then) + eol
	}
	if text != "" && !strings.ContainsAny(text[len(text)-1:], "\r\n") {
		text += eol
	}
	texts := []string{text + block}
	if end := lastMarker.FindStringSubmatchIndex(text); end != nil {
		texts = append(texts, text[:end[2]]+block+text[end[2]:])
	}
	return texts
}

// inFlowStyle writes JSON, which is YAML too. The last brackets may be in comments.
func inFlowStyle(text string, added []defaultRule) []string {
	var texts []string
	items := slice.Map(added, func(d defaultRule) string { return fmt.Sprintf(`{"resource": %q, "then": %q}`, d.class, d.then) })
	list := strings.Join(items, ", ")
	for end := len(text); len(texts) < 60; {
		end = strings.LastIndexAny(text[:end], "]}")
		if end < 0 {
			break
		}
		for _, insert := range []string{", " + list, list, `"rules": [` + list + "]"} {
			texts = append(texts, text[:end]+insert+text[end:])
		}
	}
	return texts
}

func summary(inForce rules.Rules) []string {
	line := func(start string, d defaultRule, meaning, otherwise string) string {
		var parts []string
		others := 0
		for _, r := range inForce.All() {
			if d.is(r) && parts == nil {
				parts = append(parts, meaning+" ("+d.class+")")
			} else if r.Then == d.then {
				others++
			}
		}
		if others > 0 {
			parts = append(parts, "what is selected by "+report.CountWithNoun(others, string(d.then)+" rule")+" of yours")
		}
		if parts == nil {
			return start + otherwise
		}
		return start + strings.Join(parts, ", and ") + "."
	}
	return []string{
		line("Protected: ", protectData, "whatever holds data, deployed now or later", "nothing, as no rule says protect."),
		line("Passes unasked: ", allowRoutine, "replacing or removing jobs, config maps, grants and the like", "only what destroys nothing."),
	}
}
