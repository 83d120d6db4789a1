package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// The kinds of cause. Only the first two name a property.
const (
	kindProperty         = "property"
	kindReplaceOnChanges = "replaceOnChanges"
	kindDependency       = "dependency"
	kindRequested        = "requested"
	kindTainted          = "tainted"
	kindProvider         = "provider"
	kindReplaceWith      = "replaceWith"
	kindDeletedWith      = "deletedWith"
	kindTakenAlong       = "takenAlong"
	kindUnseen           = "unknownProvider"
	kindMayWipe          = "unknownValue"
	kindUnreached        = "unknownInputs"
	kindTrigger          = "replacementTrigger"
	kindOtherID          = "otherId"
	kindUnnamed          = "unnamed"
	kindRemoved          = "removed"
	kindDestroyed        = "destroy"
	kindNotFound         = "notFound"
	kindUnprotected      = "unprotected"
	kindUnguarded        = "unguarded"
	kindLeftover         = "leftover"
)

type cause struct {
	Kind     string       `json:"kind"`
	Property string       `json:"property,omitempty"`
	Parent   resource.URN `json:"parent,omitempty"` // the resource whose end brings this one about
	Why      string       `json:"why,omitempty"`    // in the guard's words
	Old      string       `json:"old,omitempty"`
	New      string       `json:"new,omitempty"`

	oldToShow, newToShow string

	// path is nil unless the engine or the guard named the property, so that --allow never rests on a guess.
	path resource.PropertyPath
}

func propertyCause(text string) cause {
	path := values.ProviderPath(text)
	if path[0] == values.MetaKey {
		return cause{Kind: kindUnnamed}
	}
	return cause{Kind: kindProperty, Property: values.PathString(path), path: path}
}

func (x *index) replacementCauses(s *step) []cause {
	keys, substep := s.Keys, x.substeps[s.URN]
	if len(keys) == 0 && substep != nil {
		keys = substep.Keys // A dependent that is deleted first has its keys only there.
	}
	if len(keys) == 1 && len(s.DetailedDiff) == 0 {
		if c, found := x.causeOfMadeUpKey(s, keys[0]); found {
			return []cause{c}
		}
	}
	causes := deepestCausesOnce(s.DetailedDiff, keys, x.loggedCauses(s.URN, rules.Replace))
	if len(causes) == 0 {
		return x.causesIfEngineNamesNone(s)
	}
	for i := range causes {
		c := &causes[i]
		if c.path == nil {
			continue
		}
		c.Parent = x.parent(s, c.path)
		if slices.ContainsFunc(s.New.ReplaceOnChanges, func(text string) bool {
			pattern, err := resource.ParsePropertyPath(text)
			return err == nil && pattern.Contains(c.path)
		}) {
			c.Kind = kindReplaceOnChanges
		}
	}
	return causes
}

func (x *index) causeOfMadeUpKey(s *step, key string) (cause, bool) {
	switch {
	case key == "id" && s.Old.Taint:
		return cause{Kind: kindTainted}, true
	case key == "id":
		return cause{Kind: kindRequested}, true
	case key == "replaceWith":
		return cause{Kind: kindReplaceWith, Parent: x.firstReplaced(s, s.New.ReplaceWith)}, true
	case key == "deletedWith":
		return cause{Kind: kindDeletedWith, Parent: x.firstReplaced(s, []resource.URN{s.New.DeletedWith})}, true
	case key == "provider":
		return cause{Kind: kindProvider, Parent: x.replacedProvider(s)}, true
	}
	return cause{}, false
}

// Providers' keys are a few levels deep at most; the cap keeps a very long path cheap.
const maxDepth = 16

