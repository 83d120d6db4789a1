// Package provider maps terraform-provider-openstack to a Pulumi package that is a drop-in for the
// official one: the same tokens, property names, auto-naming and OS_* defaults.
package provider
