// Command stock is the OpenStack plugin with no guard. It is the baseline of the tests and the
// demo, and never ships.
package main

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/holdfast-iac/holdfast/provider"
)

func main() {
	tfbridge.Main(provider.Name, provider.Version, provider.Provider(), provider.Schema)
}
