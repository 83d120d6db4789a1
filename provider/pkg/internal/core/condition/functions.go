package condition

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
)

var dataLossFunctions = []cel.EnvOption{
	cel.Function("shorter", cel.Overload("shorter", []*cel.Type{cel.DynType, cel.DynType}, cel.BoolType, cel.BinaryBinding(shorter))),
	cel.Function("parse", cel.Overload("parse", []*cel.Type{cel.DynType}, cel.DynType, cel.UnaryBinding(parse))),
	cel.Function("holdsData", cel.Overload("holdsData", []*cel.Type{cel.StringType}, cel.BoolType, cel.UnaryBinding(func(token ref.Val) ref.Val {
		text, _ := token.Value().(string)
		return types.Bool(class.HoldsData(text))
	}))),
}

// parse reads JSON or YAML. A tag of the document's own, such as CloudFormation's !Ref, is left out.
func parse(value ref.Val) ref.Val {
	text, ok := value.(types.String)
	if !ok {
		return value
	}
	var document any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return types.NewErr("not JSON or YAML")
	}
	return types.DefaultTypeAdapter.NativeToValue(document)
}

func shorter(a, b ref.Val) ref.Val {
	first, firstOK := numberOrSeconds(a)
	second, secondOK := numberOrSeconds(b)
	return types.Bool(firstOK && secondOK && first < second)
}

const day = 24 * 60 * 60

var (
	secondsIn = map[string]float64{"ms": 0.001, "s": 1, "m": 60, "h": 60 * 60, "d": day, "w": 7 * day, "mo": 30 * day, "y": 365 * day}
	timePart  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+(?:\.\d+)?)(ms|mo|[smhdwy])`) })
)

func numberOrSeconds(value ref.Val) (float64, bool) {
	if number, ok := value.ConvertToType(types.DoubleType).(types.Double); ok {
		return float64(number), true
	}
	text, _ := value.Value().(string)
	text = strings.ToLower(text)
	if iso, ok := strings.CutPrefix(text, "p"); ok {
		date, clock, _ := strings.Cut(iso, "t")
		text = strings.ReplaceAll(date, "m", "mo") + clock
	}
	var seconds float64
	for _, part := range timePart().FindAllStringSubmatch(text, -1) {
		count, _ := strconv.ParseFloat(part[1], 64) // The pattern takes only numbers.
		seconds += count * secondsIn[part[2]]
	}
	return seconds, text != "" && timePart().ReplaceAllString(text, "") == ""
}
