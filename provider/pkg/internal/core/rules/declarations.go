package rules

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// Declarations is what a provider says about its own resources. The zero value declares nothing.
type Declarations struct {
	locators    Selectors // type#property: only says where to look
	global      Selectors // type: the same object under every locator
	chosenIDs   Selectors // type, or type#property if only when that input is set: the ID may exist elsewhere too
	neverStale  Selectors // the same: its replacement is needed even if the cloud has the new values
	identity    Selectors // type#property: Update addresses the object by it
	blank       Selectors // type#property: Read empties it when the thing that it names is gone
	immutable   Selectors // type#property: an update in place is known never to work
	inPlace     Selectors // type#property: Update sends it though it replaces; nil if those are not all known
	holdsData   Selectors // type: its deletion loses something that a new one would not have
	takesAlong  Selectors // type#flag: if true, its deletion takes the data whose ID stands in the same block
	uid         Selectors // type#output: the server chose it, and no other object has it
	destructive []destructive
	contains    []*Containment
	rules       Rules
	index       *ruleList // of those rules, set by a [Catalog]

	identityInID bool     // an input whose value is part of the ID is identity too
	placeholders []string // what Read stores in a blank output, if not an empty value
	file         []byte
}

func (d Declarations) File() []byte { return d.file }

func (d Declarations) Obstacle(urn resource.URN, id string, c values.Difference) Obstacle {
	switch named, guessed := d.identityEntries(urn, c.Path); {
	case d.IsLocator(urn, c.Path):
		return Locator
	case named, d.inID(id, c), guessed && c.OldOutput.IsString() && !values.Empty(c.OldOutput) && strings.Contains(id, c.OldOutput.StringValue()):
		return Identity
	case d.immutable.Touches(urn, c.Path):
		return Immutable
	case d.inPlace != nil && !d.inPlace.Touches(urn, c.Path):
		return NotSent
	case guessed:
		return MaybeIdentity
	}
	return NoObstacle
}

func (d Declarations) HoldsData(urn resource.URN) bool {
	listed := urn.IsValid() && class.HoldsData(string(urn.Type()))
	return d.holdsData.Matches(urn) || listed
}

// TakesAlong returns the texts that stand beside a flag of that kind which is set. Any of them may be the ID of
// something that the cloud deletes with the resource.
func (d Declarations) TakesAlong(urn resource.URN, inputs func() resource.PropertyMap) []string {
	var texts []string
	var visit func(path resource.PropertyPath, block resource.PropertyValue)
	visit = func(path resource.PropertyPath, block resource.PropertyValue) {
		var beside []string
		flagged := false
		for _, step := range values.KeysAndIndexes(block) {
			switch v, at := values.Plain(values.Child(block, step)), values.Appended(path, step); {
			case v.IsString():
				beside = append(beside, v.StringValue())
			case v.IsBool():
				set := v.BoolValue() && d.takesAlong.Covers(urn, at)
				flagged = flagged || set
			case d.takesAlong.Touches(urn, at):
				visit(at, v)
			}
		}
		if flagged {
			texts = append(texts, beside...)
		}
	}
	if d.takesAlong.Matches(urn) {
		visit(nil, resource.NewProperty(inputs()))
	}
	return texts
}

func (d Declarations) JudgesPlainUpdates(urn resource.URN) bool {
	return d.MayWipe(urn) || d.blank.Matches(urn)
}

func (d Declarations) IsLocator(urn resource.URN, property resource.PropertyPath) bool {
	return d.locators.Touches(urn, property)
}

func (d Declarations) IsGlobal(urn resource.URN) bool { return d.global.Matches(urn) }

func (d Declarations) IsSameObjectAtNewLocator(urn resource.URN, inputs resource.PropertyMap, c values.Difference) bool {
	if !d.locators.Covers(urn, c.Path) || c.New.ContainsUnknowns() {
		return false
	}
	firstLocator := values.Empty(c.OldOutput) && !hasTypeOrSetInput(d.chosenIDs, urn, inputs)
	return d.IsGlobal(urn) || firstLocator
}

// NeverStale reports whether the resource's replacement has a purpose beyond its new values.
func (d Declarations) NeverStale(urn resource.URN, inputs resource.PropertyMap) bool {
	return hasTypeOrSetInput(d.neverStale, urn, inputs)
}

