package provider_test

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A slot is the place of one value: key tells the elements of a list, set or map apart.
type slot struct {
	group int
	key   string
	field int
}

// A content is a whole resource as a program, a state or the cloud has it.
type content struct {
	keys   [][]string
	values map[slot]string
	// secret says of each group whether the program marks its values.
	secret [maxGroups]bool
	region string
	note   int
}

func (s shape) empty() content {
	return content{keys: make([][]string, len(s.Groups)), values: map[slot]string{}}
}

func (c content) clone() content {
	c.keys, c.values = slices.Clone(c.keys), maps.Clone(c.values)
	return c
}

func (c content) has(at slot) bool { return slices.Contains(c.keys[at.group], at.key) }

func (s shape) field(at slot) field { return s.Groups[at.group].Fields[at.field] }

func (s shape) slots(c content) []slot {
	var all []slot
	for i, g := range s.Groups {
		for _, key := range c.keys[i] {
			for j := range g.Fields {
				all = append(all, slot{i, key, j})
			}
		}
	}
	return all
}

// A dialect is how Terraform, or how a Pulumi program, writes a resource.
type dialect bool

const (
	inTerraform dialect = false
	inPulumi    dialect = true
)

func (d dialect) name(f field) string {
	if d == inPulumi {
		return f.plural(f.Name)
	}
	return f.Name
}

// encode returns a group as a top-level property. It is nil if a program leaves it out.
func (s shape) encode(c content, i int, d dialect) (name string, v any) {
	g := s.Groups[i]
	name, v = g.Name, s.encodeBare(c, i, d)
	if d == inPulumi {
		name = g.property()
	}
	if !g.Wrapped {
		return name, v
	}
	wrapper := map[string]any{"key": someKeys[0]}
	if v != nil {
		wrapper[name] = v
	}
	if d == inPulumi {
		return g.wrapper(), wrapper
	}
	return g.wrapper(), []any{wrapper}
}

func (s shape) encodeBare(c content, i int, d dialect) any {
	g := s.Groups[i]
	put := func(into map[string]any, name string, at slot) {
		if v := c.values[at]; v != "" || d == inTerraform && g.Kind != "map" {
			into[name] = s.field(at).typed(v)
			if c.secret[i] {
				into[name] = &resource.Secret{Element: resource.NewPropertyValue(into[name])}
			}
		}
	}
	entries, elements := map[string]any{}, []any{}
	for _, key := range c.keys[i] {
		element := map[string]any{"key": key}
		for j, f := range g.Fields {
			put(element, d.name(f), slot{i, key, j})
		}
		put(entries, key, slot{i, key, 0})
		elements = append(elements, element)
	}
	switch {
	case g.Kind == "scalar":
		return entries[someKeys[0]]
	case d == inPulumi && (len(elements) == 0 || g.Kind == "map" && len(entries) == 0):
		return nil
	case g.Kind == "map":
		return entries
	case g.Kind == "block" && d == inPulumi:
		return elements[0]
	}
	return elements
}

func (s shape) inputs(c content) resource.PropertyMap {
	all := map[string]any{"note": strconv.Itoa(c.note)}
	if c.region != "" {
		all["region"] = c.region
	}
	for i := range s.Groups {
		if name, v := s.encode(c, i, inPulumi); v != nil {
			all[name] = v
		}
	}
	return resource.NewPropertyMapFromMap(all)
}

// inState reads stored inputs or outputs.
func (s shape) inState(m resource.PropertyMap) content {
	return s.decode(inPulumi, func(g group) any { return revealed(values.Get(m, g.path())) })
}

func revealed(v resource.PropertyValue) any {
	return values.Plain(v).MapRepl(nil, func(part resource.PropertyValue) (any, bool) {
		if !part.IsSecret() {
			return nil, false
		}
		return revealed(part), true
	})
}

// inPlainText reads what can be read of them without the key to the secrets.
func (s shape) inPlainText(m resource.PropertyMap) content {
	return s.decode(inPulumi, func(g group) any { return values.Get(m, g.path()).Mappable() })
}

func (g group) path() resource.PropertyPath {
	if g.Wrapped {
		return resource.PropertyPath{g.wrapper(), g.property()}
	}
	return resource.PropertyPath{g.property()}
}

// inData reads what the Terraform SDK hands to a provider.
func (s shape) inData(get func(key string) any) content {
	return s.decode(inTerraform, func(g group) any {
		if g.Wrapped {
			return get(g.wrapper() + ".0." + g.Name)
		}
		return get(g.Name)
	})
}

func (s shape) decode(d dialect, get func(g group) any) content {
	c := s.empty()
	for i, g := range s.Groups {
		v := get(g)
		if set, ok := v.(*schema.Set); ok {
			v = set.List()
		}
		object, _ := v.(map[string]any)
		elements, _ := v.([]any)
		switch {
		case g.Kind == "scalar":
			c.keys[i], elements = someKeys[:1], nil
			c.values[slot{i, someKeys[0], 0}] = g.Fields[0].spelled(v)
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
					c.values[slot{i, key, j}] = f.spelled(element[d.name(f)])
				}
			}
		}
	}
	return c
}
