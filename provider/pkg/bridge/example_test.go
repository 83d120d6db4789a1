package bridge_test

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"

	"github.com/holdfast-iac/holdfast/provider/pkg/bridge"
)

// In a real provider these are its mapping and its embedded schema.json.
var (
	mapping      = tfbridge.ProviderInfo{Name: "acme", P: shimv2.NewProvider(&schema.Provider{})}
	pulumiSchema = []byte(`{"name": "acme"}`)
)

// This is the whole main function of a guarded provider.
func ExampleMain() {
	bridge.Main("acme", "1.0.0", mapping, pulumiSchema)
}

// A provider that knows how its API respells a value can say so for all its users.
func ExampleWithRules() {
	bridge.Main("acme", "1.0.0", mapping, pulumiSchema, bridge.WithRules([]byte(`
locators: ["acme:**#region"]
rules:
  - {resource: "acme:index/disk:Disk", property: size, when: "sameSize(old, new)", then: same}
`)))
}
