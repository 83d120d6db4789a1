package decide

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/explain"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// NamesOtherParent reports whether one of the inputs in which two resources of one ID differ is declared to say which
// object it is. Only the last part of a value counts, which a name has in common with its ARN or its link.
func (p *Policy) NamesOtherParent(r Resource, other resource.PropertyMap, differing []resource.PropertyPath) bool {
	last := func(v resource.PropertyValue) string {
		if v = values.Plain(v); !v.IsString() {
			return ""
		}
		name := strings.TrimRight(v.StringValue(), ":/*")
		return strings.ToLower(name[strings.LastIndexAny(name, ":/")+1:])
	}
	return slices.ContainsFunc(differing, func(path resource.PropertyPath) bool {
		ours, theirs := last(values.Get(r.State.Inputs, path)), last(values.Get(other, path))
		return ours != "" && theirs != "" && ours != theirs && p.declared.IsIdentity(r.URN, "", values.Difference{Path: path})
	})
}

// Drops returns the warning for an update that deletes objects of a bundle, and the refusal if that is not allowed.
func (p *Policy) Drops(r Resource, path resource.PropertyPath, members []*stack.Resource, sure bool) (decision.Message, []decision.Message) {
	about, drops := explain.Cause{URN: r.URN, Path: path}, explain.Drops(members, sure)
	for _, inputs := range []resource.PropertyMap{r.State.Inputs, r.News} { // A chart may put a value into a name.
		drops = masked(drops, resource.NewProperty(inputs), false)
	}
	switch a := p.Assess(r, loss.Update, path); {
	case a.Refused && a.Protected():
		return about.Dropping(drops), []decision.Message{about.DropProtected(drops, a.Rule)}
	case a.Refused:
		return about.Dropping(drops), []decision.Message{about.Unapproved()}
	}
	return about.Dropping(drops), nil
}

// masked takes the secrets of a value out of a text. Very short ones would only garble it.
func masked(text string, v resource.PropertyValue, secret bool) string {
	secret, v = secret || v.IsSecret(), values.Plain(v)
	if secret && v.IsString() && len(v.StringValue()) > 3 {
		return strings.ReplaceAll(text, v.StringValue(), "[secret]")
	}
	for _, step := range values.Steps(v) {
		text = masked(text, values.Child(v, step), secret)
	}
	return text
}

// RefuseView returns the refusal of an update in which a provider itself deletes or replaces one of its views, or nil.
func (p *Policy) RefuseView(view stack.Resource, replaced bool) []decision.Message {
	view.Judged = replaced
	switch a := p.Judge.Assess(loss.Question{Resource: &view}); {
	case a.Refused && a.Protected():
		return []decision.Message{explain.Whole(view.URN).ViewProtected(view.ViewOf, a.Rule)}
	case a.Refused:
		return []decision.Message{explain.Whole(view.URN).Unapproved()}
	}
	return nil
}
