// Command pulumi-resource-openstack is the OpenStack plugin, with the guard.
package main

import (
	"github.com/holdfast-iac/holdfast/provider"
	"github.com/holdfast-iac/holdfast/provider/pkg/bridge"
	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
)

func main() {
	bridge.Main(provider.Name, provider.Version, provider.Provider(), provider.Schema,
		bridge.WithRules(declarations.For(provider.Name)))
}
