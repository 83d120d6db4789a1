// Package cli builds a holdfast command.
package cli

import (
	"os"
	"path/filepath"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/program"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/proxy"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// Main runs the command, and exits the process. declarations returns the declarations file of a provider, or nil.
func Main(version string, declarations func(provider string) []byte) {
	catalog := rules.CatalogOfFiles(declarations)
	// Pulumi starts this same program in the place of its plugins.
	if code, served := serveShim(os.Args, catalog); served {
		os.Exit(code)
	}
	os.Exit(command.Run(version, catalog))
}

// serveShim does the work of the shim that args name, and returns its exit code. If they name none, served is false.
func serveShim(args []string, catalog *rules.Catalog) (code int, served bool) {
	var err error
	if name, ok := plugins.InvokedAsProvider(args[0]); ok {
		find := func(plugins.VersionHint) (string, error) { return plugins.PluginBehindShim(args[0]) }
		code, err = proxy.Serve(proxy.Provider{Name: name, FindPath: find}, args[1:], catalog)
	} else if len(args) > 2 && args[1] == project.ShimCommand {
		code, err = serveProjectShim(args[2], args[3:], catalog)
	} else {
		return 0, false
	}
	plugins.PrintErrorAsOurs(os.Stderr, err)
	return code, true
}

func serveProjectShim(script string, args []string, catalog *rules.Catalog) (int, error) {
	if name, ok := project.RuntimeOf(script); ok {
		p, err := project.Find(filepath.Dir(script))
		if err != nil {
			return 1, err
		}
		return program.Serve(p, name, args, catalog)
	}
	wanted, err := project.ReadShim(filepath.Dir(script))
	if err != nil {
		return 1, err
	}
	provider := proxy.Provider{Name: wanted.Name, FindPath: func(plugins.VersionHint) (string, error) { return plugins.Resolve(wanted) }}
	// The entry with no version gets those that have no entry, unless a plugin on PATH answers for them all.
	if wanted.Version == "" && !plugins.IsOnPathOrBesideCLI(wanted.Name) {
		provider.AnyVersion, provider.FindPath = true, func(hint plugins.VersionHint) (string, error) {
			p, err := project.Find(filepath.Dir(script))
			if err != nil {
				return "", err
			}
			return plugins.ResolveUnlisted(p, wanted.Name, hint)
		}
	}
	return proxy.Serve(provider, args, catalog)
}
