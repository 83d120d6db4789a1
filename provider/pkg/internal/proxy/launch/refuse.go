package launch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

// refuseUnguardable names each provider that the CLI would reach without looking at PATH or at the
// plugin cache, which are the only places for a shim.
func refuseUnguardable(call invocation, exempt exemptions) error {
	refusals := map[string]error{}
	refuse := func(name, why, remedy string) {
		if !exempt[name] {
			refusals[name] = Refusal(name, why, remedy)
		}
	}

	for entry := range strings.SplitSeq(os.Getenv("PULUMI_DEBUG_PROVIDERS"), ",") {
		if name, port, _ := strings.Cut(entry, ":"); port != "" {
			refuse(name, "PULUMI_DEBUG_PROVIDERS attaches to it directly", "unset that variable")
		}
	}
	if env.IgnoreAmbientPlugins.Value() {
		for name := range bundledProviders(call.cli()) {
			refuse(name, "under PULUMI_IGNORE_AMBIENT_PLUGINS the CLI starts it from its own folder", "unset that variable")
		}
	}
	for _, dir := range call.folders() {
		if err := eachProjectProvider(dir, func(name, key, file string) {
			refuse(name, fmt.Sprintf("%q gives its path under %s", file, key),
				"remove that entry and install the plugin with `pulumi plugin install --file`")
		}); err != nil {
			return err
		}
	}

	var errs []error
	for _, name := range slices.Sorted(maps.Keys(refusals)) {
		errs = append(errs, refusals[name])
	}
	return errors.Join(errs...)
}

// pluginSources is the part of Pulumi.yaml and PulumiPlugin.yaml that says where providers are.
// workspace.LoadProject would also validate the rest, and so reject what a newer CLI accepts.
type pluginSources struct {
	Plugins  workspace.Plugins                `json:"plugins" yaml:"plugins"`
	Packages map[string]workspace.PackageSpec `json:"packages" yaml:"packages"`
}

func readPluginSources(file string) (pluginSources, error) {
	var sources pluginSources
	data, err := os.ReadFile(file)
	if err == nil {
		marshaler, _ := encoding.Detect(file)
		err = marshaler.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &sources)
	}
	if err != nil {
		return sources, fmt.Errorf("cannot tell which providers %q uses: %w", file, err)
	}
	return sources, nil
}

// eachProjectProvider visits the providers that the project around dir loads by path.
func eachProjectProvider(dir string, visit func(name, key, file string)) error {
	// The CLI changes folder before it searches upwards, which follows links.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	physical, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	for _, start := range slices.Compact([]string{dir, physical}) {
		file, err := workspace.DetectProjectPathFrom(start)
		if errors.Is(err, workspace.ErrProjectNotFound) {
			continue
		} else if err != nil {
			return err
		}
		sources, err := readPluginSources(file)
		if err != nil {
			return err
		}
		for _, provider := range sources.Plugins.Providers {
			visit(provider.Name, "plugins", file)
		}
		if err := eachLocalPackage(filepath.Dir(file), file, sources, map[string]bool{}, visit); err != nil {
			return err
		}
	}
	return nil
}

// eachLocalPackage follows the engine, which also loads the local packages of local packages, and
// resolves all their paths from the project's root.
func eachLocalPackage(root, file string, sources pluginSources, seen map[string]bool, visit func(name, key, file string)) error {
	for name, spec := range sources.Packages {
		dir := spec.Source
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(root, dir)
		}
		// IsLocalPluginPath would ask a Git server about a URL, so it sees only what may be a path.
		_, err := os.Stat(dir)
		mayBePath := err == nil || strings.HasPrefix(spec.Source, ".") || filepath.IsAbs(spec.Source)
		if seen[dir+"\x00"+name] || !mayBePath || !plugin.IsLocalPluginPath(context.Background(), spec.Source) {
			continue
		}
		seen[dir+"\x00"+name] = true
		visit(name, "packages", file)

		nested, err := workspace.DetectPluginPathFrom(dir)
		if err != nil {
			continue // It has no packages of its own.
		}
		inner, err := readPluginSources(nested)
		if err != nil {
			return err
		}
		if err := eachLocalPackage(root, nested, inner, seen, visit); err != nil {
			return err
		}
	}
	return nil
}
