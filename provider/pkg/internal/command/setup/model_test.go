package setup

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

var (
	names    = []string{"db", "db-admin", "openstack"}
	versions = []string{"1.9.0", "1.10.0", "2.0.0-rc.1", ""}
	layouts  = []string{
		"name: app\nruntime: yaml\n",
		"name: app\r\nruntime: yaml # no last line break",
		"name: app\nruntime: yaml\nplugins:\n  providers:\n  - name: own\n    path: .\n",
		"name: app\nplugins: {providers: [{name: own, path: .}]}\nruntime: yaml\n",
		`{"name": "app", "runtime": "yaml"}`,
	}
)

// TestModel checks over random histories of a project that a plain pulumi is guarded or stops.
// Pulumi's own code says which plugin it would start.
func TestModel(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			require.NoError(t, f.Value.Set(value))
		}
	}
	home, root := t.TempDir(), filepath.Join(t.TempDir(), "app")
	t.Setenv("PULUMI_HOME", home)
	t.Setenv("PATH", "")
	for _, name := range names { // What Pulumi would start without a shim.
		dir := filepath.Join(home, "plugins", "resource-"+name+"-v"+versions[0])
		require.NoError(t, writeFile(filepath.Join(dir, project.ProviderProgramPrefix+name), project.File{Executable: true}))
	}
	rapid.Check(t, func(t *rapid.T) {
		h := history{t: t, root: root, seen: map[project.Plugin]bool{}}
		require.NoError(t, os.RemoveAll(root))
		require.NoError(t, writeFile(h.file(), project.File{Text: rapid.SampledFrom(layouts).Draw(t, "layout")}))
		h.init()
		for range rapid.IntRange(1, 3).Draw(t, "events") {
			h.event()
		}
	})
}

type history struct {
	t    *rapid.T
	root string
	// seen holds what init has seen since the last undo.
	seen map[project.Plugin]bool
}

func (h history) file() string { return filepath.Join(h.root, "Pulumi.yaml") }

func (h history) project() *project.Project {
	p, err := project.Find(h.root)
	require.NoError(h.t, err)
	return p
}

func (h history) plugins(label string, least int) []project.Plugin {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) project.Plugin {
		return project.Plugin{Name: rapid.SampledFrom(names).Draw(t, "name"), Version: rapid.SampledFrom(versions).Draw(t, "version")}
	}), least, least+1).Draw(h.t, label)
}

func (h history) init() {
	s, named := &survey{project: h.project(), usedPlugins: h.plugins("used", 1)}, h.plugins("named", 0)
	plan, err := s.plan(named, "yaml")
	require.NoError(h.t, err)
	require.NoError(h.t, plan.Apply())
	for _, p := range append(named, s.usedPlugins...) {
		h.seen[p] = true
	}
	require.True(h.t, h.isGuardedOrStops(), "after init, Pulumi stops at a missing shim")
}

func (h history) event() {
	switch rapid.SampledFrom([]string{"init", "undo", "lost shim", "checkout"}).Draw(h.t, "event") {
	case "init":
		h.init()
	case "undo":
		plan, err := Undo(h.project())
		require.NoError(h.t, err)
		require.NoError(h.t, plan.Apply())
		clear(h.seen)
		h.init()
	case "lost shim":
		require.NoError(h.t, os.RemoveAll(rapid.SampledFrom(h.project().Entries).Filter(project.Entry.NamesShim).Draw(h.t, "entry").Dir))
		require.False(h.t, h.isGuardedOrStops(), "Pulumi goes on without a shim")
	case "checkout": // as Git makes one on Windows
		text, err := os.ReadFile(h.file())
		require.NoError(h.t, err)
		require.NoError(h.t, os.WriteFile(h.file(), []byte(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(string(text))), 0o600))
		h.isGuardedOrStops()
	}
}

// isGuardedOrStops asks for every version of each provider that init saw, and returns false if Pulumi stops.
func (h history) isGuardedOrStops() bool {
	loaded, err := workspace.LoadProject(h.file())
	require.NoError(h.t, err)
	var listed []workspace.ProjectPlugin
	for _, entry := range loaded.Plugins.Providers {
		dir := filepath.Join(h.root, entry.Path)
		if _, err := os.Stat(dir); err != nil {
			return false // tests/initstatus shows that of the CLI.
		}
		listed = append(listed, workspace.ProjectPlugin{Kind: apitype.ResourcePlugin, Name: entry.Name, Version: parsed(entry.Version), Path: dir})
	}
	for saw := range h.seen {
		for _, version := range versions {
			wanted := project.Plugin{Name: saw.Name, Version: version}
			path, err := workspace.GetPluginPath(h.t.Context(), nil,
				workspace.PluginDescriptor{Kind: apitype.ResourcePlugin, Name: saw.Name, Version: parsed(version)}, listed)
			require.NoError(h.t, err, wanted)
			require.True(h.t, h.isShim(path), "%s gets %s", wanted, path)

			// A shim with no version learns it later.
			started, err := project.ReadShim(filepath.Dir(path))
			require.NoError(h.t, err)
			require.False(h.t, h.seen[wanted] && started.Version == "", "%s has no entry", wanted)
			require.Contains(h.t, []string{"", cmp.Or(version, started.Version)}, started.Version, "%s gets another version", wanted)
		}
	}
	return true
}

func parsed(version string) *semver.Version {
	if version == "" {
		return nil
	}
	return new(semver.MustParse(version))
}

func (h history) isShim(path string) bool {
	script, err := os.ReadFile(path)
	require.NoError(h.t, err)
	return strings.Contains(string(script), "holdfast "+project.ShimCommand) && project.IsExecutable(path)
}
