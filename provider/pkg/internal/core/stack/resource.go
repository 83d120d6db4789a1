// Package stack knows the resources of a stack: what a run has done to them, which cloud object each stands for, and what
// lies inside what. Pulumi deletes resources, and the cloud loses objects: one object may have two resources, and one
// may go with another.
package stack

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/segmentio/encoding/json"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/class"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// ProtectMark is an entry of additionalSecretOutputs. It says that the protect option comes from a rule and not from the
// program. Pulumi stores that list as it is, and passes over a name that is no output.
const ProtectMark = "holdfast:protect"

// A Resource is one entry of a stack, as an export or a preview has it. An event has only the first group of fields.
type Resource struct {
	URN            resource.URN `json:"urn"`
	ID             string       `json:"id"`
	Custom         bool         `json:"custom"`
	Parent         resource.URN `json:"parent"`
	Provider       string       `json:"provider"`
	Inputs         Properties   `json:"inputs"`
	Outputs        Properties   `json:"outputs"`
	External       bool         `json:"external"`
	Protect        bool         `json:"protect"`
	RetainOnDelete bool         `json:"retainOnDelete"`
	Taint          bool         `json:"taint"`
	IsOldHalf      bool         `json:"delete"`

	PendingReplacement      bool                      `json:"pendingReplacement"`
	Created                 time.Time                 `json:"created"`
	Dependencies            []resource.URN            `json:"dependencies"`
	PropertyDependencies    map[string][]resource.URN `json:"propertyDependencies"`
	DeletedWith             resource.URN              `json:"deletedWith"`
	ReplaceWith             []resource.URN            `json:"replaceWith"`
	ViewOf                  resource.URN              `json:"viewOf"`
	ImportID                string                    `json:"importID"`
	IgnoreChanges           []string                  `json:"ignoreChanges"`
	ReplaceOnChanges        []string                  `json:"replaceOnChanges"`
	ReplacementTrigger      any                       `json:"replacementTrigger"`
	AdditionalSecretOutputs []string                  `json:"additionalSecretOutputs"`

	Progress `json:"-"`
	// member is set for an object of a bundle, which has no entry of its own. serial counts those that have one.
	member bool
	serial int
}

// An ObjectIdentity tells what a URN stands for now from what it stood for before, or stands for in another stack. The zero value
// is that of a resource which is not from a [Stack].
type ObjectIdentity struct {
	ID      string
	Created int64
	// If this is set, nothing else is.
	CreatedInThisRun bool
}

func (r Resource) With(inputs, outputs resource.PropertyMap) *Resource {
	r.Inputs, r.Outputs = PropertiesOf(inputs), PropertiesOf(outputs)
	return &r
}

type entryKey struct {
	urn    resource.URN
	id     string
	serial int
}

func (r *Resource) entryKey() entryKey { return entryKey{r.URN, r.ID, r.serial} }

func (r *Resource) IsProvider() bool { return providers.IsProviderType(r.URN.Type()) }

func (r *Resource) IsManagedObject() bool { return r.Custom && !r.External && !r.IsProvider() }

func (r *Resource) HasObjectToDelete() bool {
	return r.IsManagedObject() && r.Fate != Gone && !r.RetainOnDelete
}

func (r *Resource) HasProtectMark() bool {
	return slices.Contains(r.AdditionalSecretOutputs, ProtectMark)
}

// Family names the provider whose resource it is, the same in each of its packages.
func (r *Resource) Family() string { return class.Family(rules.PackageOf(r.URN.Type())) }

func (r *Resource) ProviderReference() string {
	return string(r.URN) + resource.URNNameDelimiter + r.ID
}

var idPath = resource.PropertyPath{"id"}

// text returns a property as the cloud reported it, or else as the program set it. It is empty if it is not known.
func (r *Resource) text(path resource.PropertyPath) (text string, known bool) {
	if isID(path) {
		return r.ID, r.ID != plugin.UnknownStringValue
	}
	v := values.Plain(values.Get(r.Outputs.Map(), path))
	if values.Empty(v) {
		v = values.Plain(values.Get(r.Inputs.Map(), path))
	}
	if v.ContainsUnknowns() || values.Empty(v) {
		return "", !v.ContainsUnknowns()
	}
	return fmt.Sprint(v.Mappable()), true
}

func isID(path resource.PropertyPath) bool { return len(path) == 1 && path[0] == idPath[0] }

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
	RawJSON []byte
	decoded func() resource.PropertyMap
}

func PropertiesOf(m resource.PropertyMap) Properties {
	return Properties{decoded: func() resource.PropertyMap { return m }}
}

func PropertiesFromJSON(text []byte) Properties {
	return Properties{text, sync.OnceValue(func() resource.PropertyMap {
		var all map[string]any
		_ = json.Unmarshal(text, &all) // What is no object has no properties.
		return resource.NewPropertyMapFromMapRepl(all, nil, decodeSpecial)
	})}
}

func (p *Properties) UnmarshalJSON(text []byte) error {
	*p = PropertiesFromJSON(bytes.Clone(text))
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
