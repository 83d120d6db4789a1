package explain

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Cause is what a message may know of one cause, or with no path, of a whole resource. It holds no value.
type Cause struct {
	URN            resource.URN
	Path           resource.PropertyPath
	Kind           CauseKind
	Obstacle       rules.Obstacle
	EquatingHelper string
	Hatch          rules.Scope
	// Rule is the one that already gives the cause a verdict, or nil. Only the first that matches counts.
	Rule                   *rules.Rule
	MayNotReadCloud        bool
	AdoptionWouldBeRefused bool
}

func WholeResource(urn resource.URN) Cause {
	return Cause{URN: urn, Path: resource.PropertyPath{values.MetaKey}}
}

func (c Cause) RemediesToKeep() []Remedy {
	switch {
	case c.Kind == Gone:
		return []Remedy{{Effect: "to have it created again, first run", Setting: "pulumi refresh"}}
	case c.Kind == Unexplained || c.Kind == Unnamed || Property(c.Path) == "":
		return nil
	}
	var all []Remedy
	if c.EquatingHelper != "" {
		all = append(all, c.same())
	}
	switch c.Kind {
	case NotInState:
		all = append(all, c.adoption(ifAlreadyThere)...)
	case AddedDefault:
		return append(all, c.adoption("if the resource already is as the default says, run once with")...)
	case Drifted, NewDefault, HalfCreated:
		all = append(all, followCloud)
	case Unknown:
		// To keep the value would leave the resource attached to one that may be about to go.
		return append(all, UndoLeadersChange, Remedy{Effect: "to learn the value, first deploy what it comes from, with --target"})
	default:
		all = append(all, undo)
	}
	// A dynamic provider seldom has the Read that would confirm an update.
	if mayWork := c.Obstacle == rules.NoObstacle || c.Obstacle == rules.Undeclared; mayWork && !stack.IsDynamic(c.URN) {
		all = append(all, c.hatch())
	}
	if !c.Rule.Is(rules.Keep) {
		all = append(all, c.Keep())
	}
	// Most such causes are edits of a resource that is older than Holdfast, which an adoption would hide.
	if c.Kind == Differs {
		all = append(all, c.adoption(ifAlreadyThere)...)
	}
	return all
}

var (
	undo                 = Remedy{Effect: "if the edit was not meant, undo it"}
	followCloud          = Remedy{Effect: "if the cloud's value is right, put it in the program"}
	createFirst          = Remedy{Effect: "to let the other resource be created first, turn off its deleteBeforeReplace option"}
	UndoLeadersChange    = Remedy{Effect: "to prevent it, undo the change that sets it off"}
	DropReplaceOnChanges = Remedy{Effect: "to prevent it, take the property out of the replaceOnChanges option"}
)

const ifAlreadyThere = "only if the resource already has this value, as after an import, run once with"

func (c Cause) same() Remedy {
	r := c.rule("if both values mean the same, add the rule", "when: "+DoubleQuoted(c.EquatingHelper+"(old, new)")+", then: same")
	r.Likely = true
	return r
}

// hatch keeps what the hatch already names, without which another cause would stop the run.
func (c Cause) hatch() Remedy {
	selectors := slice.Map(c.Hatch.Selectors, rules.Selector.String)
	return Assign("to try an update in place, which may fail", cmp.Or(c.Hatch.Variable, rules.HatchVariable), append(selectors, c.Selector())...)
}

func (c Cause) Allow(effect string) Remedy {
	return Assign(effect, rules.AllowVariable, SelectorInAnyStack(c.URN))
}

func (c Cause) Keep() Remedy {
	return c.rule("to postpone, add the rule", "then: keep")
}

func (c Cause) recipe() Remedy {
	return c.rule("if a command of yours can make the change in the cloud, add the recipe", "then: update, run: [./your-script]")
}

func (c Cause) Adopt(effect string) Remedy {
	return Assign(effect, rules.AdoptVariable, c.Selector())
}

func (c Cause) Deny() Remedy {
	return Assign("to stop the run instead", rules.DenyVariable, SelectorInAnyStack(c.URN))
}

// Forget takes the entry out of the state. The old half of a replacement shares its URN, so Pulumi asks which is meant.
func (c Cause) Forget(superseded bool) Remedy {
	r := Remedy{Effect: "to leave it in the cloud and manage it no longer, run", Setting: "pulumi state delete --force " + ShellQuote(string(c.URN))}
	if superseded {
		r.Effect = "to leave it in the cloud and manage it no longer, pick the entry that is pending deletion in"
	}
	return r
}

