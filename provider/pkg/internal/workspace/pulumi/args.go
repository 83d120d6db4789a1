package pulumi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// OptionPrefix starts the variables from which the CLI takes any flag that it is not given.
const OptionPrefix = "PULUMI_OPTION_"

const IgnoreProtect = "ignore-protect"

type Args struct {
	Command string
	// Flags has the variables last. Any other word is here as a flag with no name.
	Flags []Flag
}

// A Flag has the value "true" if it is given none, and takes none.
type Flag struct {
	Name, Value string
	Words       []string
	LacksValue  bool
}

var (
	commandNames = map[string]string{"pre": "preview", "update": "up", "watch": "up", "down": "destroy", "dn": "destroy"}
	shortFlags   = map[byte]string{
		'C': "cwd", 'c': "config", 'f': "skip-preview", 'h': "help", 'j': "json", 'm': "message", 'p': "parallel", 's': "stack",
		't': "target", 'v': "verbose", 'x': "exclude", 'y': "yes",
	}
	// These must be told from the word that follows them.
	takesValue = strings.Fields(`client color config config-file cwd event-log exclude exec-agent exec-kind import-file memprofilerate
		message otel-traces output parallel plan policy-pack policy-pack-config profiling replace save-plan secrets-provider stack target
		target-replace tracing tracing-header verbose`)
	// Before the command, Cobra takes any other flag to have a value too.
	globalSwitches = strings.Fields("Q e disable-integrity-checking emoji fully-qualify-stack-names help logflow logtostderr non-interactive")
)

// ParseArgs reads the words after the CLI's name, and the variables of its environment. more names further flags that
// take a value.
func ParseArgs(words, environ []string, more ...string) (a Args) {
	for len(words) > 0 {
		var f Flag
		f, words = nextFlag(words, func(name string) bool {
			return slices.Contains(takesValue, name) || slices.Contains(more, name) ||
				a.Command == "" && len(name) > 1 && !slices.Contains(globalSwitches, name)
		})
		if f.Name == "" && a.Command == "" {
			a.Command = cmp.Or(commandNames[f.Value], f.Value)
		} else {
			a.Flags = append(a.Flags, f)
		}
	}
	for _, entry := range environ {
		option, isOption := strings.CutPrefix(entry, OptionPrefix)
		name, value, _ := strings.Cut(option, "=")
		name = strings.ToLower(strings.ReplaceAll(name, "_", "-"))
		if !isOption || value == "" || a.Values(name) != nil {
			continue
		}
		values := []string{value}
		if name == "exclude" || strings.HasPrefix(name, "target") {
			values = strings.Split(value, ",")
		}
		if !slices.Contains(takesValue, name) {
			values = []string{strconv.FormatBool(value == "1" || strings.EqualFold(value, "true"))}
		}
		for _, value := range values {
			a.Flags = append(a.Flags, Flag{Name: name, Value: value})
		}
	}
	return a
}

// nextFlag takes one flag off the words. Of a bundle such as -yf, it takes the first letter.
func nextFlag(words []string, takesValue func(name string) bool) (f Flag, rest []string) {
	word, rest, given := words[0], words[1:], false
	f.Words = words[:1]
	switch {
	case strings.HasPrefix(word, "--") && word != "--":
		f.Name, f.Value, given = strings.Cut(word[2:], "=")
	case len(word) > 1 && word[0] == '-' && word != "--":
		f.Name, f.Value, given = cmp.Or(shortFlags[word[1]], word[1:2]), strings.TrimPrefix(word[2:], "="), len(word) > 2
		if given && word[2] != '=' && !takesValue(f.Name) {
			return Flag{Name: f.Name, Value: "true", Words: []string{word[:2]}}, slices.Concat([]string{"-" + word[2:]}, rest)
		}
	default:
		return Flag{Value: word, Words: f.Words}, rest
	}
	switch {
	case given:
	case !takesValue(f.Name):
		f.Value = "true"
	case len(rest) == 0:
		f.LacksValue = true
	default:
		f.Value, f.Words, rest = rest[0], words[:2], rest[1:]
	}
	return f, rest
}

// Values returns those of a flag, in order. With "" it returns the words after the command that are no flags.
func (a Args) Values(name string) (values []string) {
	for _, f := range a.Flags {
		if f.Name == name {
			values = append(values, f.Value)
		}
	}
	return values
}

func (a Args) LastValue(name string) string {
	values := append([]string{""}, a.Values(name)...)
	return values[len(values)-1]
}

func (a Args) IsOn(name string) bool {
	on, _ := strconv.ParseBool(a.LastValue(name)) // Pulumi refuses any other value.
	return on
}

func (a Args) JSON() bool { return a.IsOn("json") || a.LastValue("output") == "json" }

func (a Args) PreviewsAsJSON() bool { return a.Command == "preview" && a.JSON() }

func (a Args) AsksToReplace(urn resource.URN) bool {
	return a.Names("replace", urn) || a.Names("target-replace", urn)
}

func (a Args) IsNarrowed() bool {
	return a.IsOn("exclude-protected") || slices.ContainsFunc(a.Flags, func(f Flag) bool {
		targets := strings.HasPrefix(f.Name, "target") && !strings.HasSuffix(f.Name, "-dependents")
		return f.Name == "exclude" || targets
	})
}

func (a Args) StackAndPlanFlags() (words []string) {
	for _, f := range a.Flags {
		if stem, _, _ := strings.Cut(f.Name, "-"); slices.Contains(strings.Fields("cwd exclude refresh replace run stack target"), stem) {
			words = append(words, f.Words...)
		}
	}
	return words
}

func (a Args) IsFullDestroy() bool { return a.Command == "destroy" && !a.IsNarrowed() }

// Names reports whether a value of the flag, such as --target, fits the resource. Its patterns have the wildcards of a
// selector, and nothing else.
func (a Args) Names(flag string, urn resource.URN) bool {
	return slices.ContainsFunc(a.Values(flag), func(pattern string) bool {
		s, err := rules.ParseSelector(strings.ReplaceAll(rules.Escape(pattern), rules.Escape("*"), "*"))
		return err == nil && s.MatchesText(string(urn)) // Any other fits no URN.
	})
}

// MayDelete reports whether the flags let the run delete the resource. In doubt they do.
func (a Args) MayDelete(urn resource.URN) bool {
	targeted := a.Values("target") != nil || a.Values("target-replace") != nil
	reached := !targeted || a.IsOn("target-dependents") || a.Names("target", urn) || a.Names("target-replace", urn)
	return !a.Names("exclude", urn) && reached
}
