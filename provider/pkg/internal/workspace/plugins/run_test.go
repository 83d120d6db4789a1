//go:build unix

package plugins

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/protocol"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// machine gives the test its own home, temporary folder and PATH, under the working folder.
func machine(t *testing.T) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(root)
	require.NoError(t, os.Mkdir("tmp", 0o700))
	for name, value := range map[string]string{
		"TMPDIR": root + "/tmp", "PATH": root + "/bin:/usr/bin:/bin", homeVariable: root + "/home", "ROOT": root,
		overridesVariable: "", CwdVariable: "", "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
		project.ExemptVariable: "", "PULUMI_DEBUG_PROVIDERS": "", "PULUMI_IGNORE_AMBIENT_PLUGINS": "",
	} {
		t.Setenv(name, value)
	}
	write(t, "bin/pulumi", "#!/bin/sh\n[ \"$2\" = export ] || echo \"$PULUMI_HOME\" > \"$ROOT/seen\"\n")
	return root
}

func write(t *testing.T, file, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte(text), 0o700))
}

func read(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return strings.TrimSpace(string(data))
}

// run is Run with the environment put back afterwards.
func run(t *testing.T, command []string, exempt ...string) (int, error) {
	for _, name := range []string{"PATH", homeVariable, overridesVariable, project.ExemptVariable} {
		defer t.Setenv(name, os.Getenv(name))
	}
	return Run(command, exempt, protocol.Request{})
}

// script returns the output of a script that must succeed inside a run, and leave no folder behind.
func script(t *testing.T, text string, exempt ...string) string {
	code, err := run(t, []string{"sh", "-ec", "exec > out; " + text}, exempt...)
	require.NoError(t, err)
	require.Zero(t, code)
	left, err := os.ReadDir("tmp")
	require.NoError(t, err)
	require.Empty(t, left)
	return read(t, "out")
}

func TestEachCachedProviderGetsAShimForItsOwnVersion(t *testing.T) {
	root := machine(t)
	for _, file := range []string{
		"resource-aa-v1.0.0/pulumi-resource-aa", "resource-aa-v2.0.0/pulumi-resource-aa",
		"resource-bb-v1.0.0/pulumi-resource-bb", "resource-bb-v1.0.0.partial",
		"resource-host.example_repo_sub_x_y-v1.0.0/sub/x_y/PulumiPlugin.yaml",
		"resource-free-v1.0.0/pulumi-resource-free", "language-hcl-v1.0.0/pulumi-language-hcl",
	} {
		write(t, "home/plugins/"+file, "real\n")
	}
	out := script(t, `cd "$PULUMI_HOME/plugins"; test ! -e resource-bb-v1.0.0
		cat resource-free-v1.0.0/pulumi-resource-free language-hcl-v1.0.0/pulumi-language-hcl resource-host*/sub/x_y/*
		for f in resource-aa-*/*.holdfast; do test -x "${f%.holdfast}"; cat "$f"; echo; done`, "free")
	assert.Equal(t, []string{
		"real", "real", "real",
		root + "/home/plugins/resource-aa-v1.0.0/pulumi-resource-aa", root + "/home/plugins/resource-aa-v2.0.0/pulumi-resource-aa",
	}, strings.Split(out, "\n"))
}

func TestProvidersOnPathAndBesideTheCLIGetShims(t *testing.T) {
	root := machine(t)
	for _, file := range []string{"bin/pulumi-resource-aa", "later/pulumi-resource-aa", "cli/pulumi-resource-pulumi-nodejs"} {
		write(t, file, "")
	}
	require.NoError(t, os.Rename("bin/pulumi", "cli/pulumi"))
	require.NoError(t, os.Symlink("../cli/pulumi", "bin/pulumi"))
	t.Setenv("PATH", os.Getenv("PATH")+":"+root+"/later")
	assert.Equal(t, root+"/bin/pulumi-resource-aa\n"+root+"/cli/pulumi-resource-pulumi-nodejs",
		script(t, `for n in aa pulumi-nodejs; do cat "$(command -v pulumi-resource-$n).holdfast"; echo; done`))

	t.Setenv("PULUMI_IGNORE_AMBIENT_PLUGINS", "1")
	_, err := run(t, []string{"pulumi", "up"})
	require.ErrorContains(t, err, "--exempt pulumi-nodejs")
}

