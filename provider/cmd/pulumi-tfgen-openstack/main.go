// Command pulumi-tfgen-openstack writes the provider's schema. `make schema` runs it.
package main

import (
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"

	"github.com/holdfast-iac/holdfast/provider"
	"github.com/holdfast-iac/holdfast/provider/internal/version"
)

func main() {
	tfgen.Main(provider.Name, version.Version, provider.Provider())
}
