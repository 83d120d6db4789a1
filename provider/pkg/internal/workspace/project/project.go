// Package project reads where a Pulumi project takes its providers from, and puts the guard there.
//
// Pulumi does not tell a plugin which version it was asked for. So each version has its own entry
// under plugins.providers, and its own folder with a shim, which hands over to the holdfast command:
//
//	{name: aws, version: 7.1.0, path: .holdfast/aws@7.1.0}
//	{name: aws, version: 7.0.0, path: .holdfast/aws@7.0.0}
//	{name: aws, path: .holdfast/aws}
//
// The first entry that fits wins. A request with no version gets the first, and one for a version
// that is not listed gets the last, which starts its plugin only once it has learnt the version.
//
// One more shim, under plugins.languages, stands in for the program's language host.
package project

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

const byteOrderMark = "\ufeff"

// A Project is a Pulumi.yaml, as far as it says where providers are.
type Project struct {
	File string
	// Entries are in the order in which Pulumi tries them.
	Entries        []Entry
	Languages      []Entry
	Runtime        string
	BackendURL     string
	GitPluginNames []string

	main, virtualenv string
}

type Entry struct {
	Plugin
	Dir string
	// Key is plugins or packages, and File is the file that has it.
	Key, File string
}

// Find reads the project around dir. The error is workspace.ErrProjectNotFound if there is none.
func Find(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	file, err := workspace.DetectProjectPathFrom(dir)
	if err != nil {
		return nil, err
	}
	found, err := readSources(file)
	if err != nil {
		return nil, err
	}
	p := &Project{File: file, BackendURL: found.Backend.URL, main: found.Main}
	p.Runtime, p.virtualenv = found.runtime()
	for _, listed := range found.Plugins.Languages {
		p.Languages = append(p.Languages, Entry{Plugin: Plugin{Name: listed.Name}, Dir: p.resolve(listed.Path), Key: "plugins", File: file})
	}
	for _, listed := range found.Plugins.Providers {
		named, err := NewPlugin(listed.Name, listed.Version)
		if err != nil {
			named = Plugin{Name: listed.Name, Version: listed.Version} // Whether it will do is for Pulumi to say.
		}
		p.Entries = append(p.Entries, Entry{Plugin: named, Dir: p.resolve(listed.Path), Key: "plugins", File: file})
	}
	return p, p.addLocalPackages(file, found, map[string]bool{})
}

func (p *Project) Root() string { return filepath.Dir(p.File) }

func (p *Project) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Root(), path)
}

func (p *Project) EntryFor(wanted Plugin) (Entry, bool) {
	for _, e := range p.Entries {
		fits := e.Version == wanted.Version || e.Version == "" || wanted.Version == ""
		if e.Name == wanted.Name && fits {
			return e, true
		}
	}
	return Entry{}, false
}

func HasProgram(dir, name string) bool {
	_, err := exec.LookPath(filepath.Join(dir, ProviderProgramPrefix+name))
	return err == nil
}

// sources is the part of Pulumi.yaml and PulumiPlugin.yaml that says where providers are.
// workspace.LoadProject would also validate the rest, and so reject what a newer CLI accepts.
type sources struct {
	Backend  workspace.ProjectBackend         `json:"backend" yaml:"backend"`
	Main     string                           `json:"main" yaml:"main"`
	Runtime  any                              `json:"runtime" yaml:"runtime"`
	Plugins  workspace.Plugins                `json:"plugins" yaml:"plugins"`
	Packages map[string]workspace.PackageSpec `json:"packages" yaml:"packages"`
}

func (s sources) runtime() (name, virtualenv string) {
	name, _ = s.Runtime.(string)
	if fields, ok := s.Runtime.(map[string]any); ok {
		options, _ := fields["options"].(map[string]any)
		name, _ = fields["name"].(string)
		virtualenv, _ = options["virtualenv"].(string)
	}
	return name, virtualenv
}

func readSources(file string) (sources, error) {
	var found sources
	data, err := os.ReadFile(file)
	if err == nil {
		marshaler, _ := encoding.Detect(file)
		err = marshaler.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &found)
	}
	if err != nil {
		return found, fmt.Errorf("cannot tell which providers %q uses: %w", file, err)
	}
	return found, nil
}

// gitSource starts with a host, where the name of a package in a registry has no dot.
var gitSource = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+/.+/`)

// addLocalPackages follows the engine, which also loads the local packages of local packages, and
// resolves all their paths from the project's root.
func (p *Project) addLocalPackages(file string, found sources, seen map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(found.Packages)) {
		source := found.Packages[name].Source
		dir := p.resolve(source)
		// IsLocalPluginPath would ask a Git server about a URL, so it sees only what may be a path.
		_, err := os.Stat(dir)
		mayBePath := err == nil || strings.HasPrefix(source, ".") || filepath.IsAbs(source)
		if address, _, _ := strings.Cut(strings.TrimPrefix(source, "https://"), "@"); !mayBePath && gitSource.MatchString(address) {
			p.GitPluginNames = append(p.GitPluginNames, strings.ReplaceAll(address, "/", "_"))
		}
		if seen[dir+"\x00"+name] || !mayBePath || !plugin.IsLocalPluginPath(context.Background(), source) {
			continue
		}
		seen[dir+"\x00"+name] = true
		p.Entries = append(p.Entries, Entry{Plugin: Plugin{Name: name}, Dir: dir, Key: "packages", File: file})

		nested, err := workspace.DetectPluginPathFrom(dir)
		if err != nil {
			continue // It has no packages of its own.
		}
		inner, err := readSources(nested)
		if err != nil {
			return err
		}
		if err := p.addLocalPackages(nested, inner, seen); err != nil {
			return err
		}
	}
	return nil
}
