package provider_test

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"pgregory.net/rapid"
)

const maxGroups = 3

// A shape is a type of resource.
type shape struct {
	Groups []group
	// Reach is none for a type without a region. A regional object answers only in its own, a global one
	// in all, and for one with a chosen ID another object answers elsewhere.
	Reach string
	// Configured is set if the provider has a region of its own, which it then stores.
	Configured bool
	// Frozen is set for a type that has no Update, and Expires for one that comes due for renewal.
	Frozen, Expires bool
}

// A group is one property. Blocks, lists and sets have fields; a scalar or a map is one.
type group struct {
	Name, Kind string
	Fields     []field
	// Wrapped puts the group inside a block of its own.
	Wrapped bool
	// These are of a block, list or set itself.
	Mode     string
	ForceNew bool
}

func drawShape(t *rapid.T) shape {
	s := shape{
		Reach:      pick(t, "reach", "none", "none", "regional", "none", "global", "chosen"),
		Configured: rapid.Bool().Draw(t, "configured"), Frozen: oneIn(t, 16, "frozen"), Expires: oneIn(t, 8, "expires"),
	}
	for _, letter := range "abc"[:pick(t, "groups", 1, 1, 2, 2, maxGroups)] {
		g := group{
			Name: "group" + string(letter), Kind: pick(t, "kind", "scalar", "block", "set", "list", "map", "scalar"),
			Wrapped: oneIn(t, 5, "wrapped"),
		}
		count := 1
		if g.nested() {
			count = rapid.IntRange(1, 2).Draw(t, "fields")
			g.Mode = pick(t, "mode", "optional", "computed", "optional", "required")
			g.ForceNew = oneIn(t, 3, "forceNew") || s.Frozen
		}
		for _, letter := range "ab"[:count] {
			f := drawField(t, "field"+string(letter), g)
			if s.Frozen {
				f.Replaces, f.Declared = "ForceNew", ""
			}
			g.Fields = append(g.Fields, f)
		}
		s.Groups = append(s.Groups, g)
	}
	return s
}

func (g group) nested() bool { return g.Kind == "block" || g.Kind == "list" || g.Kind == "set" }

func (g group) wrapper() string { return "around" + g.Name }

func (s shape) schema() map[string]*schema.Schema {
	all := map[string]*schema.Schema{
		"note":   {Type: schema.TypeString, Optional: true, ForceNew: s.Frozen},
		"serial": {Type: schema.TypeString, Computed: true},
		"copy":   {Type: schema.TypeString, Computed: true},
	}
	if s.Reach != "none" {
		all["region"] = &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true}
	}
	for _, g := range s.Groups {
		if one := g.schema(s.Frozen); g.Wrapped {
			all[g.wrapper()] = &schema.Schema{
				Type: schema.TypeList, MaxItems: 1, Required: true, ForceNew: s.Frozen, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					g.Name: one, "key": {Type: schema.TypeString, Required: true, ForceNew: s.Frozen},
				}},
			}
		} else {
			all[g.Name] = one
		}
	}
	return all
}

func (g group) schema(frozen bool) *schema.Schema {
	one := g.Fields[0].schema()
	if g.Kind == "map" {
		one.Type, one.Elem = schema.TypeMap, &schema.Schema{Type: schema.TypeString}
	}
	if !g.nested() {
		return one
	}
	fields := map[string]*schema.Schema{"key": {Type: schema.TypeString, Required: true, ForceNew: frozen}}
	for _, f := range g.Fields {
		fields[f.Name] = f.schema()
	}
	one = &schema.Schema{
		Type: schema.TypeList, Elem: &schema.Resource{Schema: fields},
		Required: g.Mode == "required", Optional: g.Mode != "required", Computed: g.Mode == "computed", ForceNew: g.ForceNew,
	}
	switch g.Kind {
	case "block":
		one.MaxItems = 1
	case "set":
		one.Type = schema.TypeSet
	}
	return one
}

// declarations is what the provider's author would write of the type.
func (s shape) declarations() string {
	var lines []string
	list := func(kind string, selectors ...string) {
		if len(selectors) > 0 {
			lines = append(lines, kind+": ['"+rigToken+strings.Join(selectors, "', '"+rigToken)+"']")
		}
	}
	if s.Reach != "none" {
		list("locators", "#region")
	}
	if kind := map[string]string{"global": "global", "chosen": "chosenIds"}[s.Reach]; kind != "" {
		list(kind, "")
	}
	for _, kind := range []string{"identity", "destructive"} {
		var selectors []string
		for _, g := range s.Groups {
			if g.Fields[0].Declared == kind {
				selectors = append(selectors, "#"+g.property())
			}
		}
		list(kind, selectors...)
		if kind == "identity" && selectors == nil {
			lines = append(lines, "identity: []")
		}
	}
	return strings.Join(lines, "\n")
}

// property is the group's name in Pulumi.
func (g group) property() string {
	switch g.Kind {
	case "list", "set":
		return g.Name + "s"
	case "scalar":
		return g.Fields[0].plural(g.Name)
	}
	return g.Name
}

// pattern is a field's path as a rule spells it.
func (g group) pattern(f field) string {
	path := g.property() + map[string]string{
		"map": "[*]", "block": "." + f.plural(f.Name), "list": "[*]." + f.plural(f.Name), "set": "[*]." + f.plural(f.Name),
	}[g.Kind]
	if g.Wrapped {
		return g.wrapper() + "." + path
	}
	return path
}

var someKeys = []string{"k1", "k2", "k3"}

func (g group) drawKeys(t *rapid.T) []string {
	least := 0
	if g.Mode == "required" {
		least = 1
	}
	switch g.Kind {
	case "set":
		return rapid.Permutation(someKeys).Draw(t, "order")[:rapid.IntRange(least, 3).Draw(t, "length")]
	case "list":
		return someKeys[:rapid.IntRange(least, 2).Draw(t, "length")]
	case "block":
		return someKeys[:pick(t, "length", 1, 1, 1, least)]
	case "map":
		return someKeys[:2]
	}
	return someKeys[:1]
}

func sameKeys(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
