package provider

import _ "embed"

// Schema is the Pulumi schema of the mapping. `make schema` writes it.
//
//go:embed cmd/pulumi-resource-openstack/schema.json
var Schema []byte