func hasTypeOrSetInput(list Selectors, urn resource.URN, inputs resource.PropertyMap) bool {
	return slices.ContainsFunc(list, func(s Selector) bool {
		return s.Matches(urn) && (s.Property() == nil || !values.Empty(values.Get(inputs, s.Property())))
	})
}

func (d Declarations) ListsIdentity() bool { return d.identity != nil }

func (d Declarations) IsIdentity(urn resource.URN, id string, c values.Difference) bool {
	named, guessed := d.identityEntries(urn, c.Path)
	return named || guessed || d.inID(id, c)
}

func (d Declarations) identityEntries(urn resource.URN, property resource.PropertyPath) (named, guessed bool) {
	name, _ := property[0].(string)
	for _, s := range d.identity {
		pattern, _ := s.Property()[0].(string)
		if fits, _ := path.Match(pattern, name); fits && values.Touches(s.Property()[1:], property[1:]) && s.Matches(urn) {
			exact := pattern == name || pattern == values.Wildcard
			named, guessed = named || exact, guessed || !exact
		}
	}
	return named, guessed
}

func (d Declarations) inID(id string, c values.Difference) bool {
	return d.identityInID && (IsPartOfID(id, c.OldInput) || IsPartOfID(id, c.OldOutput))
}

// IsPartOfID reports whether v is one or more whole segments of id. Azure ignores case in them.
func IsPartOfID(id string, v resource.PropertyValue) bool {
	if !v.IsString() || strings.Trim(v.StringValue(), "/") == "" {
		return false
	}
	within := func(part string) bool {
		return strings.Contains(strings.ToLower("/"+id+"/"), strings.ToLower("/"+strings.Trim(part, "/")+"/"))
	}
	return within(v.StringValue()) || within(url.PathEscape(v.StringValue()))
}

func (d Declarations) IsUnresolvedValue(urn resource.URN, at resource.PropertyPath, v resource.PropertyValue) bool {
	v = values.Plain(v)
	placeholder := v.IsString() && slices.Contains(d.placeholders, v.StringValue())
	blank := placeholder || values.Empty(v)
	return blank && d.blank.Covers(urn, at)
}

// Same reports whether one of the declared same rules holds for a property, given the stored outputs
// and the checked inputs. It is for a provider's tests of its rules.
func (d Declarations) Same(urn resource.URN, property resource.PropertyPath, olds, news resource.PropertyMap) (bool, error) {
	r, err := Matcher{Rules: newRuleList(d.rules, nil).of(urn), Olds: olds, News: news}.Same(values.DifferenceAt(nil, olds, news, property))
	return r != nil && err == nil, err
}

type declaredList struct {
	key       string
	selectors *Selectors
	types     bool // takes entries without a #property
	inputs    bool // takes entries with one
}

func (d *Declarations) lists() []declaredList {
	return []declaredList{
		{key: "locators", selectors: &d.locators, inputs: true},
		{key: "global", selectors: &d.global, types: true},
		{key: "chosenIds", selectors: &d.chosenIDs, types: true, inputs: true},
		{key: "neverStale", selectors: &d.neverStale, types: true, inputs: true},
		{key: "identity", selectors: &d.identity, inputs: true},
		{key: "blank", selectors: &d.blank, inputs: true},
		{key: "immutable", selectors: &d.immutable, inputs: true},
		{key: "inPlace", selectors: &d.inPlace, inputs: true},
		{key: "holdsData", selectors: &d.holdsData, types: true},
		{key: "takesAlong", selectors: &d.takesAlong, inputs: true},
		{key: "uid", selectors: &d.uid, inputs: true},
	}
}

