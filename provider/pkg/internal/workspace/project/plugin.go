package project

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

const (
	ProviderProgramPrefix = "pulumi-resource-"
	LanguageHostPrefix    = "pulumi-language-"

	libraryModule = "github.com/holdfast-iac/holdfast/provider/pkg"

	ownName            = "openstack"
	firstHoldfastMajor = 100
)

type Plugin struct {
	Name    string
	Version string
	Server  string
}

// pluginName is also safe as the name of a folder, and unquoted in YAML and in a shell.
var pluginName = regexp.MustCompile(`^[a-zA-Z0-9][\w.-]*$`)

func NewPlugin(name, version string) (Plugin, error) {
	if !pluginName.MatchString(name) {
		return Plugin{}, fmt.Errorf("%.80q is not the name of a provider's plugin", name)
	}
	if version == "" {
		return Plugin{Name: name}, nil
	}
	parsed, err := semver.ParseTolerant(version)
	if err != nil {
		return Plugin{}, fmt.Errorf("%.80q is not a version of %s, such as 1.2.3", version, name)
	}
	return Plugin{Name: name, Version: parsed.String()}, nil
}

func ParseNameAtVersion(text string) (Plugin, error) {
	name, version, _ := strings.Cut(text, "@")
	return NewPlugin(name, version)
}

func (p Plugin) String() string {
	if p.Version == "" {
		return p.Name
	}
	return p.Name + "@" + p.Version
}

// Compare orders plugins by name, then from the highest version down to none.
func (p Plugin) Compare(q Plugin) int {
	return cmp.Or(cmp.Compare(p.Name, q.Name), q.semver().Compare(p.semver()), cmp.Compare(q.Version, p.Version))
}

func HighestNamed(plugins []Plugin, name string) Plugin {
	for _, p := range slices.SortedFunc(slices.Values(plugins), Plugin.Compare) {
		if p.Name == name {
			return p
		}
	}
	return Plugin{}
}

func (p Plugin) semver() semver.Version {
	if v, err := semver.Parse(p.Version); err == nil {
		return v
	}
	return semver.Version{Pre: []semver.PRVersion{{IsNum: true}}} // 0.0.0-0 is the lowest that there is.
}

// IsFromGit reports whether it is a package that Pulumi clones. In the cache, that is named for its host and path.
func (p Plugin) IsFromGit() bool {
	cloned := strings.Contains(p.Name, ".") && strings.Contains(p.Name, "_")
	return strings.HasPrefix(p.Server, "git://") || cloned
}

func IsSourceFolder(dir, name string) bool {
	_, notPlugin := workspace.DetectPluginPathAt(dir)
	return !HasProgram(dir, name) && (notPlugin == nil || Plugin{Name: name}.IsFromGit())
}

func (p Plugin) HasHoldfastPlugin() bool { return p.Name == ownName }

func (p Plugin) IsHoldfastPlugin() bool {
	return p.Name == ownName && p.semver().Major >= firstHoldfastMajor
}

func HasGuardBuiltIn(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return m.Path == libraryModule })
}

// Pulumi's plugin.NewContext finds the project above the working folder, but resolves the project's paths
// from the working folder itself, and fails if one is missing. Some of the CLI's commands call it, and so
// does one plugin when it is asked for a schema. That plugin must still start in the program's folder, where
// the program's relative paths lead from, so that folder gets a copy of the shims.

func (p Plugin) ReadsEntriesFromOwnFolder() bool { return p.Name == "terraform-provider" }

// ProgramFolder returns the subfolder in which `main` makes plugins start, with a final slash, or "".
func (p *Project) ProgramFolder() string {
	dir := p.resolve(p.main)
	// It may be the output of a build that has not run yet.
	info, err := os.Stat(dir)
	isFile := err == nil && !info.IsDir()
	likeFile := err != nil && filepath.Ext(dir) != ""
	if isFile || likeFile {
		dir = filepath.Dir(dir)
	}
	nearest, _ := workspace.DetectProjectPathFrom(dir) // Outside the project, its entries are not read.
	below, err := filepath.Rel(p.Root(), dir)
	if err != nil || below == "." || nearest != p.File {
		return ""
	}
	return filepath.ToSlash(below) + "/"
}

func (p *Project) LacksCopy() bool {
	folder := p.ProgramFolder()
	return folder != "" && slices.ContainsFunc(slices.Concat(p.Entries, p.Languages), func(e Entry) bool {
		ours := e.NamesShim() || e.NamesProgramShim()
		return ours && !exists(p.resolve(folder+ShimFolder), filepath.Base(e.Dir))
	})
}

const ExemptVariable = "HOLDFAST_EXEMPT"

type Exemptions map[string]bool

func ReadExemptions(listed, flagged []string) (Exemptions, error) {
	all := Exemptions{}
	return all, errors.Join(
		all.add(ExemptVariable, os.Getenv(ExemptVariable)), all.add("exempt", strings.Join(listed, ",")), all.add("--exempt", strings.Join(flagged, ",")))
}

func ExportExemptions(flagged []string) error {
	all, err := ReadExemptions(nil, flagged)
	if err != nil || len(flagged) == 0 {
		return err
	}
	return os.Setenv(ExemptVariable, strings.Join(slices.Sorted(maps.Keys(all)), ","))
}

func (e Exemptions) add(source, list string) error {
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		if name == "" {
			continue
		}
		if !rules.ProviderNamePattern.MatchString(name) {
			return fmt.Errorf("%s takes provider names separated by commas, such as aws,random, and %q is not one",
				source, name)
		}
		e[name] = true
	}
	return nil
}
