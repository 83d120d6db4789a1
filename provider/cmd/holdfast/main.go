// Command holdfast guards installed Pulumi providers, gates CI on a preview, and checks upgrades.
package main

import (
	"github.com/holdfast-iac/holdfast/provider/internal/version"
	"github.com/holdfast-iac/holdfast/provider/pkg/cli"
	"github.com/holdfast-iac/holdfast/provider/rules"
)

func main() { cli.Main(version.Version, rules.For) }
