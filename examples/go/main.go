// A credential and a port that survive edits which would otherwise replace them.
package main

import (
	"cmp"

	"github.com/holdfast-iac/holdfast/sdk/go/openstack/identity"
	"github.com/holdfast-iac/holdfast/sdk/go/openstack/networking"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() {
	pulumi.Run(program)
}

func program(ctx *pulumi.Context) error {
	settings := config.New(ctx, "")

	// Keystone serves every region, so a new region is no reason to revoke this.
	var credentialArgs identity.ApplicationCredentialArgs
	if region := settings.Get("credentialRegion"); region != "" {
		credentialArgs.Region = pulumi.String(region)
	}
	credential, err := identity.NewApplicationCredential(ctx, "credential", &credentialArgs)
	if err != nil {
		return err
	}

	network, err := networking.NewNetwork(ctx, "network", nil)
	if err != nil {
		return err
	}

	// The provider wants to replace a port whose owner changes, but Neutron can update it.
	port, err := networking.NewPort(ctx, "port", &networking.PortArgs{
		NetworkId:   network.ID(),
		DeviceOwner: pulumi.String(cmp.Or(settings.Get("deviceOwner"), "blue")),
	})
	if err != nil {
		return err
	}

	ctx.Export("credentialId", credential.ID())
	ctx.Export("portId", port.ID())
	return nil
}
