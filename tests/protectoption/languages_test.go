package protectoption

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const goProgram = "./tests/internal/fixture/program"

// sdk installs Pulumi's SDK for a language, and returns its folder.
func sdk(t *testing.T, language string) string {
	out, err := exec.Command(harness.Root("tools", "release", "sdks"), "tools", language).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return harness.Root(".cache", "sdk", language)
}

func TestEachSDKKeepsItsOwnOptions(t *testing.T) {
	t.Parallel()
	for language, command := range map[string]func(project) string{
		"go":     func(p project) string { return "'" + harness.Build(p.t, goProgram) + "'" },
		"python": func(p project) string { return "'" + sdk(p.t, "python") + "/bin/python' main.py" },
		"nodejs": func(p project) string {
			require.NoError(p.t, os.Symlink(filepath.Join(sdk(p.t, "nodejs"), "node_modules"), filepath.Join(p.Dir, "node_modules")))
			return `node node_modules/@pulumi/pulumi/cmd/run --project app --stack test --monitor "$PULUMI_MONITOR" --engine "$PULUMI_ENGINE" .`
		},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			require.NoError(t, os.CopyFS(p.Dir, os.DirFS("testdata")))
			p.Install("kit", "1.0.0", harness.Build(t, goProgram))
			p.runs(command(p))
			p.init("native@1.0.0")
			p.Rules(protectDB)
			p.Up().Succeeds().Says("hook ran for db")
			assert.Equal(t, map[string]string{
				"db": byRule, "child": nothing, "grandchild": nothing, "late-child": nothing, "own-child": byProgram,
				"db-own": byProgram, "group": byProgram, "db-in-group": byProgram,
				"db-set": byProgram, "db-dropped": byRule,
				"kit": nothing, "db-in-kit": byRule, "child-in-kit": nothing, "own-child-in-kit": byProgram,
			}, p.protections())
			assert.Equal(t, "transformed", p.Input("db-dropped", "label"))
		})
	}
}

func TestTheRunFailsIfTheShimDies(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.Install("kit", "1.0.0", harness.Build(t, goProgram))
	p.runs(`kill -9 "$HOST_PARENT"; '` + harness.Build(t, goProgram) + "'")
	p.init("native@1.0.0")
	p.Up().Fails()
	assert.Empty(t, p.Resources())
}

func TestTheShimIsTransparentToTheHostThatTheProjectNames(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.WriteFile("Pulumi.yaml", "name: app\nruntime: own\nplugins:\n  languages:\n    - {name: own, path: host}\n")
	p.WriteFile("host/pulumi-language-own", `#!/bin/sh
trap 'echo "signalled $1"; echo "$2" >&2; exit 7' TERM
echo 1
kill -TERM "$PPID"
for _ in $(seq 600); do sleep 0.1; done
`)
	require.NoError(t, os.Chmod(filepath.Join(p.Dir, "host", "pulumi-language-own"), 0o755))
	p.init()
	r := p.Run(p.Exec(filepath.Join(p.Dir, ".holdfast", "_program", "pulumi-language-own"), "first one", "second"))
	assert.Regexp(t, `^\d{2,}\nsignalled first one\n$`, r.Stdout)
	assert.Equal(t, "second\n", r.Stderr)
	assert.Equal(t, 7, r.Code)
}
