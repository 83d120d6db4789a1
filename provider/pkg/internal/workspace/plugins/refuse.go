package plugins

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/settings"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// refuseUnguardable names each provider that the CLI would reach without looking at PATH or at the
// plugin cache, and that has no guard of its own.
func refuseUnguardable(call invocation, projects []*project.Project, exempt project.Exemptions) error {
	refusals := map[string]error{}
	refuse := func(name, why, remedy string) {
		if !exempt[name] {
			refusals[name] = Refusal(name, why, remedy)
		}
	}

	for _, name := range attached() {
		refuse(name, "PULUMI_DEBUG_PROVIDERS attaches to it directly", "unset that variable")
	}
	if env.IgnoreAmbientPlugins.Value() {
		for name := range bundledProviders(call.cli()) {
			refuse(name, "under PULUMI_IGNORE_AMBIENT_PLUGINS the CLI starts it from its own folder", "unset that variable")
		}
	}
	for _, p := range projects {
		for _, e := range p.Entries {
			switch routeThrough(e) {
			case BrokenShim:
				refuse(e.Name, fmt.Sprintf("its shim in %q is missing or damaged", e.Dir), "run `holdfast init`")
			case BuiltIn:
				if os.Getenv(protocol.Variable) != "" && !readsRequests(programIn(e.Dir, e.Name)) {
					refusals[e.Name] = protocol.Mismatch(e.Name, true)
				}
			case ByPath:
				refuse(e.Name, fmt.Sprintf("%q gives its path under %s", e.File, e.Key),
					"remove that entry and install the plugin with `pulumi plugin install --file`")
			}
		}
	}

	var errs []error
	for _, name := range slices.Sorted(maps.Keys(refusals)) {
		errs = append(errs, refusals[name])
	}
	return errors.Join(errs...)
}

// attached returns the providers that the CLI connects to, and does not start.
func attached() []string {
	var names []string
	for entry := range strings.SplitSeq(os.Getenv("PULUMI_DEBUG_PROVIDERS"), ",") {
		if name, port, _ := strings.Cut(entry, ":"); port != "" {
			names = append(names, name)
		}
	}
	return names
}

// readsRequests is for a plugin with no proxy before it to ask for its guard's version. A guard that knows the
// variable checks the version itself.
func readsRequests(program string) bool {
	binary, _ := os.ReadFile(program) // What cannot be read is not to be trusted.
	return bytes.Contains(binary, []byte(protocol.Variable))
}

// warnOfNoRules is for a command outside any project, where a folder stands for one.
func (c invocation) warnOfNoRules() {
	// These change a stack with no project, given its full name.
	if !c.isCLI() || c.args.Command != "destroy" && c.args.Command != "refresh" {
		return
	}
	if found, err := config.Rules(os.Getenv(settings.RulesVariable), c.folders()[0]); err == nil && found.Dir == "" {
		_, _ = fmt.Fprintln(os.Stderr, "holdfast: warning: no rules apply, since there is no Pulumi.yaml in this folder or above it. "+
			"Run this in the project's folder, or name its holdfast.yaml in "+settings.RulesVariable)
	}
}

// projects returns every project that the command may deploy.
func (c invocation) projects() ([]*project.Project, error) {
	var projects []*project.Project
	for _, dir := range c.folders() {
		// The CLI changes folder before it searches upwards, which follows links.
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		physical, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return nil, err
		}
		for _, start := range slices.Compact([]string{dir, physical}) {
			if found, err := project.Find(start); err == nil {
				projects = append(projects, found)
			} else if !errors.Is(err, workspace.ErrProjectNotFound) {
				return nil, err
			}
		}
	}
	return projects, nil
}

// Refusal is the error for a provider that cannot be put behind the proxy.
func Refusal(name, why, remedy string) error {
	if remedy != "" {
		remedy += ", or "
	}
	flag := "--exempt"
	if _, err := project.NewPlugin(name, ""); err == nil {
		flag += " " + name
	}
	return fmt.Errorf("cannot guard the provider %q: %s; %slet it run unguarded with %s", name, why, remedy, flag)
}
