// Command holdfast guards installed Pulumi providers, gates CI on a preview, and checks upgrades.
package main

import (
	"github.com/holdfast-iac/holdfast/provider/pkg/cli"
	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
)

// version is that of the release, which the OpenStack plugin has too.
var version = "100.3.0"

func main() { cli.Main(version, declarations.For) }
