// Package condition runs the CEL expression in a rule's `when`.
package condition

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/google/cel-go/interpreter"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/contract"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const (
	MaxBytes = 4096
	maxCost  = 1_000_000
)

var ErrUnknown = errors.New("the condition depends on a value that is not known yet")

// A Condition is a rule's `when`. It is compiled when first needed, and is safe for concurrent use.
type Condition struct {
	text string
	// check compiles it and keeps only the paths that it reads. Most conditions never run, and the
	// collector would walk their syntax trees for the whole run.
	check   func() ([]resource.PropertyPath, error)
	program func() (cel.Program, error)
}

func New(text string) *Condition {
	c := &Condition{text: text}
	c.check = sync.OnceValues(func() ([]resource.PropertyPath, error) {
		checked, err := compile(text)
		if err != nil {
			return nil, err
		}
		return pathsRead(checked), nil
	})
	c.program = sync.OnceValues(func() (cel.Program, error) {
		checked, err := compile(text)
		if err != nil {
			return nil, err
		}
		return environment().Program(checked, cel.EvalOptions(cel.OptPartialEval), cel.CostTracking(callCost{}), cel.CostLimit(maxCost))
	})
	return c
}

func (c *Condition) String() string { return c.text }

func (c *Condition) ReadsNews() bool { return strings.Contains(c.text, "news") }

func (c *Condition) ReadsTheChange() bool {
	checked, err := compile(c.text)
	return err == nil && slices.ContainsFunc(slices.Collect(maps.Values(checked.NativeRep().ReferenceMap())), func(r *ast.ReferenceInfo) bool {
		return r.Name == "old" || r.Name == "new"
	})
}

func (c *Condition) Check() error {
	_, err := c.check()
	return err
}

// Eval runs the condition. Its errors hold no property value.
func (c *Condition) Eval(before, after resource.PropertyValue, olds, news resource.PropertyMap) (bool, error) {
	program, err := c.program()
	if err != nil {
		return false, err
	}
	in := input{variables: map[string]any{}}
	in.bind("old", before)
	in.bind("new", after)
	// Few conditions read the whole resource, and it can be large.
	if strings.Contains(c.text, "olds") {
		in.bind("olds", resource.NewProperty(values.WithoutInternal(olds)))
	}
	if c.ReadsNews() {
		in.bind("news", resource.NewProperty(values.WithoutInternal(news)))
	}
	variables, err := cel.PartialVars(in.variables, in.unknowns...)
	if err != nil {
		return false, fmt.Errorf("preparing the condition: %w", err)
	}
	result, _, err := program.Eval(variables)
	if err != nil {
		return false, fmt.Errorf("the condition failed: %s (old has the type %s, and new %s)",
			failureWithoutValues(err), kindOf(in.variables["old"]), kindOf(in.variables["new"]))
	}
	if types.IsUnknown(result) {
		return false, ErrUnknown
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, notBoolean(result.Type().TypeName())
	}
	return bool(holds), nil
}

func failureWithoutValues(err error) string {
	if errors.As(err, new(interpreter.EvalCancelledError)) {
		return fmt.Sprintf("it went past the cost limit of %d; use fewer nested loops, or a helper", maxCost)
	}
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(err.Error(), p) })
	}
	switch {
	case starts("no such key", "no such attribute"):
		return "it reads a key that is not there; test for it first, as in has(news.name) && ..."
	case starts("no such overload", "got '", "unsupported"):
		return "an operator or function met a type that it does not take; " +
			"an unset value may be null, so test for that first, as in old != null && ..."
	case starts("index out of", "invalid substring"):
		return "an index is out of range; test size() first"
	case starts("division by zero", "modulus by zero"):
		return "it divides by zero"
	case starts("type conversion error", "invalid RFC 3339", "invalid UTF-8"):
		return "a value cannot be converted to the type asked for; test it first, as with matches()"
	case starts("error parsing regexp"):
		return "a regular expression is not valid"
	}
	return "a function refused its arguments"
}

func notBoolean(typeName string) error {
	return fmt.Errorf("the condition is not a boolean but of type %s; compare it with something, as in new > old",
		typeName)
}

var helpers = map[string]func(a, b any) bool{
	"sameSize":  sameSize,
	"samePairs": samePairs,
	"sameTime":  sameTime,
	"sameCIDR":  sameCIDR,
	"sameJSON":  sameJSON,
	"sameSet":   sameSet,
	"sameName":  sameName,
}

