package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/holdfast-iac/holdfast/tests/internal/service"

	"github.com/stretchr/testify/require"
)

// Every stack has the same names. URNs begin with "urn:pulumi:test::app::".
const (
	Project   = "app"
	StackName = "test"
)

// OpenStackVersion is the version under which the OpenStack plugins are installed.
const OpenStackVersion = "5.5.1"

// A Stack is one test's project, state and plugin cache.
type Stack struct {
	// Dir holds Pulumi.yaml, Home is PULUMI_HOME, and Backend holds the state unless a service does.
	Dir, Home, Backend string
	// Service is set if TEST_BACKEND=service.
	Service *service.Service

	t       testing.TB
	cli     string
	env     []string
	wrapper []string
}

// New returns an empty stack with no plugins and no cloud. PULUMI_STACK selects it.
func New(t testing.TB) *Stack {
	t.Helper()
	// Not t.TempDir: a test's name may hold characters that mean something in the backend's URL.
	root, err := os.MkdirTemp("", "holdfast-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(root)) })

	s := &Stack{
		Dir: filepath.Join(root, "project"), Home: filepath.Join(root, "home"), Backend: filepath.Join(root, "state"),
		t: t, cli: CLI(t),
	}
	path := slices.Compact([]string{filepath.Dir(CLI(t)), filepath.Dir(Holdfast(t)), os.Getenv("PATH")})
	s.env = append(scrubbed(),
		"PATH="+strings.Join(path, string(os.PathListSeparator)),
		"PULUMI_HOME="+s.Home,
		"PULUMI_BACKEND_URL=file://"+filepath.ToSlash(s.Backend),
		"PULUMI_STACK="+StackName,
		"PULUMI_CONFIG_PASSPHRASE=test",
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_IGNORE_AMBIENT_PLUGINS=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		// These processes live for a second, and would spend much of it collecting garbage.
		"GOGC=400",
	)
	require.NoError(t, os.MkdirAll(filepath.Join(s.Home, "plugins"), 0o755))
	s.Program("{}")
	// What `pulumi stack init` writes, without the cost of running it.
	s.write(filepath.Join(s.Backend, ".pulumi", "meta.yaml"), "version: 1\n")
	s.write(s.checkpoint(), `{"version": 3, "checkpoint": {"stack": "organization/`+Project+`/`+StackName+`"}}`)
	if choice := os.Getenv("TEST_BACKEND"); choice != "" {
		require.Equal(t, "service", choice, "TEST_BACKEND is service, or unset")
		s.Service = service.Start(t, Project, StackName)
		s.Setenv("PULUMI_BACKEND_URL="+s.Service.URL, "PULUMI_ACCESS_TOKEN=any-token-will-do")
	}
	return s
}

// UseOldestCLI puts the oldest Pulumi that Holdfast supports in the place of the pinned one.
func (s *Stack) UseOldestCLI() {
	s.t.Helper()
	s.cli = pinned(s.t, "oldest/pulumi", "tools", "tools")
	s.Setenv("PATH=" + filepath.Dir(s.cli) + string(os.PathListSeparator) + s.Getenv("PATH"))
}

// Getenv returns a variable of the stack's commands.
func (s *Stack) Getenv(name string) string { return toMap(s.env)[name] }

// OpenStack returns a stack on the local cloud, with the guarded plugin installed. It is destroyed after the test.
func OpenStack(t testing.TB) *Stack {
	t.Helper()
	s := OnCloud(t)
	s.UseGuarded()
	return s
}

// OnCloud is [OpenStack] with no plugin installed.
func OnCloud(t testing.TB) *Stack {
	t.Helper()
	cloud := LocalCloud(t)
	s := New(t)
	s.Setenv(cloud.env...)
	pristine := s.With()
	t.Cleanup(func() {
		if len(s.Resources()) > 0 {
			s.Rules("rules: []")
			pristine.Destroy().Succeeds()
		}
	})
	return s
}

// UseGuarded installs the guarded OpenStack plugin, in place of any other.
func (s *Stack) UseGuarded() {
	s.t.Helper()
	s.Install("openstack", OpenStackVersion, Provider(s.t))
}

// UseStock installs the unguarded OpenStack plugin, in place of any other.
func (s *Stack) UseStock() {
	s.t.Helper()
	s.Install("openstack", OpenStackVersion, Stock(s.t))
}

// Install links a binary into the plugin cache as pulumi-resource-<name>, and returns the plugin's folder.
func (s *Stack) Install(name, version, binary string) string {
	s.t.Helper()
	dir := filepath.Join(s.Home, "plugins", "resource-"+name+"-v"+version)
	require.NoError(s.t, os.RemoveAll(dir))
	require.NoError(s.t, os.MkdirAll(dir, 0o755))
	require.NoError(s.t, os.Symlink(binary, filepath.Join(dir, "pulumi-resource-"+name)))
	return dir
}

// Setenv sets variables, each as NAME=value, for every later command.
func (s *Stack) Setenv(entries ...string) {
	s.env = slices.Concat(s.env, entries)
}

// With returns a view of the same stack whose commands get more variables, each as NAME=value.
func (s *Stack) With(entries ...string) *Stack {
	view := *s
	view.Setenv(entries...)
	return &view
}

// Without returns a view of the same stack whose commands lack some variables.
func (s *Stack) Without(names ...string) *Stack {
	view := s.With()
	view.env = slices.DeleteFunc(view.env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
	return view
}

// Through returns a view of the same stack that puts words, such as Holdfast(t), "run", "--", before pulumi.
func (s *Stack) Through(words ...string) *Stack {
	view := s.With()
	view.wrapper = words
	return view
}

// For returns a view of the same stack that reports to a subtest.
func (s *Stack) For(t testing.TB) *Stack {
	view := s.With()
	view.t = t
	return view
}

// Environ returns the whole environment of the stack's commands, for exec.Cmd.
func (s *Stack) Environ() []string {
	s.t.Helper()
	if address := toMap(s.env)["OS_AUTH_URL"]; address != "" {
		require.NoError(s.t, checkLoopback(address))
	}
	return slices.Clone(s.env)
}

// EnvVars returns the same for auto.EnvVars. The Automation API adds the process's own environment to it, so each
// variable that was scrubbed is there as an empty one.
func (s *Stack) EnvVars() map[string]string {
	s.t.Helper()
	vars := toMap(s.Environ())
	for name := range toMap(os.Environ()) {
		if _, kept := vars[name]; !kept {
			vars[name] = ""
		}
	}
	return vars
}

// Program writes a YAML program, given what goes under its `resources:` key.
func (s *Stack) Program(resources string) {
	s.t.Helper()
	s.WriteFile("Pulumi.yaml",
		"name: "+Project+"\nruntime: yaml\nresources:\n  "+strings.ReplaceAll(resources, "\n", "\n  ")+"\n")
}

// Edit changes the program's text. It takes pairs of an old text, which must be there, and its replacement.
func (s *Stack) Edit(pairs ...string) {
	s.t.Helper()
	text := s.ReadFile("Pulumi.yaml")
	for pair := range slices.Chunk(pairs, 2) {
		require.Contains(s.t, text, pair[0])
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	s.WriteFile("Pulumi.yaml", text)
}

// Rules writes holdfast.yaml.
func (s *Stack) Rules(text string) {
	s.t.Helper()
	s.WriteFile("holdfast.yaml", text)
}

// WriteFile writes a file in the project.
func (s *Stack) WriteFile(name, text string) {
	s.t.Helper()
	s.write(filepath.Join(s.Dir, name), text)
}

// ReadFile reads a file in the project.
func (s *Stack) ReadFile(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.Dir, name))
	require.NoError(s.t, err)
	return string(data)
}

func (s *Stack) write(file, text string) {
	s.t.Helper()
	require.NoError(s.t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(s.t, os.WriteFile(file, []byte(text), 0o644))
}
