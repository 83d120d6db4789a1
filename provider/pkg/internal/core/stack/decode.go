package stack

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/segmentio/encoding/json"
)

// An Export is what `pulumi stack export` prints.
type Export struct {
	Version    int `json:"version"`
	Deployment *struct {
		Resources []*Resource `json:"resources"`
	} `json:"deployment"`
}

// Resources returns those of the export, in an order in which each follows what it depends on.
func (e Export) Resources() ([]*Resource, error) {
	if e.Deployment == nil {
		return nil, nil
	}
	for i, r := range e.Deployment.Resources {
		if r == nil || !r.URN.IsValid() {
			return nil, fmt.Errorf("resource %d has no valid URN", i+1)
		}
	}
	return e.Deployment.Resources, nil
}

// Decode returns the resources in the text of an export.
func Decode(text []byte) ([]*Resource, error) {
	var export Export
	if json.Unmarshal(text, &export) != nil {
		// The decoder's error quotes the text, and a state may hold secrets that nobody marked.
		return nil, fmt.Errorf("`pulumi stack export` printed %d bytes that are not a state", len(text))
	}
	return export.Resources()
}

// Properties are a resource's inputs or outputs. They are decoded when first needed, as few of them ever are.
type Properties struct {
	// JSON is nil unless they came as that.
	JSON    []byte
	decoded func() resource.PropertyMap
}

// PropertiesOf returns properties that are decoded already.
func PropertiesOf(m resource.PropertyMap) Properties {
	return Properties{decoded: func() resource.PropertyMap { return m }}
}

// PropertiesIn returns the properties that a state, a preview or a provider has written as JSON.
func PropertiesIn(text []byte) Properties {
	return Properties{text, sync.OnceValue(func() resource.PropertyMap {
		var all map[string]any
		_ = json.Unmarshal(text, &all) // What is no object has no properties.
		return resource.NewPropertyMapFromMapRepl(all, nil, decodeSpecial)
	})}
}

// UnmarshalJSON keeps the text for later.
func (p *Properties) UnmarshalJSON(text []byte) error {
	*p = PropertiesIn(bytes.Clone(text))
	return nil
}

// Map returns nil if there are none at all. A secret that is encrypted or masked is a secret with an unknown value.
func (p Properties) Map() resource.PropertyMap {
	if p.decoded == nil {
		return nil
	}
	return p.decoded()
}

var unknown = resource.MakeComputed(resource.NewProperty(""))

func decodeSpecial(v any) (resource.PropertyValue, bool) {
	text, _ := v.(string)
	secret, _ := v.(map[string]any)
	switch {
	case strings.Contains(text, "[secret]"):
		return resource.MakeSecret(unknown), true
	case secret[sig.Key] != sig.Secret:
		return unknown, text == plugin.UnknownStringValue || text == "[unknown]"
	}
	plain, known := secret["value"] // as a provider has it
	if encoded, revealed := secret["plaintext"].(string); revealed {
		known = json.Unmarshal([]byte(encoded), &plain) == nil
	}
	if !known {
		return resource.MakeSecret(unknown), true
	}
	return resource.MakeSecret(resource.NewPropertyValueRepl(plain, nil, decodeSpecial)), true
}
