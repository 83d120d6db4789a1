package bridge

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"pgregory.net/rapid"
)

// Every value starts with this, so that one that leaks into a message is easy to find.
const valueMark = "val-"

const (
	defaultValue = valueMark + "default"
	filledValue  = valueMark + "filled"
)

var (
	someValues = []string{valueMark + "a", valueMark + "b", strings.ToUpper(valueMark + "a"), filledValue}
	someKeys   = []string{"k1", "k2", "k3"}
)

// A field is one string attribute, with the way in which the cloud treats it.
type field struct {
	Name                string
	Mode                string // required, optional, computed or default
	ForceNew, Sensitive bool
	Stores              string // as-is, respells or drops
	Fills, Reports      bool
	OnUpdate            string // applies, ignores or rejects
}

// A group is one top-level property. Blocks, lists and sets have fields; a scalar or a map is one.
type group struct {
	Name, Kind string
	Fields     []field
}

// A slot is the place of one value: key tells the elements of a list, set or map apart.
type slot struct {
	group int
	key   string
	field int
}

// A content is a whole resource as a program, a state or the cloud has it. Unset is empty.
type content struct {
	keys   [][]string
	values map[slot]string
}

type shape []group

func drawShape(t *rapid.T) shape {
	pick := func(label string, among ...string) string { return rapid.SampledFrom(among).Draw(t, label) }
	s := make(shape, rapid.IntRange(1, 3).Draw(t, "groups"))
	for i := range s {
		g := group{Name: "group" + string(rune('a'+i)), Kind: pick("kind", "scalar", "block", "set", "list", "map", "scalar")}
		count := 1
		if g.nested() {
			count = rapid.IntRange(1, 2).Draw(t, "fields")
		}
		for j := range count {
			f := field{
				Name: "field" + string(rune('a'+j)), Mode: pick("mode", "optional", "required", "computed", "default"),
				ForceNew: pick("forceNew", "yes", "yes", "no") == "yes", Sensitive: pick("sensitive", "no", "no", "yes") == "yes",
				Stores: pick("stores", "as-is", "respells", "as-is", "drops"), Fills: rapid.Bool().Draw(t, "fills"),
				Reports: pick("reports", "yes", "yes", "no") == "yes", OnUpdate: pick("onUpdate", "applies", "ignores", "rejects"),
			}
			if g.Kind == "map" && f.Mode != "computed" {
				f.Mode = "optional"
			}
			g.Fields = append(g.Fields, f)
		}
		s[i] = g
	}
	return s
}

func (g group) nested() bool { return g.Kind == "block" || g.Kind == "list" || g.Kind == "set" }

func (s shape) field(at slot) field { return s[at.group].Fields[at.field] }

func (f field) schema() *schema.Schema {
	s := &schema.Schema{
		Type: schema.TypeString, Required: f.Mode == "required", Optional: f.Mode != "required",
		Computed: f.Mode == "computed", ForceNew: f.ForceNew, Sensitive: f.Sensitive,
	}
	if f.Mode == "default" {
		s.Default = defaultValue
	}
	return s
}

func (s shape) schema() map[string]*schema.Schema {
	all := map[string]*schema.Schema{"note": {Type: schema.TypeString, Optional: true}}
	for _, g := range s {
		one := g.Fields[0].schema()
		if g.Kind == "map" {
			one.Type, one.Elem = schema.TypeMap, &schema.Schema{Type: schema.TypeString}
		}
		if g.nested() {
			fields := map[string]*schema.Schema{"key": {Type: schema.TypeString, Required: true}}
			for _, f := range g.Fields {
				fields[f.Name] = f.schema()
			}
			one = &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: fields}}
			switch g.Kind {
			case "block":
				one.MaxItems = 1
			case "set":
				one.Type = schema.TypeSet
			}
		}
		all[g.Name] = one
	}
	return all
}

// property is the group's name in Pulumi, which makes lists and sets plural.
func (g group) property() string {
	if g.Kind == "list" || g.Kind == "set" {
		return g.Name + "s"
	}
	return g.Name
}

