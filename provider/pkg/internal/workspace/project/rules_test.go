package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rulesProject makes a project whose files each hold one rule, with the file's name as its reason.
func rulesProject(t *testing.T, files ...string) string {
	root := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "src"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(root, "Pulumi.yaml"), []byte("name: p\n"), 0o600))
	for _, name := range files {
		text := "rules: [{resource: 'a:b:C', then: deny, reason: " + name + "}]"
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	return root
}

func TestLoadRulesFindsTheFile(t *testing.T) {
	root := rulesProject(t, "holdfast.yaml", "holdfast.yaml.bak", "prod.yaml", "src/prod.yaml")
	for explicit, want := range map[string]string{
		"": "holdfast.yaml", " ": "holdfast.yaml", "prod.yaml": "prod.yaml",
		filepath.Join(root, "src", "prod.yaml"): "src/prod.yaml",
	} {
		for _, dir := range []string{root, filepath.Join(root, "src")} {
			rules, err := rulesFrom(explicit, dir)
			require.NoError(t, err)
			require.Len(t, rules.All(), 1)
			assert.Equal(t, want, rules.All()[0].Reason)
		}
	}
}

func TestLoadRulesWithNoFile(t *testing.T) {
	for _, dir := range []string{rulesProject(t), t.TempDir()} {
		rules, err := rulesFrom("", dir)
		require.NoError(t, err)
		assert.Empty(t, rules.All())
	}
}

func TestLoadRulesOutsideAProject(t *testing.T) {
	root := rulesProject(t, "holdfast.yaml")
	require.NoError(t, os.Remove(filepath.Join(root, "Pulumi.yaml")))
	rules, err := rulesFrom("", root)
	require.NoError(t, err)
	assert.Len(t, rules.All(), 1)
}

func TestLoadRulesRefusesNearMisses(t *testing.T) {
	for _, name := range []string{"holdfast.yml", "Holdfast.yaml", ".holdfast.yaml", "holdfast.yaml.txt", "src/holdfast.yaml"} {
		root := rulesProject(t, name)
		_, err := rulesFrom("", filepath.Join(root, "src"))
		assert.ErrorContains(t, err, filepath.Join(root, name)+" is not read")
		_, err = rulesFrom(name, root)
		assert.NoError(t, err)
	}
	_, err := rulesFrom("", rulesProject(t, "holdfast.yaml", "holdfast.yml"))
	assert.ErrorContains(t, err, "holdfast.yml is not read")
}

func TestLoadRulesRefusesWhatItCannotRead(t *testing.T) {
	root := rulesProject(t, "prod.yaml")
	_, err := rulesFrom("prod.yml", root)
	assert.Regexp(t, `HOLDFAST_RULES.*prod\.yml.*did you mean "prod\.yaml"`, err)
	_, err = rulesFrom("src", root)
	assert.ErrorContains(t, err, "HOLDFAST_RULES")

	require.NoError(t, os.WriteFile(filepath.Join(root, "big"), []byte(strings.Repeat("\n", 2<<20)), 0o600))
	_, err = rulesFrom("big", root)
	assert.ErrorContains(t, err, "limit of 1 MiB")

	require.NoError(t, os.Symlink("gone", filepath.Join(root, "holdfast.yaml")))
	_, err = rulesFrom("", root)
	assert.ErrorContains(t, err, "cannot read holdfast.yaml")
}

func TestTheRulesAreThoseOfTheProjectThatRuns(t *testing.T) {
	project, program := rulesProject(t, "holdfast.yaml", "prod.yaml"), t.TempDir()
	for _, explicit := range []string{"", "prod.yaml", filepath.Join(project, "prod.yaml")} {
		rules, err := rulesFrom(explicit, filepath.Join(project, "src"), program)
		require.NoError(t, err)
		assert.Equal(t, project, rules.Dir)
	}
	// The Automation API makes up a project for an inline program.
	rules, err := rulesFrom("", rulesProject(t), project)
	require.NoError(t, err)
	assert.Equal(t, project, rules.Dir)
}

func TestRulesThatAreLostAfterInitStopTheRun(t *testing.T) {
	root := rulesProject(t)
	require.NoError(t, os.Mkdir(filepath.Join(root, ".holdfast"), 0o700))
	_, err := rulesFrom("", filepath.Join(root, "src"))
	require.ErrorIs(t, err, ErrRulesLost)
	for text, lost := range map[string]bool{"": true, "\n": true, "\xff\xfe\r\x00\n\x00": true, "# Ours.\nrules:\n": false, "rules: []": false, "# Ours.\n": true} {
		require.NoError(t, os.WriteFile(filepath.Join(root, RulesFile), []byte(text), 0o600))
		_, err := rulesFrom("", root)
		assert.Equal(t, lost, err != nil, "%q: %v", text, err)
	}
}
