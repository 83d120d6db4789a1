// Command sdkgen writes the Go, Node.js and Python SDKs from the schema. `make generate_sdks` runs
// it from the root of the repository.
//
// It calls Pulumi's generators directly, because `pulumi-tfgen-openstack <language>` needs each
// language's host installed.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen/schemafilter"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/holdfast-iac/holdfast/provider/internal/version"
)

func main() {
	schemaPath := flag.String("schema", "provider/cmd/pulumi-resource-openstack/schema.json", "the schema to read")
	out := flag.String("out", "sdk", "the folder in which go, nodejs and python are replaced")
	flag.Parse()
	log.SetFlags(0)

	source, err := os.ReadFile(*schemaPath)
	if err != nil {
		log.Fatal(err)
	}
	for language, generate := range generators {
		if err := writeSDK(filepath.Join(*out, language), language, generate, source); err != nil {
			log.Fatalf("%s SDK: %v", language, err)
		}
	}
}

func writeSDK(dir, language string, generate generator, source []byte) error {
	// Descriptions spell each property name in every language; the filter leaves one.
	var spec schema.PackageSpec
	if err := json.Unmarshal(schemafilter.FilterSchemaByLanguage(source, language), &spec); err != nil {
		return fmt.Errorf("reading the schema: %w", err)
	}
	// The version is what makes an SDK ask for our plugin and no other.
	spec.Version = version.Version
	pkg, err := schema.ImportSpec(spec, nil, schema.ValidationOptions{})
	if err != nil {
		return fmt.Errorf("binding the schema: %w", err)
	}
	files, err := generate(pkg)
	if err != nil {
		return err
	}

	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
