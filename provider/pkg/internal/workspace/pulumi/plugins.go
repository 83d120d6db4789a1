package pulumi

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

const (
	// DefaultServer is where Pulumi looks first for a plugin that names no server.
	DefaultServer = "github://api.github.com/pulumi"
	// BuiltIn is the provider that is part of the engine.
	BuiltIn = "pulumi"
)

// ProgramPlugins returns the providers that the program says it needs, installed or not. It does not run the program.
func (c CLI) ProgramPlugins() ([]project.Plugin, error) {
	// No stack can have this name, so the CLI loads none.
	out, err := c.output("about", "--json", "--stack=?")
	if err != nil {
		return nil, err
	}
	var about struct {
		Plugins *[]struct {
			Name, Version string
			Kind          apitype.PluginKind
		}
		Errors []string
	}
	if err := json.Unmarshal(out, &about); err != nil {
		return nil, fmt.Errorf("cannot read what `pulumi about` printed: %w", err)
	}
	if about.Plugins == nil {
		at := slices.IndexFunc(about.Errors, func(e string) bool { return !strings.Contains(e, "about the host") })
		return nil, errors.New(strings.Join(about.Errors[max(at, 0):at+1], ""))
	}
	var plugins []project.Plugin
	for _, listed := range *about.Plugins {
		if listed.Kind != apitype.ResourcePlugin || listed.Name == BuiltIn {
			continue
		}
		p, err := project.NewPlugin(listed.Name, listed.Version)
		if err != nil {
			return nil, err
		}
		plugins = append(plugins, p)
	}
	return plugins, nil
}

// InstallForProgram installs what the program needs, from the servers and with the checksums that it names.
func (c CLI) InstallForProgram() error {
	_, err := c.output("plugin", "install")
	return err
}

func (c CLI) Install(kind apitype.PluginKind, p project.Plugin) error {
	// Unlike the engine, the command would look the name up in the project's packages, and in a registry.
	c.dir, c.env = os.TempDir(), append(slices.Clip(c.env), "PULUMI_DISABLE_REGISTRY_RESOLVE=true")
	_, err := c.output("plugin", "install", string(kind), p.Name, p.Version, "--exact", "--server="+p.Server)
	if err != nil && p.Server == "" && strings.Contains(err.Error(), "Unable to resolve package") {
		// It takes the default only for the names that it knows, and the engine does for any.
		p.Server = DefaultServer
		return c.Install(kind, p)
	}
	return err
}

func Installed(name string) (map[project.Plugin]string, error) {
	plugins, err := workspace.GetPlugins()
	found := map[project.Plugin]string{}
	for _, p := range plugins {
		if p.Kind == apitype.ResourcePlugin && p.Name == name {
			found[project.Plugin{Name: name, Version: p.Version.String()}] = p.Path
		}
	}
	return found, err
}
