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
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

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
var environment = sync.OnceValues(func() (*cel.Env, error) {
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
	return cel.NewEnv(append(options, functions...)...)
})

func compile(text string) (*cel.Ast, error) {
	env, err := environment()
	if err != nil {
		return nil, fmt.Errorf("setting up CEL: %w", err)
	}
	checked, issues := env.Compile(text)
	if found := issues.Errors(); len(found) > 0 {
		return nil, errors.New("the condition does not compile: " + describeIssues(env, text, found))
	}
	if kind := checked.OutputType().Kind(); kind != types.BoolKind && kind != types.DynKind {
		return nil, notBoolean(checked.OutputType().String())
	}
	return checked, nil
}

var undeclaredName = regexp.MustCompile(`^undeclared reference to '([^']*)'`)

func describeIssues(env *cel.Env, text string, issues []*cel.Error) string {
	var parts []string
	for _, issue := range issues {
		m := undeclaredName.FindStringSubmatch(issue.Message)
		if m == nil { // what follows a syntax error is mostly its echo
			parts = append(parts, fmt.Sprintf("%s (at %d:%d of the expression)%s",
				issue.Message, issue.Location.Line(), issue.Location.Column()+1, suggestOperator(text, issue.Message)))
			break
		}
		names := append([]string{"old", "new", "olds", "news", "has", "null", "true", "false"},
			slices.Sorted(maps.Keys(env.Functions()))...)
		hint := prose.Hint(m[1], names)
		if hint == "" {
			hint = "; the variables are old, new, olds and news, and text needs quotes"
		}
		parts = append(parts, fmt.Sprintf("unknown name %q%s", m[1], hint))
	}
	return strings.Join(slices.Compact(parts), "; ")
}

// suggestOperator recognises the habits of other languages, and of word processors.
func suggestOperator(text, message string) string {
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

func plan(checked *cel.Ast) (cel.Program, error) {
	env, err := environment()
	if err != nil {
		return nil, fmt.Errorf("setting up CEL: %w", err)
	}
	return env.Program(checked,
		cel.EvalOptions(cel.OptPartialEval), cel.CostTracking(callCost{}), cel.CostLimit(maxCost))
}

// callCost charges by length for the helpers, and for calls such as `x in new` whose overload
// is chosen only at run time. CEL would charge 1 for either, however long the arguments.
type callCost struct{}

// CallCost returns nil to leave a call to CEL's own estimate.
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

// HelperFor names a helper by which two different texts are the same, or returns "".
func HelperFor(a, b resource.PropertyValue) string {
	if a.IsString() && b.IsString() && a.V != b.V {
		for _, name := range []string{"sameCIDR", "sameTime", "sameName", "sameSize", "sameJSON", "samePairs"} {
			if helpers[name](a.V, b.V) {
				return name
			}
		}
	}
	return ""
}
