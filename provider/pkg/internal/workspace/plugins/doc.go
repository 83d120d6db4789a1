// Package plugins makes the Pulumi CLI start the holdfast command wherever it would start a provider.
//
// Each run has a temporary folder:
//
//	run.json   what the run changed in the environment; locked while the run lasts
//	home/      the run's PULUMI_HOME: links to all that the real home holds, except plugins
//	plugins/   the plugin cache, with a shim in place of each provider
//	bin/       first on PATH: a shim for each provider on PATH, and one for the CLI
//
// A shim is a link to this executable. A provider's shim serves the proxy. The CLI's shim starts a
// run of its own, so that each call that a script or an Automation API program makes is checked in
// its own project and environment. A provider that no shim can stand in for stops the run, if it
// manages a resource.
//
// The shims that `holdfast init` writes into a project come before all of these, and go straight to
// the real plugin, so nothing is guarded twice.
package plugins