// pattern is a field's path as a rule spells it.
func (g group) pattern(f field) string {
	switch g.Kind {
	case "scalar":
		return g.property()
	case "map":
		return g.property() + "[*]"
	case "block":
		return g.property() + "." + f.Name
	default:
		return g.property() + "[*]." + f.Name
	}
}

func (s shape) empty() content {
	return content{keys: make([][]string, len(s)), values: map[slot]string{}}
}

func (c content) clone() content { return content{slices.Clone(c.keys), maps.Clone(c.values)} }

func (c content) has(at slot) bool { return slices.Contains(c.keys[at.group], at.key) }

func (s shape) slots(c content) []slot {
	var all []slot
	for i, g := range s {
		for _, key := range c.keys[i] {
			for j := range g.Fields {
				all = append(all, slot{i, key, j})
			}
		}
	}
	return all
}

func (s shape) drawKeys(t *rapid.T, i int) []string {
	switch s[i].Kind {
	case "set":
		return rapid.Permutation(someKeys).Draw(t, "order")[:rapid.IntRange(0, 3).Draw(t, "length")]
	case "list":
		return someKeys[:rapid.IntRange(0, 2).Draw(t, "length")]
	case "map":
		return someKeys[:2]
	default:
		return someKeys[:1]
	}
}

func (s shape) drawValue(t *rapid.T, at slot) string {
	if s.field(at).Mode != "required" && rapid.Bool().Draw(t, "unset") {
		return ""
	}
	return rapid.SampledFrom(someValues).Draw(t, "value")
}

// encode writes a group as both Terraform and Pulumi spell it, but for a block's list of one.
func (s shape) encode(c content, i int, omitEmpty bool) any {
	g := s[i]
	put := func(into map[string]any, name string, at slot) {
		if v := c.values[at]; v != "" || !omitEmpty && g.nested() {
			into[name] = v
		}
	}
	if g.Kind == "scalar" {
		return c.values[slot{i, someKeys[0], 0}]
	}
	entries, elements := map[string]any{}, []any{}
	for _, key := range c.keys[i] {
		element := map[string]any{"key": key}
		for j, f := range g.Fields {
			put(element, f.Name, slot{i, key, j})
		}
		put(entries, key, slot{i, key, 0})
		elements = append(elements, element)
	}
	if g.Kind == "map" {
		return entries
	}
	return elements
}

func (s shape) inputs(c content, note int) resource.PropertyMap {
	all := map[string]any{"note": fmt.Sprint(note)}
	for i, g := range s {
		v := s.encode(c, i, true)
		if elements, ok := v.([]any); ok && g.Kind == "block" {
			v = elements[0]
		}
		if entries, ok := v.(map[string]any); v != "" && (!ok || len(entries) > 0) {
			all[g.property()] = v
		}
	}
	return resource.NewPropertyMapFromMap(all)
}

// decode is the reverse of encode.
func (s shape) decode(get func(g group) any) content {
	c := s.empty()
	for i, g := range s {
		v := get(g)
		if set, ok := v.(*schema.Set); ok {
			v = set.List()
		}
		object, _ := v.(map[string]any)
		elements, _ := v.([]any)
		switch {
		case g.Kind == "scalar":
			c.keys[i] = someKeys[:1]
			c.values[slot{i, someKeys[0], 0}], _ = v.(string)
		case g.Kind == "map":
			c.keys[i] = someKeys[:2]
			for _, key := range c.keys[i] {
				c.values[slot{i, key, 0}], _ = object[key].(string)
			}
		case object != nil:
			elements = []any{object}
		}
		for _, e := range elements {
			element, _ := e.(map[string]any)
			if key, _ := element["key"].(string); key != "" {
				c.keys[i] = append(c.keys[i], key)
				for j, f := range g.Fields {
					c.values[slot{i, key, j}], _ = element[f.Name].(string)
				}
			}
		}
	}
	return c
}
