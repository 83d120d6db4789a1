package provider_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"pgregory.net/rapid"
)

// Every text and number starts with its mark, so that one that leaks into a message is easy to find.
const (
	valueMark  = "val-"
	numberMark = 424200
)

// The model spells a value of any type as text, with commas between elements. Unset is empty.
const (
	valueA       = valueMark + "a"
	valueB       = valueMark + "b"
	defaultValue = valueMark + "default"
	filledValue  = valueMark + "filled"
	halfMade     = valueMark + "half-made"
	// Only a program has these two.
	zeroValue    = "zero"
	unknownValue = "unknown"
)

// numbered gives each value its number, for a field of that type.
var numbered = strings.Fields("val-a val-b val-default val-filled val-half-made VAL-A VAL-B VAL-DEFAULT VAL-FILLED VAL-HALF-MADE")

// A field is one attribute, with the way in which the cloud treats it.
type field struct {
	Name      string
	Type      string // string, int, bool, or a list or set of strings
	Mode      string // required, optional, computed or default
	Replaces  string // never, by ForceNew or by CustomizeDiff
	Declared  string // nothing, identity or destructive
	Sensitive bool

	Stores         string // as-is, respells, sorts or drops
	Fills, Reports bool
	OnUpdate       string // applies, ignores or rejects
}

// pick gives each choice the same chance, and shrinks towards the first. Rapid's own favours the first few.
func pick[T any](t *rapid.T, label string, among ...T) T {
	n := 0
	for range 7 {
		n *= 2
		if rapid.Bool().Draw(t, label) {
			n++
		}
	}
	return among[n*len(among)>>7]
}

func oneIn(t *rapid.T, n int, label string) bool {
	return pick(t, label, append(make([]bool, n-1), true)...)
}

func drawField(t *rapid.T, name string, g group) field {
	f := field{
		Name: name, Type: "string", Mode: pick(t, "mode", "optional", "required", "computed", "default"),
		Replaces: pick(t, "replaces", "ForceNew", "ForceNew", "never"), Sensitive: oneIn(t, 4, "sensitive"),
		Stores: pick(t, "stores", "as-is", "as-is", "as-is", "respells", "respells", "drops", "sorts"), Fills: oneIn(t, 3, "fills"),
		Reports: !oneIn(t, 4, "unreported"), OnUpdate: pick(t, "onUpdate", "applies", "ignores", "applies", "rejects"),
	}
	if g.Kind != "map" {
		f.Type = pick(t, "type", "string", "string", "int", "string", "bool", "list", "set")
	}
	if g.Kind == "map" && f.Mode != "computed" || f.collection() && f.Mode == "default" {
		f.Mode = "optional"
	}
	if g.Kind == "scalar" && !g.Wrapped {
		switch special := pick(t, "special", "no", "no", "declared", "no", "CustomizeDiff"); {
		case special == "CustomizeDiff" && !f.collection():
			f.Replaces = special
		case special == "declared" && f.forces():
			f.Declared = "identity"
		case special == "declared":
			f.Declared = "destructive"
		}
	}
	return f
}

func (f field) forces() bool { return f.Replaces != "never" }

func (f field) collection() bool { return f.Type == "list" || f.Type == "set" }

// plural is the name in Pulumi, which makes lists and sets plural.
func (f field) plural(name string) string {
	if f.collection() {
		return name + "s"
	}
	return name
}

func (f field) schema() *schema.Schema {
	s := &schema.Schema{
		Type: map[string]schema.ValueType{
			"string": schema.TypeString, "int": schema.TypeInt, "bool": schema.TypeBool, "list": schema.TypeList, "set": schema.TypeSet,
		}[f.Type],
		Required: f.Mode == "required", Optional: f.Mode != "required", Computed: f.Mode == "computed",
		ForceNew: f.Replaces == "ForceNew", Sensitive: f.Sensitive,
	}
	if f.collection() {
		s.Elem = &schema.Schema{Type: schema.TypeString}
	}
	if f.Mode == "default" {
		s.Default = f.typed(defaultValue)
	}
	return s
}

func (f field) drawValue(t *rapid.T) string {
	if f.Mode != "required" && oneIn(t, 3, "unset") {
		return ""
	}
	among := []string{valueA, valueB, strings.ToUpper(valueA), filledValue}
	switch {
	case f.collection():
		among = append(among, valueA+","+valueB, valueB+","+valueA)
	case f.Type == "bool":
		among = []string{valueA, zeroValue}
	case f.Type == "int":
		among = append(among, zeroValue)
	}
	return pick(t, "value", among...)
}

// normal is the one spelling of a value among those that the field's type cannot tell apart.
func (f field) normal(v string) string {
	switch {
	case v == "" || v == zeroValue:
		return ""
	case f.Type == "bool":
		return valueA
	case f.Type == "set":
		return strings.Join(slices.Compact(slices.Sorted(strings.SplitSeq(v, ","))), ",")
	}
	return v
}

// asked is what the provider sends to the cloud for a program's value.
func (f field) asked(v string) string {
	if v == "" && f.Mode == "default" {
		v = defaultValue
	}
	return f.normal(v)
}

// stored is what the cloud makes of a value that it is sent.
func (f field) stored(v string) string {
	switch {
	case v == "" && f.Fills:
		v = filledValue
	case f.Stores == "respells":
		v = strings.ToUpper(v)
	case f.Stores == "sorts":
		v = strings.Join(slices.Sorted(strings.SplitSeq(v, ",")), ",")
	case f.Stores == "drops":
		v = ""
	}
	return f.normal(v)
}

// typed returns the value as Terraform and Pulumi take it.
func (f field) typed(v string) any {
	if v == zeroValue {
		v = ""
	}
	switch {
	case v == unknownValue:
		return resource.Computed{Element: resource.NewProperty("")}
	case f.Type == "bool":
		return v != ""
	case f.Type == "int" && v == "":
		return 0
	case f.Type == "int":
		return numberMark + slices.Index(numbered, v)
	case f.collection():
		elements := []any{}
		for element := range strings.FieldsFuncSeq(v, func(r rune) bool { return r == ',' }) {
			elements = append(elements, element)
		}
		return elements
	}
	return v
}

// spelled is the reverse of typed.
func (f field) spelled(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case bool:
		return map[bool]string{true: valueA}[v]
	case float64:
		return f.spelled(int(v))
	case int:
		if v == 0 {
			return ""
		}
		return numbered[v-numberMark]
	case *schema.Set:
		return f.spelled(v.List())
	case []any:
		var elements []string
		for _, element := range v {
			elements = append(elements, f.spelled(element))
		}
		return f.normal(strings.Join(elements, ","))
	}
	return ""
}

// rulesFile matches the path of a rules file, whose random digits may spell a mark.
var rulesFile = regexp.MustCompile(`\S+\.yaml`)

func showsValue(text string) bool {
	text = rulesFile.ReplaceAllString(text, "")
	return strings.Contains(strings.ToLower(text), valueMark) || strings.Contains(text, strconv.Itoa(numberMark/10))
}