func deepestCausesOnce(diff map[string]propertyDiff, keys []string, logged []cause) []cause {
	found, above := map[string]cause{}, map[string]bool{}
	add := func(c cause) {
		found[c.Property] = c
		for i := 1; i < min(len(c.path), maxDepth); i++ {
			above[values.PathString(c.path[:i])] = true
		}
	}
	for text, d := range diff {
		if d.replaces() {
			add(propertyCause(text))
		}
	}
	// A key only sums up the detailed paths below it.
	for _, key := range keys {
		if c := propertyCause(key); !above[c.Property] {
			found[c.Property] = c
		}
	}
	for _, c := range logged {
		if !above[c.Property] {
			found[c.Property] = c
		}
		// The guard may name the key of a map that the provider blames whole.
		for i := 1; i < min(len(c.path), maxDepth); i++ {
			if parent := values.PathString(c.path[:i]); found[parent].Why == "" {
				delete(found, parent)
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b cause) int { return strings.Compare(a.Property, b.Property) })
}

func (x *index) loggedCauses(urn resource.URN, outcome rules.Outcome) []cause {
	var causes []cause
	for _, d := range x.guardMessagesByURN[urn] {
		if d.Outcome == outcome {
			c := propertyCause(d.Property)
			c.Why = d.Why
			causes = append(causes, c)
		}
	}
	return causes
}

func (x *index) causesIfEngineNamesNone(s *step) []cause {
	if provider := x.replacedProvider(s); provider != "" {
		return []cause{{Kind: kindProvider, Parent: provider}}
	}
	if parent := x.firstReplaced(s, s.New.ReplaceWith); parent != "" {
		return []cause{{Kind: kindReplaceWith, Parent: parent}}
	}
	if parent := x.firstReplaced(s, []resource.URN{s.Old.DeletedWith}); parent != "" {
		return []cause{{Kind: kindDeletedWith, Parent: parent}}
	}
	var causes []cause
	for _, key := range slices.Sorted(maps.Keys(s.Old.PropertyDependencies)) {
		parent := x.firstReplaced(s, s.Old.PropertyDependencies[key])
		if x.deleteFirst[s] && x.deleteFirst[x.replaced[parent]] {
			causes = append(causes, cause{Kind: kindDependency, Property: key, Parent: parent})
		}
	}
	substep := x.substeps[s.URN]
	switch {
	case len(causes) > 0:
		return causes
	case s.Old.External, s.New.External, substep != nil && substep.Op != opCreateReplacement:
		return []cause{{Kind: kindOtherID}}
	case s.New.ReplacementTrigger != nil:
		return []cause{{Kind: kindTrigger}}
	}
	return []cause{{Kind: kindUnnamed}}
}

func (x *index) deletionCause(s *step) cause {
	for _, parent := range []resource.URN{s.Old.DeletedWith, s.Old.ViewOf, s.Old.Parent} {
		if x.deleted[parent] && parent.Type() != resource.RootStackType {
			return cause{Kind: kindRemoved, Parent: parent}
		}
	}
	return cause{Kind: kindRemoved}
}

func (x *index) parent(s *step, path resource.PropertyPath) resource.URN {
	key, _ := path[0].(string)
	if parent := x.firstReplaced(s, s.New.PropertyDependencies[key]); parent != "" {
		return parent
	}
	if x.deleteFirst[s] {
		if parent := x.firstReplaced(s, s.Old.PropertyDependencies[key]); parent != "" {
			return parent
		}
	}
	// The stream has no dependencies, but an input that holds a replaced resource's ID shows one.
	var mentioned []resource.URN
	for _, v := range values.Leaves(values.Get(s.Old.Inputs.Map(), path[:1])) {
		if v.IsString() {
			mentioned = append(mentioned, x.replacedIDs[v.StringValue()])
		}
	}
	return x.firstReplaced(s, mentioned)
}

func (x *index) firstReplaced(s *step, urns []resource.URN) resource.URN {
	for _, urn := range urns {
		if other := x.replaced[urn]; other != nil && other != s {
			return other.URN
		}
	}
	return ""
}

func (x *index) replacedProvider(s *step) resource.URN {
	provider, _ := providers.ParseReference(s.Old.Provider) // Without one, its URN is empty.
	return x.firstReplaced(s, []resource.URN{provider.URN()})
}

const maxShown = 36

func (c *change) addValuesAndNameClash(s *step, secrets []string) {
	was, outputs, news, planned := s.Old.Inputs.Map(), s.Old.Outputs.Map(), s.New.Inputs.Map(), s.New.Outputs.Map()
	for i, cause := range c.Causes {
		if cause.path == nil {
			continue
		}
		old, now := values.Get(was, cause.path), values.Get(news, cause.path)
		stored, top := values.Get(outputs, cause.path), cause.path[:1].String()
		// The elements of a set have other places among the outputs, so a secret in any of them counts.
		whole := values.Unindexed(cause.path)
		secret := slices.Contains(s.Old.AdditionalSecretOutputs, top) || slices.Contains(s.New.AdditionalSecretOutputs, top) ||
			slices.Contains(secrets, top) || slices.ContainsFunc([]resource.PropertyMap{was, outputs, news, planned},
			func(m resource.PropertyMap) bool { return holdsSecret(m, whole) })
		inputSaysNothing := old.IsNull() || values.Equal(old, now)
		if inputSaysNothing && !values.Indexed(cause.path) {
			old = stored
		}
		if secret {
			c.Causes[i].oldToShow, c.Causes[i].newToShow = "(secret)", "(secret)"
		} else if !values.Equal(old, now) {
			c.Causes[i].oldToShow, c.Causes[i].newToShow = cut(show(old), show(now))
		}
	}
	if c.Action != opReplace || c.DeleteFirst || !c.Destroys || c.Causes[0].Kind == kindNotFound {
		return
	}
	last := resource.NewProperty(s.Old.ID[strings.LastIndexAny(s.Old.ID, "/:.")+1:])
	paths := []resource.PropertyPath{{"metadata", "name"}}
	for _, key := range news.StableKeys() {
		paths = append(paths, resource.PropertyPath{string(key)})
	}
	c.SameName = slices.ContainsFunc(paths, func(path resource.PropertyPath) bool {
		name := values.Get(news, path)
		isID := values.Equal(name, last) || values.Equal(name, resource.NewProperty(s.Old.ID))
		return !values.Empty(name) && isID
	}) && !slices.ContainsFunc(c.Causes, func(cause cause) bool {
		// Under another parent or in another place, the name is free.
		old := values.Plain(values.Get(was, cause.path))
		inID := cause.path != nil && old.IsString() && strings.Contains(s.Old.ID, old.StringValue())
		return cause.Parent != "" || inID
	})
}

func show(v resource.PropertyValue) string {
	switch {
	case v.IsNull():
		return "(unset)"
	case v.ContainsUnknowns():
		return "(not known yet)"
	case v.IsString() && v.StringValue() != "":
		return v.StringValue()
	}
	return values.UnescapedJSON(values.Unmarked(v))
}

func cut(old, now string) (string, string) {
	a, b, same := []rune(old), []rune(now), 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	shorten := func(text []rune) string {
		if from := same - maxShown/3; max(len(a), len(b)) > maxShown && from > 0 {
			text = append([]rune{'…'}, text[from:]...)
		}
		if len(text) > maxShown {
			text = append(text[:maxShown-1:maxShown-1], '…')
		}
		return string(text)
	}
	return shorten(a), shorten(b)
}

func holdsSecret(m resource.PropertyMap, path resource.PropertyPath) bool {
	v := resource.NewProperty(m)
	for _, step := range path {
		v = values.Child(v, step)
		if v.IsSecret() {
			return true
		}
	}
	return v.ContainsSecrets()
}
