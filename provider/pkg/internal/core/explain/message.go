package explain

import (
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Decision is what Holdfast does about one property, and why. It never holds a value.
type Decision struct {
	// Property is a Pulumi property path, or __meta if the provider names none.
	Property string
	Outcome  rules.Outcome
	Why      string
	Warn     bool
}

func (d Decision) String() string {
	if d.Property == values.MetaKey {
		d.Property = "(resource)"
	}
	return prose.Printable("holdfast: " + string(d.Outcome) + " " + d.Property + ": " + d.Why)
}

func (d Decision) KeyWithoutWords() string { return string(d.Outcome) + " " + d.Property }

type Remedy struct {
	Effect string `json:"effect"`
	// Setting is what to type, if there is something: a variable, a flag or a rule.
	Setting string `json:"setting,omitempty"`
	Likely  bool   `json:"likely,omitempty"`
	// If it is a variable that takes selectors, these are its parts.
	Variable  string   `json:"variable,omitempty"`
	Selectors []string `json:"selectors,omitempty"`
}

type Message struct {
	Decision
	Remedies []Remedy
	// Because and By are the parts of Why that say more than the property's name: why a cause is real, and what forbids it.
	Because, By string
	Tentative   bool
}

func (m Message) String() string { return m.Decision.String() + RemedyLines(m.Remedies) }

func RemedyLines(remedies []Remedy) string {
	var text string
	for _, r := range remedies {
		text += "\n  - " + r.Effect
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
	return Remedy{Effect: effect, Setting: variable + "=" + ShellQuote(strings.Join(selectors, ",")), Variable: variable, Selectors: selectors}
}

// Likeliest returns several if each cause needs a rule of its own.
func Likeliest(remedies []Remedy) []Remedy {
	at := max(0, slices.IndexFunc(remedies, func(r Remedy) bool { return r.Setting != "" }))
	return slices.DeleteFunc(slices.Clone(remedies), func(r Remedy) bool { return r.Effect != remedies[at].Effect })
}

func LetsResourceGo(r Remedy) bool {
	isFlag := r.Variable == "" && r.Selectors != nil
	return isFlag || r.Variable == rules.AllowVariable
}

func RemediesOnLastMessage(messages []Message) []Message {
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
		keeps := slices.DeleteFunc(slices.Clone(all), LetsResourceGo)
		last.Remedies = append(keeps, slices.DeleteFunc(all, func(r Remedy) bool { return !LetsResourceGo(r) })...)
	}
	return messages
}