func TestWhatTheCommandWritesEndsInTheRealHome(t *testing.T) {
	machine(t)
	write(t, "home/config.json", "old")
	write(t, "home/templates/kept", "kept")
	script(t, `cd "$PULUMI_HOME"
		echo token > credentials.json; echo stack > workspaces/w.json; test -s "$ROOT/home/credentials.json"
		echo renamed > config.tmp; chmod 600 config.tmp; mv config.tmp config.json
		mkdir -p .pulumi/stacks; echo state > .pulumi/stacks/s.json; ln -s s.json .pulumi/stacks/link`)
	for file, want := range map[string]string{
		"credentials.json": "token", "workspaces/w.json": "stack", "config.json": "renamed", "templates/kept": "kept",
		".pulumi/stacks/s.json": "state", ".pulumi/stacks/link": "state",
	} {
		assert.Equal(t, want, read(t, "home/"+file), file)
	}
	info, err := os.Stat("home/config.json")
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode())

	script(t, `true`)
	assert.FileExists(t, "home/credentials.json")
	script(t, `rm "$PULUMI_HOME/credentials.json"`)
	assert.NoFileExists(t, "home/credentials.json", "a logout")
}

func TestAnAbandonedFolderIsSavedButLogsNobodyOut(t *testing.T) {
	root := machine(t)
	write(t, "home/credentials.json", "token")
	write(t, "tmp/holdfast-run-1/home/new", "written")
	write(t, "tmp/holdfast-run-1/run.json", `{"RealHome": "`+root+`/home"}`)
	script(t, "true")
	assert.Equal(t, "written", read(t, "home/new"))
	assert.FileExists(t, "home/credentials.json")
}

func TestWhatCannotBeSavedStaysAndIsNamed(t *testing.T) {
	machine(t)
	code, err := run(t, []string{"sh", "-ec", `mkdir "$PULUMI_HOME/x"; echo state > "$PULUMI_HOME/x/f"; touch home/x`})
	assert.Equal(t, 1, code)
	kept, _ := filepath.Glob("tmp/*/home/x/f")
	require.Len(t, kept, 1)
	assert.ErrorContains(t, err, filepath.Dir(filepath.Dir(kept[0])))
}

func TestAValidCachedSchemaStaysValid(t *testing.T) {
	machine(t)
	write(t, "home/plugins/resource-aa-v1.0.0/pulumi-resource-aa", "")
	write(t, "home/plugins/resource-bb-v1.0.0/pulumi-resource-bb", "")
	for file, age := range map[string]time.Duration{"aa-1.0.0-0123456789ab.json": 0, "bb-1.0.0.json": time.Hour} {
		write(t, "home/schemas/"+file, "{}")
		require.NoError(t, os.Chtimes("home/schemas/"+file, time.Time{}, time.Now().Add(-age)))
	}
	time.Sleep(20 * time.Millisecond) // File times are coarse.
	assert.Equal(t, "aa-1.0.0-0123456789ab.json",
		script(t, `cd "$PULUMI_HOME/schemas"; find . -type f -newer "$PULUMI_HOME/plugins/resource-aa-v1.0.0" | cut -c3-`))
}

func TestAProviderCopiedIntoTheRunIsReported(t *testing.T) {
	machine(t)
	code, err := run(t, []string{"sh", "-ec", `mkdir "$PULUMI_HOME/plugins/resource-late-v1.0.0"`})
	assert.Equal(t, 1, code)
	assert.ErrorContains(t, err, `"late" was put into the run's own plugin cache`)
}

func TestOnlyCommandsThatDeployNothingGetTheRealHome(t *testing.T) {
	root := machine(t)
	for args, want := range map[string]bool{
		"plugin install resource a 1.0.0": true, "--non-interactive -C . install": true, "--color=never login": true,
		"up": false, "-s stack up": false, "-C stack up": false, "plugin run x": false, "env run e -- x": false, "": false,
	} {
		code, err := run(t, append([]string{"pulumi"}, strings.Fields(args)...))
		require.NoError(t, err)
		require.Zero(t, code)
		assert.Equal(t, want, read(t, "seen") == root+"/home", args)
	}
}

