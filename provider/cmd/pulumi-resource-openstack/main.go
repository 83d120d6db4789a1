// Command pulumi-resource-openstack is the OpenStack plugin, with the guard.
package main

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"

	"github.com/holdfast-iac/holdfast/provider"
	"github.com/holdfast-iac/holdfast/provider/internal/version"
)

func main() {
	tfbridge.Main(provider.Name, version.Version, provider.Provider(), provider.Schema)
}
