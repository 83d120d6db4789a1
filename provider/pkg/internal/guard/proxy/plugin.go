// Package proxy serves an installed provider plugin to the engine from behind the guard.
//
// The calls that the guard acts on are decoded. Every other call, known or not, unary or streaming,
// passes as raw frames, and so does every call to a plugin that has the guard already.
package proxy

import (
	"errors"
	"fmt"
	"path/filepath"

	host "github.com/pulumi/pulumi/pkg/v3/resource/provider"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/guard/provider"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/config"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/plugins"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

type Provider struct {
	Name string
	// Find returns the path of the plugin.
	Find func(hint plugins.VersionHint) (string, error)
	// AnyVersion is set if the shim serves many versions. Only then does Find get a hint.
	AnyVersion bool
}

// Serve plays a provider to the engine, which started a shim with args. It runs the plugin with the same
// arguments, environment and folder, and returns its exit code.
func Serve(p Provider, args []string, catalog *rules.Catalog) (int, error) {
	if len(args) == 0 {
		return 1, errors.New("a provider's shim needs the engine's address")
	}
	open := func(hint plugins.VersionHint) (*Plugin, *router, error) { return p.open(hint, args, catalog) }
	if p.AnyVersion {
		return serveLate(open)
	}
	plugin, router, err := open(plugins.VersionHint{})
	if err != nil {
		return refuse(err)
	}
	return plugin.Serve(router.handle)
}

func (p Provider) open(hint plugins.VersionHint, args []string, catalog *rules.Catalog) (*Plugin, *router, error) {
	exempt, err := config.Exemptions(".")
	if err != nil {
		return nil, nil, err
	}
	path, err := p.Find(hint)
	if err == nil && project.IsSource(filepath.Dir(path), p.Name) {
		err = plugins.Refusal(p.Name, "it is source code that a language host runs", "")
	}
	if err != nil {
		return nil, nil, err
	}
	wrap, err := newGuard(p.Name, args[len(args)-1], catalog, exempt)
	if err != nil {
		return nil, nil, err
	}
	plugin, err := StartPlugin(path, args, grpc.WithUnaryInterceptor(bytesToPlugin))
	if err != nil {
		return nil, nil, fmt.Errorf("cannot start the provider %q: %w", p.Name, err)
	}
	return plugin, newRouter(plugin.Conn, filepath.Dir(path), wrap), nil
}

type wrapper func(rpc.ResourceProviderServer) rpc.ResourceProviderServer

// newGuard returns the guard for the provider called name. It logs to the engine at that address.
func newGuard(name, engine string, catalog *rules.Catalog, exempt project.Exemptions) (wrapper, error) {
	if exempt[name] { // A run has no shim for such a provider, but a project may.
		return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return inner }, nil
	}
	client, err := host.NewHostClient(engine)
	if err != nil {
		return nil, err
	}
	opts := provider.Options{Name: name, Log: client.Log, DeclarationsOf: catalog.For}
	if opts.Declarations, err = catalog.For(name); err != nil {
		return nil, err
	}
	return func(inner rpc.ResourceProviderServer) rpc.ResourceProviderServer { return provider.Wrap(inner, opts) }, nil
}
