package provider_test

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// A cli is the Pulumi CLI as a guard sees it.
type cli struct {
	args   string
	folder string
	export func(showSecrets bool) ([]*stack.Resource, error)
}

func (c cli) Args() pulumi.Args       { return pulumi.ParseArgs(strings.Fields(c.args), nil) }
func (c cli) Folder() (string, error) { return c.folder, nil }

func (c cli) Export(_ string, showSecrets bool) ([]byte, error) {
	resources, err := c.export(showSecrets)
	entries := []props{}
	for _, r := range resources {
		entries = append(entries, entryOf(r))
	}
	text, jsonErr := json.Marshal(props{"version": 3, "deployment": props{"resources": entries}})
	return text, errors.Join(err, jsonErr)
}

// entryOf returns a resource as a state has it. An unknown value is written as an encrypted secret.
func entryOf(r *stack.Resource) props {
	var special func(v resource.PropertyValue) (any, bool)
	special = func(v resource.PropertyValue) (any, bool) {
		if v.IsSecret() {
			text, _ := json.Marshal(v.SecretValue().Element.MapRepl(nil, special))
			return props{resource.SigKey: resource.SecretSig, "plaintext": string(text)}, true
		}
		return props{resource.SigKey: resource.SecretSig, "ciphertext": "?"}, v.IsComputed()
	}
	plain := func(m resource.PropertyMap) props { return m.MapRepl(nil, special) }
	return props{
		"urn": r.URN, "id": r.ID, "custom": true, "provider": r.Provider, "created": r.Created, "protect": r.Protect, "delete": r.IsOldHalf,
		"pendingReplacement": r.PendingReplacement, "additionalSecretOutputs": r.AdditionalSecretOutputs,
		"retainOnDelete": r.RetainOnDelete, "deletedWith": r.DeletedWith, "inputs": plain(r.Inputs.Map()), "outputs": plain(r.Outputs.Map()),
	}
}
