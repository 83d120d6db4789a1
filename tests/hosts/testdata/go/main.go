// Command main is a program that the tests deploy.
package main

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

type component struct{ pulumi.ResourceState }

type volume struct{ pulumi.CustomResourceState }

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		c := config.New(ctx, "")
		release := pulumi.String(c.Require("release"))
		options := []pulumi.ResourceOption{
			pulumi.Version("5.5.1"),
			// alias
		}
		if c.GetBool("shelved") {
			var shelf component
			if err := ctx.RegisterComponentResource("acme:data:Shelf", "shelf", &shelf); err != nil {
				return err
			}
			options = append(options, pulumi.Parent(&shelf))
		}
		inputs := pulumi.Map{"size": pulumi.Int(1), "name": pulumi.String("orders"), "description": release, "region": pulumi.String(c.Require("region"))}
		if err := ctx.RegisterResource("openstack:blockstorage/volume:Volume", c.Require("name"), inputs, &volume{}, options...); err != nil {
			return err
		}
		return ctx.RegisterRemoteComponentResource("store:index:Store", "store", pulumi.Map{"label": release}, &component{})
	})
}
