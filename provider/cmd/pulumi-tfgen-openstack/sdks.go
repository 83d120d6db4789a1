package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen/schemafilter"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/holdfast-iac/holdfast/provider"
)

// writeSDKs replaces the folders go, nodejs and python in out. It calls Pulumi's generators directly, because tfgen
// needs each language's host installed.
func writeSDKs(out string) error {
	for language, generate := range generators {
		if err := writeSDK(filepath.Join(out, language), language, generate, provider.Schema); err != nil {
			return fmt.Errorf("%s SDK: %w", language, err)
		}
	}
	return nil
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
