// The Kubernetes provider, unchanged. Its own main package embeds a generated file that its module lacks,
// so `make wild_tools` copies the schema here.
package main

import (
	_ "embed"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

//go:embed schema.json
var schema []byte

func main() { provider.Serve("kubernetes", version.Version, schema, nil) }
