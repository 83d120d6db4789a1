package plan

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

const maxShown = 36

// withValues gives each cause its old and its new value, as far as they may be shown, and warns of a name that would be
// taken twice.
func (c *change) withValues(s *step, secrets []string) {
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
			c.Causes[i].old, c.Causes[i].new = "(secret)", "(secret)"
		} else if !values.Equal(old, now) {
			c.Causes[i].old, c.Causes[i].new = cut(show(old), show(now))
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
	return values.JSON(values.Unmarked(v))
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
