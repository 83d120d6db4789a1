package provider

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/pulumi/inflector"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// A mapping is what a bridged plugin tells of its Terraform schema. The bridge's own types for it would link
// Terraform into every shim.
// https://github.com/pulumi/pulumi-terraform-bridge/blob/v3.133.0/pkg/tfbridge/info/info.go#L954
type mapping struct {
	Provider  struct{ Resources map[string]json.RawMessage }
	Resources map[string]struct {
		Tok    string
		Fields map[string]renamed
	}
}

type attribute struct {
	Type                         int
	Optional, Required, ForceNew bool
	Element                      struct{ Resource map[string]attribute }
}

// The bridge numbers the types. Those before the list are scalars, and those after it maps and sets.
const listType = 5

// renamed holds the names that do not follow from Terraform's.
type renamed struct {
	Name    string
	Fields  map[string]renamed
	Element struct{ Fields map[string]renamed }
}

// A block is the schema of a resource, or of an object in it. It is empty if the plugin has told nothing.
type block struct {
	attributes map[string]attribute
	names      map[string]renamed
}

// loadMapping may take seconds on a large provider, so it waits until a replacement is at stake.
func (g *guard) loadMapping() (m mapping) {
	// A provider that is parameterized has its upstream behind Terraform's protocol, which says nothing of ForceNew.
	if g.subpackage.Load() == nil {
		resp, _ := g.GetMapping(context.Background(), &pulumirpc.GetMappingRequest{Key: "terraform"})
		_ = json.Unmarshal(resp.GetData(), &m)
	}
	return m
}

func (m mapping) block(token string) (b block) {
	for name, r := range m.Resources {
		if r.Tok == token && json.Unmarshal(m.Provider.Resources[name], &b.attributes) == nil {
			b.names = r.Fields
		}
	}
	return b
}

// hasUpdate follows from the SDK's rule that a type has an Update only if some input needs no replacement.
func (b block) hasUpdate() bool {
	for _, a := range b.attributes {
		input := a.Optional || a.Required
		if input && !a.ForceNew {
			return true
		}
	}
	return len(b.attributes) == 0
}

// flatKey returns the SDK's key of a scalar, such as settings.0.tier, or "" if it lies in a map or a set.
func (b block) flatKey(path resource.PropertyPath) string {
	name := b.terraformName(path[0])
	switch kind := b.attributes[name].Type; {
	case kind < listType:
		return name
	case kind > listType || len(path) == 1:
		return ""
	}
	index, indexed := path[1].(int)
	key, rest := name+"."+strconv.Itoa(index), path[1:]
	if indexed { // Pulumi leaves out the index of a list that has at most one element.
		rest = path[2:]
	}
	if len(rest) == 0 {
		return key
	}
	inner := block{b.attributes[name].Element.Resource, b.names[name].Element.Fields}
	if below := inner.flatKey(rest); below != "" {
		return key + "." + below
	}
	return ""
}

func (b block) terraformName(step any) (found string) {
	property, _ := step.(string)
	spells := func(name string) bool { return strings.EqualFold(strings.ReplaceAll(name, "_", ""), property) }
	for name, a := range b.attributes {
		switch own := b.names[name].Name; {
		case own == property, own == "" && spells(name):
			return name
		case own == "" && a.Type == listType && spells(inflector.Pluralize(name)):
			found = name
		}
	}
	return found
}