// ParseDeclarations reads a provider's declarations file. The error lists every fault, one a line.
//
// To keep the provider's start quick, a condition is compiled only when first used. Call
// [Declarations.Check] from a test to find a bad one before users do.
func ParseDeclarations(name string, data []byte) (Declarations, error) {
	d := Declarations{file: data}
	keys := slice.Map(d.lists(), func(list declaredList) string { return list.key })
	r := newReader(name)
	r.declarations = true
	fields := r.document(data, append(keys, "destructive", "identityInId", "placeholders", "rules"))
	if field := fields["takesAlong"]; field != nil {
		d.contains, fields["takesAlong"] = r.splitContainments(field)
	}
	for _, list := range d.lists() {
		if field := fields[list.key]; field != nil {
			*list.selectors = r.declared(list, field)
		}
	}
	if field := fields["identityInId"]; field != nil {
		d.identityInID = r.boolean(field, "identityInId")
	}
	for _, item := range r.items(fields["placeholders"], "placeholders") {
		if r.expect(item, yamlText, "a placeholder") {
			d.placeholders = append(d.placeholders, item.text)
		}
	}
	d.destructive, d.rules = r.destructives(fields["destructive"]), r.rules(fields["rules"])
	if err := r.err(); err != nil {
		return Declarations{}, err
	}
	return d, nil
}

func (r *reader) boolean(n *yamlNode, key string) bool {
	text := strings.ToLower(n.text)
	if text != "true" && text != "false" {
		r.failf(n.line, "%s must be true or false", key)
	}
	return text == "true"
}

// declared never returns nil: an empty identity list says that no property is one.
func (r *reader) declared(list declaredList, n *yamlNode) Selectors {
	selectors := Selectors{}
	for _, item := range r.items(n, list.key) {
		sel, ok := r.selector(item, "an entry of "+list.key)
		switch {
		case !ok:
		case sel.Property() == nil && !list.types:
			r.failf(item.line, "an entry of %s needs a property; end it in #name, with no space before the #", list.key)
		case sel.Property() != nil && !list.inputs:
			r.failf(item.line, "an entry of %s names a whole type; remove the # and what follows it", list.key)
		default:
			selectors = append(selectors, sel)
		}
	}
	return selectors
}

// Check reports every declared type or property that package pkg's Pulumi schema lacks, and every
// condition that does not compile.
func (d Declarations) Check(pkg string, pulumiSchema []byte) error {
	s, err := parseSchema(pulumiSchema)
	if err != nil {
		return err
	}
	if s.Name != pkg {
		return fmt.Errorf("the schema is that of package %q, not %q", s.Name, pkg)
	}
	var found faults
	check := func(one Rule) {
		// A provider speaks only for itself, so here no selector can be about another package.
		tokens := s.tokensWhere(one.Resource.MatchesType)
		switch pattern := one.Resource.Pattern(); {
		case len(tokens) > 0:
			s.checkRule(one, pattern, tokens, &found)
		case s.owns(pattern):
			found.add(0, one.resourceSource, s.unknownType(pattern).Error())
		default:
			found.add(0, one.resourceSource, fmt.Sprintf("%q names no type of this provider; start it with %s:", pattern, pkg))
		}
	}
	for _, list := range d.lists() {
		for _, sel := range slices.DeleteFunc(slices.Clone(*list.selectors), isForProvider) {
			switch list.selectors {
			case &d.identity:
				sel = sel.WithProperty(s.identityExample(sel))
			case &d.uid:
				sel = sel.WithProperty(nil) // an output, which not every type of a pattern need have
			}
			check(Rule{Resource: sel, Property: sel.Property(), resourceSource: list.key, propertySource: list.key})
		}
	}
	for _, c := range d.contains {
		s.checkContainment(c, check, &found)
	}
	all := slices.Clone(d.rules.list)
	for _, e := range d.destructive {
		for _, sel := range e.selectors {
			all = append(all, Rule{Resource: sel, Property: sel.Property(), when: e.when, resourceSource: e.source, propertySource: e.source, whenSource: e.source})
		}
	}
	for _, one := range all {
		if one.when != nil {
			if err := one.when.Check(); err != nil {
				found.add(0, one.whenSource, err.Error())
			}
		}
		check(one)
	}
	return found.err()
}

// identityExample puts a real input in place of the glob, such as *Name, that an identity may start with.
func (s *schema) identityExample(sel Selector) resource.PropertyPath {
	glob, _ := sel.Property()[0].(string)
	for _, name := range propertyNames(s.inputs(s.tokensWhere(sel.MatchesType))) {
		if ok, _ := path.Match(glob, name); ok && glob != values.Wildcard {
			return append(resource.PropertyPath{name}, sel.Property()[1:]...)
		}
	}
	return sel.Property()
}
