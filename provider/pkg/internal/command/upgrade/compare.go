package upgrade

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const (
	kindNowReplaces    = "nowReplaces"
	kindNewReplaces    = "newReplaces"
	kindDefaultChanged = "defaultChanged"
	kindEnumRemoved    = "enumRemoved"
	kindRetyped        = "retyped"
	kindInputRemoved   = "inputRemoved"
	kindTypeRemoved    = "typeRemoved"
)

// A node compares the inputs of one resource, or of one nested type, between the versions.
// Types are shared and can be recursive, so nodes form a graph: its paths are too many to list.
type node struct {
	changes []*change
	edges   []propertyEdge
}

type propertyEdge struct {
	name  string
	depth int  // lists and maps in between
	added bool // the old version has no such object here
	to    *node
}

type change struct {
	kind, name string
	replaces   bool
	from, to   string   // a default or a type, in the schemas' own words
	removed    []string // enum values
	oldDefault any
	values     []any // the removed enum values
}

type comparison struct {
	old, new             *Schema
	nodes                map[[2]string]*node
	oldMarksReplacements bool
}

func (c *comparison) compareResources(oldToken, newToken string) *node {
	root := new(node)
	c.fill(root, c.old.resources[oldToken].Inputs, c.new.resources[newToken].Inputs, false)
	return root
}

func (c *comparison) compareObjectTypes(oldToken, newToken string) *node {
	key := [2]string{oldToken, newToken}
	if c.nodes[key] == nil {
		c.nodes[key] = new(node)
		c.fill(c.nodes[key], c.old.types[oldToken].Properties, c.new.types[newToken].Properties, oldToken == "")
	}
	return c.nodes[key]
}

func (c *comparison) fill(n *node, olds, news map[string]*propertySpec, added bool) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(olds)), maps.Keys(news))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was, is := olds[name], news[name]
		before, after := c.old.leavesOf(was, nil), c.new.leavesOf(is, nil)
		add := func(ch change) {
			ch.name, ch.replaces = name, is.replaces()
			n.changes = append(n.changes, &ch)
		}
		switch {
		case is == nil && was.replaces():
			add(change{kind: kindInputRemoved})
		case is.replaces() && was == nil:
			add(change{kind: kindNewReplaces})
		case is.replaces() && !was.replaces() && c.oldMarksReplacements:
			add(change{kind: kindNowReplaces})
		}
		if is == nil {
			continue
		}
		// A default inside a new object applies only once a program sets that object.
		if ch, differs := compareDefaults(was, is); differs && !added {
			add(ch)
		}
		if ch := c.compareEnums(before, after, is.Secret); len(ch.values) > 0 {
			add(ch)
		}
		if is.replaces() && slices.ContainsFunc(before, func(l innermostType) bool { return !slices.ContainsFunc(after, l.isCompatibleWith) }) {
			add(change{kind: kindRetyped, from: describe(before), to: describe(after)})
		}
		n.edges = append(n.edges, c.pairObjects(name, before, after)...)
	}
}

func (c *comparison) pairObjects(name string, before, after []innermostType) []propertyEdge {
	objects := func(s *Schema, leaves []innermostType) []innermostType {
		return slices.DeleteFunc(slices.Clone(leaves), func(l innermostType) bool { return len(s.types[l.token].Properties) == 0 })
	}
	before, after = objects(c.old, before), objects(c.new, after)
	var edges []propertyEdge
	for _, is := range after {
		i := slices.IndexFunc(before, func(l innermostType) bool { return l.token == is.token })
		if i < 0 && len(before) == 1 && len(after) == 1 {
			i = 0 // A nested type's token is not in the state, so renaming it changes nothing.
		}
		if i < 0 {
			edges = append(edges, propertyEdge{name, len(is.within), true, c.compareObjectTypes("", is.token)})
		} else {
			edges = append(edges, propertyEdge{name, len(is.within), false, c.compareObjectTypes(before[i].token, is.token)})
		}
	}
	return edges
}

func compareDefaults(was, is *propertySpec) (change, bool) {
	if was == nil {
		was = new(propertySpec)
	}
	ch := change{kind: kindDefaultChanged, from: was.describeDefault(), to: is.describeDefault(), oldDefault: was.defaultValue()}
	differs := ch.from != ch.to
	if was.Secret || is.Secret {
		ch.from, ch.to = "", ""
	}
	return ch, differs
}

// defaultValue counts a constant as one, since the SDKs fill it in.
func (p *propertySpec) defaultValue() any {
	if p.Const != nil {
		return p.Const
	}
	return p.Default
}

func (p *propertySpec) describeDefault() string {
	sources := slice.Map(p.DefaultInfo.Environment, func(variable string) string { return "$" + variable })
	if value := p.defaultValue(); value != nil {
		sources = append(sources, values.UnescapedJSON(value))
	}
	return cmp.Or(strings.Join(sources, " or "), "none")
}

// compareEnums finds nothing where the property is no longer an enum, since it then takes any value.
func (c *comparison) compareEnums(before, after []innermostType, secret bool) change {
	ch, listed := change{kind: kindEnumRemoved}, map[string]bool{}
	for _, l := range after {
		for _, member := range c.new.types[l.token].Enum {
			listed[values.UnescapedJSON(member.Value)] = true
		}
	}
	if len(listed) == 0 {
		return ch
	}
	for _, l := range before {
		for _, member := range c.old.types[l.token].Enum {
			if text := values.UnescapedJSON(member.Value); !listed[text] {
				listed[text], ch.values = true, append(ch.values, member.Value)
				if !secret {
					ch.removed = append(ch.removed, text)
				}
			}
		}
	}
	return ch
}

func describe(leaves []innermostType) string {
	names := slice.Map(leaves, innermostType.String)
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " or ")
}

type visit struct {
	node   *node
	from   *visit
	by     propertyEdge
	shared bool // there is another way
}

func breadthFirst(root *node) []*visit {
	visits := []*visit{{node: root}}
	seen := map[*node]*visit{root: visits[0]}
	for i := 0; i < len(visits); i++ {
		for _, e := range visits[i].node.edges {
			if earlier := seen[e.to]; earlier != nil {
				earlier.shared = true
				continue
			}
			seen[e.to] = &visit{node: e.to, from: visits[i], by: e}
			visits = append(visits, seen[e.to])
		}
	}
	for _, v := range visits[1:] {
		v.shared = v.shared || v.from.shared
	}
	return visits
}

func (v *visit) path(name string) resource.PropertyPath {
	path := resource.PropertyPath{name}
	for ; v.from != nil; v = v.from {
		for range v.by.depth {
			path = append(path, "*")
		}
		path = append(path, v.by.name)
	}
	slices.Reverse(path)
	return path
}
