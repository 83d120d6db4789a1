// Command sdkgen replaces the folders go, nodejs and python in the folder that it is given. It calls Pulumi's generators
// directly, because tfgen needs each language's host installed.
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen/schemafilter"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/holdfast-iac/holdfast/provider"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: sdkgen FOLDER")
	}
	for language, generate := range generators {
		if err := writeSDK(filepath.Join(os.Args[1], language), language, generate, provider.Schema); err != nil {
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
	spec.Version = provider.Version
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

// tool is named in the header of every generated file.
const tool = "`make generate_sdks`"

//go:embed package_readme.md
var readme []byte

// A generator returns the files of one SDK, by path.
type generator func(*schema.Package) (map[string][]byte, error)

var generators = map[string]generator{"go": goSDK, "nodejs": nodeSDK, "python": pythonSDK}

func goSDK(pkg *schema.Package) (map[string][]byte, error) {
	files, err := gogen.GeneratePackage(tool, pkg, nil)
	if err != nil {
		return nil, err
	}
	return files, addFrontMatter(files)
}

// nodeSDK makes `npm pack` work in the SDK's own folder. The JavaScript is compiled beside its
// source, because it reads ./package.json and programs import modules by their path in the package.
func nodeSDK(pkg *schema.Package) (map[string][]byte, error) {
	files, err := nodejs.GeneratePackage(tool, pkg, nil, nil, false, nil)
	if err != nil {
		return nil, err
	}
	var manifest map[string]any
	if err := json.Unmarshal(files["package.json"], &manifest); err != nil {
		return nil, err
	}
	manifest["main"] = "index.js"
	manifest["types"] = "index.d.ts"
	manifest["files"] = []string{"**/*.js", "**/*.d.ts", "NOTICE"}
	manifest["scripts"] = map[string]string{
		"build":   "tsc --outDir . --sourceMap false --declarationMap false",
		"prepack": "npm run build",
	}

	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "    ")
	if err := encoder.Encode(manifest); err != nil {
		return nil, err
	}
	files["package.json"] = text.Bytes()
	// `make check_generated` gives these patterns to diff, so they have no slashes.
	files[".gitignore"] = []byte("*.js\n*.d.ts\n*.tgz\nnode_modules\npackage-lock.json\n")
	return files, addFrontMatter(files)
}

func pythonSDK(pkg *schema.Package) (map[string][]byte, error) {
	files, err := python.GeneratePackage(tool, pkg, nil, nil)
	if err != nil {
		return nil, err
	}
	files[".gitignore"] = []byte("*.egg-info\n*.whl\n__pycache__\nbuild\ndist\n")
	return files, addFrontMatter(files)
}

// addFrontMatter adds what a package needs once it has left the repository.
func addFrontMatter(files map[string][]byte) error {
	files["README.md"] = readme
	for _, name := range []string{"LICENSE", "NOTICE"} {
		content, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		files[name] = content
	}
	return nil
}
