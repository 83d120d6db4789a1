// Package cli builds a holdfast command.
package cli

import (
	"os"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/shim"
)

// Main runs the command, and exits the process. declarations returns the declarations file of a provider, or nil.
func Main(version string, declarations func(provider string) []byte) {
	catalog := rules.BuiltIn(declarations)
	// Pulumi starts this same program in the place of its plugins.
	if code, served := shim.Serve(os.Args, catalog); served {
		os.Exit(code)
	}
	os.Exit(command.Run(version, catalog))
}
