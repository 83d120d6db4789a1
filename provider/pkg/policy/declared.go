package policy

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/values"
)

// Wipes reports whether the provider is declared to apply a change of the property by wiping data.
func (d Declarations) Wipes(urn resource.URN, property resource.PropertyPath) bool {
	return anyOverlaps(d.destructive, urn, property)
}

func (d *Declarations) isLocator(urn resource.URN, c values.Difference) bool {
	return anyOverlaps(d.locators, urn, c.Path)
}

func (d *Declarations) isGlobal(urn resource.URN) bool {
	return anyOverlaps(d.global, urn, nil)
}

// addressable reports whether an answer at the new locator would come from the very same object.
func (d *Declarations) addressable(r Resource, c values.Difference) bool {
	if !anyCovers(d.locators, r.URN, c.Path) || c.New.ContainsUnknowns() {
		return false
	}
	chosen := slices.ContainsFunc(d.chosenIDs, func(s Selector) bool {
		return s.Matches(r.URN) && (s.property == nil || !values.Empty(values.Get(r.State.Inputs, s.property)))
	})
	return d.isGlobal(r.URN) || values.Empty(c.Old) && !chosen
}

func (d *Declarations) isIdentity(r Resource, c values.Difference) bool {
	name, _ := c.Path[0].(string)
	for _, s := range d.identity {
		pattern, _ := s.property[0].(string)
		if named, _ := path.Match(pattern, name); named && overlaps(s.property[1:], c.Path[1:]) && s.Matches(r.URN) {
			return true
		}
	}
	return d.identityInID && (partOfID(r.ID, c.Was) || partOfID(r.ID, c.Old))
}

// partOfID reports whether v is one or more whole segments of id. Azure ignores case in them.
func partOfID(id string, v resource.PropertyValue) bool {
	if !v.IsString() || strings.Trim(v.StringValue(), "/") == "" {
		return false
	}
	within := func(part string) bool {
		return strings.Contains(strings.ToLower("/"+id+"/"), strings.ToLower("/"+strings.Trim(part, "/")+"/"))
	}
	return within(v.StringValue()) || within(url.PathEscape(v.StringValue()))
}

// isBlank reports whether v is what Read leaves at path when it cannot resolve the value.
func (d *Declarations) isBlank(urn resource.URN, at resource.PropertyPath, v resource.PropertyValue) bool {
	v = values.Plain(v)
	return (values.Empty(v) || v.IsString() && slices.Contains(d.placeholders, v.StringValue())) && anyCovers(d.blank, urn, at)
}