// replace spells out the URN, since a pattern could take a namesake with it.
func (c Cause) replace() Remedy {
	return Remedy{Effect: "to replace it on purpose", Setting: "pulumi up --replace " + ShellQuote(string(c.URN))}
}

func (c Cause) rule(effect, rest string) Remedy {
	if c.Rule != nil {
		effect += " above the one that matches now"
	}
	return Remedy{
		Effect:  effect,
		Setting: fmt.Sprintf("{resource: %s, %s}", DoubleQuoted(c.Selector()), rest),
	}
}

func (c Cause) Selector() string {
	if property := Property(c.Path); property != "" {
		return SelectorInAnyStack(c.URN) + "#" + property
	}
	return SelectorInAnyStack(c.URN)
}

func (c Cause) say(outcome rules.Outcome, why string, remedies ...Remedy) Message {
	d := Decision{Property: c.name(), Outcome: outcome, Why: why, Warn: true}
	m := Message{Decision: d, Remedies: remedies}
	if c.Kind != Edited {
		m.Because = string(c.Kind)
	}
	return m
}

func (c Cause) sayWithoutWarning(outcome rules.Outcome, why string) Message {
	m := c.say(outcome, why)
	m.Warn = false
	return m
}

func (c Cause) name() string { return values.PathString(c.Path) }

func Names(causes []values.Difference) string {
	names := slice.Map(causes, func(c values.Difference) string { return values.PathString(c.Path) })
	return prose.Printable(strings.Join(names, ", "))
}

type aliasSyntax struct{ option, name, token, noParent string }

var aliasSyntaxes = map[string]aliasSyntax{
	"yaml":   {"aliases: [{%s}]", "name: %s", "type: %s", "noParent: true"},
	"nodejs": {"aliases: [{%s}]", "name: %s", "type: %s", "parent: pulumi.rootStackResource"},
	"python": {"aliases=[pulumi.Alias(%s)]", "name=%s", "type_=%s", "parent=pulumi.ROOT_STACK_RESOURCE"},
	"go":     {"pulumi.Aliases([]pulumi.Alias{{%s}})", "Name: pulumi.String(%s)", "Type: pulumi.String(%s)", "NoParent: pulumi.Bool(true)"},
}

// Alias is the option that makes the deletion of one resource and the creation of another a rename. It is in parts, since
// a URN would hold for one stack alone.
func Alias(runtime string, from, to resource.URN) Remedy {
	syntax, known := aliasSyntaxes[runtime]
	if !known {
		return Remedy{Effect: "if it was renamed, give the new one an alias to the old", Likely: true}
	}
	parts := []string{fmt.Sprintf(syntax.name, DoubleQuoted(from.Name()))}
	// An old parent may be gone, so its type goes before the resource's own, as it does in a URN.
	if to.QualifiedType() != from.QualifiedType() {
		if to.Type() != from.QualifiedType() {
			parts = append(parts, fmt.Sprintf(syntax.token, DoubleQuoted(string(from.QualifiedType()))))
		}
		if to.Type() != to.QualifiedType() {
			parts = append(parts, syntax.noParent)
		}
	}
	return Remedy{Effect: "if it was renamed, give the new one", Setting: fmt.Sprintf(syntax.option, strings.Join(parts, ", ")), Likely: true}
}

const maxSuggestedPropertyBytes = 2000

func SelectorInAnyStack(urn resource.URN) string {
	return "**::" + rules.Escape(string(urn.QualifiedType())) + "::" + rules.Escape(urn.Name())
}

// Property spells a path for a selector or a rule, as far down as one can hold it. It returns ""
// if not even the first key can be spelled.
func Property(path resource.PropertyPath) string {
	size := 0
	for i, key := range path {
		name, isName := key.(string)
		size += 2*len(name) + len("[9999999999]")
		needsEscape := name == "" || rules.Escape(name+".") != name+"." || strings.ContainsAny(name, `\"`)
		if unspellable := isName && name != "*" && needsEscape; unspellable || size > maxSuggestedPropertyBytes {
			return values.PathString(path[:i])
		}
	}
	return values.PathString(path)
}

func ShellQuote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func DoubleQuoted(text string) string {
	return strings.ReplaceAll(strconv.QuoteToGraphic(text), "${", `$\x7b`)
}
