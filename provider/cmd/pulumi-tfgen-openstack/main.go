// Command pulumi-tfgen-openstack writes the provider's schema. The Makefile runs it.
package main

import (
	"regexp"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/holdfast-iac/holdfast/provider"
)

var (
	exampleSection  = regexp.MustCompile(`(?s)(?:^|\n)## Example Usage.*?(\n## |$)`)
	terraformImport = regexp.MustCompile("```\\w*\n\\$ terraform import \\S+ ")
)

func main() {
	prov := provider.Provider()
	prov.SchemaPostProcessor = tidyDescriptions
	tfgen.Main(provider.Name, provider.Version, prov)
}

// tidyDescriptions drops upstream's examples, which are HCL and cannot be converted without the
// language hosts, and rewrites the import commands that tfgen did not recognize.
func tidyDescriptions(spec *schema.PackageSpec) {
	for token, resource := range spec.Resources {
		text := exampleSection.ReplaceAllString(resource.Description, "$1")
		resource.Description = terraformImport.ReplaceAllLiteralString(text, "```sh\n$ pulumi import "+token+" example ")
		spec.Resources[token] = resource
	}
	for token, function := range spec.Functions {
		function.Description = exampleSection.ReplaceAllString(function.Description, "$1")
		spec.Functions[token] = function
	}
}