// environment takes milliseconds to build, which a run without conditions should not pay.
var environment = sync.OnceValue(func() *cel.Env {
	options := []cel.EnvOption{
		cel.Variable("old", cel.DynType),
		cel.Variable("new", cel.DynType),
		cel.Variable("olds", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("news", cel.MapType(cel.StringType, cel.DynType)),
		cel.CrossTypeNumericComparisons(true),
		cel.ASTValidators(cel.ValidateRegexLiterals(), cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals()),
		cel.OptionalTypes(), ext.Strings(), ext.Bindings(),
	}
	for name, helper := range helpers {
		options = append(options, cel.Function(name, cel.Overload(name,
			[]*cel.Type{cel.DynType, cel.DynType}, cel.BoolType,
			cel.BinaryBinding(func(a, b ref.Val) ref.Val {
				return types.Bool(helper(helperArgument(a), helperArgument(b)))
			}))))
	}
	env, err := cel.NewEnv(append(options, dataLossFunctions...)...)
	contract.AssertNoErrorf(err, "setting up CEL")
	return env
})

func compile(text string) (*cel.Ast, error) {
	checked, issues := environment().Compile(text)
	if found := issues.Errors(); len(found) > 0 {
		return nil, errors.New("the condition does not compile: " + describeIssues(text, found))
	}
	if kind := checked.OutputType().Kind(); kind != types.BoolKind && kind != types.DynKind {
		return nil, notBoolean(checked.OutputType().String())
	}
	return checked, nil
}

var undeclaredName = regexp.MustCompile(`^undeclared reference to '([^']*)'`)

func describeIssues(text string, issues []*cel.Error) string {
	var parts []string
	for _, issue := range issues {
		m := undeclaredName.FindStringSubmatch(issue.Message)
		if m == nil { // what follows a syntax error is mostly its echo
			parts = append(parts, fmt.Sprintf("%s (at %d:%d of the expression)%s",
				issue.Message, issue.Location.Line(), issue.Location.Column()+1, hintForForeignSyntax(text, issue.Message)))
			break
		}
		names := append([]string{"old", "new", "olds", "news", "has", "null", "true", "false"},
			slices.Sorted(maps.Keys(environment().Functions()))...)
		hint := prose.Hint(m[1], names)
		if hint == "" {
			hint = "; the variables are old, new, olds and news, and text needs quotes"
		}
		parts = append(parts, fmt.Sprintf("unknown name %q%s", m[1], hint))
	}
	return strings.Join(slices.Compact(parts), "; ")
}

func hintForForeignSyntax(text, message string) string {
	if !strings.HasPrefix(message, "Syntax error") {
		return ""
	}
	if strings.ContainsAny(text, prose.CurlyQuotes) {
		return "; use straight quotes"
	}
	if strings.Contains(text, "\u00a0") {
		return prose.NoBreakSpace
	}
	operators := map[string]string{"=": "==", "===": "==", "!==": "!=", "and": "&&", "or": "||", "not": "!"}
	for word := range strings.FieldsSeq(text) {
		if operator, ok := operators[word]; ok {
			return fmt.Sprintf("; CEL writes %s for %s", operator, word)
		}
	}
	return ""
}

// callCost charges by length for the helpers, and for calls such as `x in new` whose overload
// is chosen only at run time. CEL would charge 1 for either, however long the arguments.
type callCost struct{}

func (callCost) CallCost(function, overload string, args []ref.Val, _ ref.Val) *uint64 {
	chargedByCEL := overload != "" || function == "size"
	if helpers[function] == nil && function != "parse" && chargedByCEL {
		return nil
	}
	cost := uint64(1)
	for _, arg := range args {
		switch v := arg.(type) {
		case types.String:
			cost += uint64(len(v) / 10)
		case traits.Lister:
			length, _ := v.Size().(types.Int)
			cost += uint64(length)
		}
	}
	return &cost
}

func HelperThatEquates(a, b resource.PropertyValue) string {
	if a.IsString() && b.IsString() && a.V != b.V {
		for _, name := range []string{"sameCIDR", "sameTime", "sameName", "sameSize", "sameJSON", "samePairs"} {
			if helpers[name](a.V, b.V) {
				return name
			}
		}
	}
	return ""
}
