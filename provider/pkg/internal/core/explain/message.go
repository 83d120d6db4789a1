package explain

import (
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

// A Decision is what Holdfast does about one property, and why. It never holds a value.
type Decision struct {
	// Property is a Pulumi property path, or __meta if the provider names none.
	Property string
	Outcome  rules.Outcome
	// Why explains the outcome and says what the user can do.
	Why string
	// Warn is set if the user should look at it.
	Warn bool
}

func (d Decision) String() string {
	if d.Property == noProperty {
		d.Property = wholeResource
	}
	return prose.Printable("holdfast: " + string(d.Outcome) + " " + d.Property + ": " + d.Why)
}

// A decision that concerns no one property, such as the refusal of a deletion, says so in words.
const noProperty, wholeResource = "__meta", "(resource)"

// Key tells a decision from the others about its resource, whatever its words.
func (d Decision) Key() string { return string(d.Outcome) + " " + d.Property }

type Remedy struct {
	// Effect is our own prose, such as "to try an update in place".
	Effect string `json:"effect"`
	// Setting is what to type, if there is something: a variable, a flag or a rule.
	Setting string `json:"setting,omitempty"`
	// Likely is set if the cause itself points to this remedy.
	Likely bool `json:"likely,omitempty"`
	// If it is a variable that takes selectors, these are its parts.
	Variable  string   `json:"variable,omitempty"`
	Selectors []string `json:"selectors,omitempty"`
}

type Message struct {
	Decision
	Remedies []Remedy
	// Because and By are the parts of Why that say more than the property's name: why a cause is real, and what forbids it.
	Because, By string
	// Tentative is set if a value is kept that a preview does not know yet. It is no part of the text.
	Tentative bool
}

const remedyMark = "  - "

func (m Message) String() string { return m.Decision.String() + RemedyLines(m.Remedies) }

func RemedyLines(remedies []Remedy) string {
	var text string
	for _, r := range remedies {
		text += "\n" + remedyMark + r.Effect
		if r.Setting != "" {
			text += ": " + prose.Printable(r.Setting)
		}
	}
	return text
}

// Join returns the remedies of several causes of one resource as one list. Where two set the same variable,
// their selectors go into one setting, since the second would undo the first.
func Join(remedies []Remedy) []Remedy {
	var joined []Remedy
	for _, r := range remedies {
		at := slices.IndexFunc(joined, func(known Remedy) bool {
			sameVariable := r.Variable != "" && known.Variable == r.Variable
			joins := sameVariable || known.Setting == r.Setting
			return joins && known.Effect == r.Effect
		})
		if at < 0 {
			joined = append(joined, r)
		} else if known := joined[at].Selectors; r.Variable != "" {
			more := slices.DeleteFunc(slices.Clone(r.Selectors), func(one string) bool { return slices.Contains(known, one) })
			joined[at] = Assign(r.Effect, r.Variable, slices.Concat(known, more)...)
		}
	}
	return joined
}

func Assign(effect, variable string, selectors ...string) Remedy {
	return Remedy{Effect: effect, Setting: variable + "=" + Shell(strings.Join(selectors, ",")), Variable: variable, Selectors: selectors}
}

// Likeliest returns the first remedy that gives a person something to type, or else the first.
func Likeliest(remedies []Remedy) []Remedy {
	at := max(0, slices.IndexFunc(remedies, func(r Remedy) bool { return r.Setting != "" }))
	return slices.Clip(remedies[at:min(at+1, len(remedies))])
}

// Allows reports whether the remedy lets the resource go.
func Allows(r Remedy) bool {
	isFlag := r.Variable == "" && r.Selectors != nil
	return isFlag || r.Variable == rules.AllowVariable
}

// Joined moves the remedies of a resource's refusals, or of its causes of replacement, to the last of them.
func Joined(messages []Message) []Message {
	var all []Remedy
	var last *Message
	messages = slices.Clone(messages)
	for i, m := range messages {
		if m.Outcome == rules.Deny || m.Outcome == rules.Replace {
			all, last = append(all, m.Remedies...), &messages[i]
			last.Remedies = nil
		}
	}
	if last != nil {
		// What lets the resource go comes after all that would keep it.
		all = Join(all)
		keeps := slices.DeleteFunc(slices.Clone(all), Allows)
		last.Remedies = append(keeps, slices.DeleteFunc(all, func(r Remedy) bool { return !Allows(r) })...)
	}
	return messages
}