func TestProvidersThatAProjectLoadsByPathAreRefused(t *testing.T) {
	const plugins = "plugins:\n  providers:\n    - {name: a, path: ./a}\n"
	for name, c := range map[string]struct {
		files        map[string]string
		dir, command string
		refused      string
	}{
		"plugins":       {files: map[string]string{"Pulumi.yaml": plugins}, refused: "a"},
		"from below":    {files: map[string]string{"Pulumi.yml": plugins, "x/y/z": ""}, dir: "x/y", refused: "a"},
		"-C":            {files: map[string]string{"p/Pulumi.yaml": plugins}, command: "pulumi up -C p", refused: "a"},
		"-C joined":     {files: map[string]string{"p/Pulumi.yaml": plugins}, command: "pulumi -Cp up", refused: "a"},
		"-C bundled":    {files: map[string]string{"p/Pulumi.yaml": plugins}, command: "pulumi up -yC p", refused: "a"},
		"--cwd":         {files: map[string]string{"p/Pulumi.yaml": plugins}, command: "true up --cwd=p", refused: "a"},
		"-C elsewhere":  {files: map[string]string{"Pulumi.yaml": plugins, "p/Pulumi.yaml": "name: p"}, command: "pulumi up --cwd p"},
		"C in a value":  {files: map[string]string{"Pulumi.yaml": plugins, "p/Pulumi.yaml": ""}, command: "pulumi up -mCp", refused: "a"},
		"JSON with BOM": {files: map[string]string{"Pulumi.json": "\ufeff" + `{"packages": {"a": "./a"}}`}, refused: "a"},
		"packages": {files: map[string]string{
			"Pulumi.yaml": "packages:\n  a: {source: ./a}\n  aws: aws@7.0.0\n  git: example.invalid/org/repo\n",
			"aws/file":    "", "a/PulumiPlugin.yaml": "packages: {b: ../b, a: ./a}",
		}, refused: "a,b"},
	} {
		t.Run(name, func(t *testing.T) {
			machine(t)
			for file, text := range c.files {
				write(t, file, text)
			}
			t.Chdir("./" + c.dir)
			command := []string{"pulumi", "up"}
			if c.command != "" {
				command = strings.Fields(c.command)
			}
			if c.refused != "" {
				code, err := run(t, command)
				assert.Equal(t, 1, code)
				for name := range strings.SplitSeq(c.refused, ",") {
					assert.ErrorContains(t, err, "--exempt "+name)
				}
				assert.NoFileExists(t, os.Getenv("ROOT")+"/seen")
			}
			code, err := run(t, command, c.refused)
			assert.NoError(t, err)
			assert.Zero(t, code)
		})
	}
}

func TestOnlyAFreshMachineInstallsBeforeTheRun(t *testing.T) {
	machine(t)
	t.Setenv("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "")
	write(t, "Pulumi.yaml", "name: p")
	write(t, "bin/pulumi", "#!/bin/sh\necho \"$1\" >> calls; mkdir -p home/plugins/resource-aa-v1.0.0\n")
	for range 2 {
		_, err := run(t, []string{"pulumi", "up"})
		require.NoError(t, err)
	}
	assert.Equal(t, "plugin\nup\nup", read(t, "calls"))
}

func TestBadInputIsNamed(t *testing.T) {
	machine(t)
	_, err := run(t, []string{"true"}, "a b")
	assert.ErrorContains(t, err, `--exempt takes provider names`)
	code, err := run(t, []string{"no-such-command"})
	assert.Equal(t, 127, code)
	assert.ErrorContains(t, err, `cannot run "no-such-command"`)
	write(t, "Pulumi.yaml", "plugins: [")
	_, err = run(t, []string{"true"})
	assert.ErrorContains(t, err, "Pulumi.yaml")
	t.Setenv(project.ExemptVariable, "*")
	_, err = run(t, []string{"true"})
	assert.ErrorContains(t, err, project.ExemptVariable)
}
