package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/loss"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// extended reads a project's file, which extends policy/shared.yaml. more are the names and texts of other files.
func extended(t *testing.T, shared, own string, more ...string) (rules.Rules, error) {
	dir := t.TempDir()
	files := append(more, "holdfast.yaml", "extends: [policy/shared.yaml]\n"+own, "policy/shared.yaml", shared)
	for i := 0; i < len(files); i += 2 {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, files[i])), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600))
	}
	return rulesFrom("", dir)
}

const db = resource.URN("urn:pulumi:a::b::c:index:Database::db")

func rulesFor(verdicts string) string {
	var all []string
	for verdict := range strings.FieldsSeq(verdicts) {
		all = append(all, `{resource: "**::db", then: `+strings.Replace(verdict, "backup", "backup, run: [dump]", 1)+"}")
	}
	return "rules: [" + strings.Join(all, ", ") + "]"
}

func TestAnAllowRuleLiftsOnlyTheRulesOfItsFile(t *testing.T) {
	for _, c := range []struct {
		shared, own, protectedBy string
		allowed                  bool
		backups                  int
	}{
		{"protect", "allow", "policy/shared.yaml:1", false, 0},
		{"allow", "protect", "holdfast.yaml:2", false, 0},
		{"allow protect", "protect", "holdfast.yaml:2", false, 0},
		{"allow protect", "", "", true, 0},
		{"allow protect", "allow protect", "", true, 0},
		{"deny", "allow", "", false, 0},
		{"allow", "deny", "", false, 0},
		{"backup", "allow", "", true, 1},
		{"allow backup", "backup", "", true, 1},
		{"backup backup", "backup", "", false, 2},
	} {
		all, err := extended(t, rulesFor(c.shared), rulesFor(c.own))
		require.NoError(t, err)
		judge := loss.NewJudge(all, nil, nil)
		found := judge.Assess(loss.Question{Resource: &stack.Resource{URN: db}, Causes: []resource.PropertyPath{loss.AnyCause}})
		assert.Equal(t, []any{c.protectedBy, c.allowed, c.backups}, []any{found.ProtectedBy, found.Allowed(), len(found.BackupRules)}, "%v", c)
		assert.Equal(t, c.protectedBy != "", judge.RuleSettingProtectOption(db) != nil, "%v", c)
	}
}

func TestSameAndExemptUndoNoSharedRule(t *testing.T) {
	const own = "rules: [{resource: '**::db#size', then: same}]\nexempt: [c]"
	for shared, stands := range map[string]bool{`rules: [{resource: "**::db#size", then: deny}]`: false, rulesFor("allow"): true} {
		all, err := extended(t, shared, own)
		require.NoError(t, err)
		m := rules.Matcher{Rules: rules.NewIndex(all, nil).RulesFor(db), Olds: resource.PropertyMap{"size": resource.NewProperty(1.0)}}
		same, err := m.Same(values.DifferenceAt(nil, m.Olds, nil, resource.PropertyPath{"size"}))
		require.NoError(t, err)
		assert.Equal(t, []bool{stands, stands}, []bool{same != nil, all.Exempt != nil}, shared)
	}
}

func TestASiblingUndoesNoSharedRuleEither(t *testing.T) {
	all, err := extended(t, "extends: [a.yaml, b.yaml]\nexempt: [late]", rulesFor("protect"),
		"policy/a.yaml", "rules: []\nexempt: [sibling]", "policy/b.yaml", rulesFor("protect")+"\nexempt: [own]")
	require.NoError(t, err)
	assert.Equal(t, []string{"own"}, all.Exempt)
}

func TestSharedFilesAreFoundFromTheFileThatNamesThem(t *testing.T) {
	const base = `rules: [{resource: "**::db", then: backup, run: [./dump, ./out]}]`
	all, err := extended(t, "extends: [../base/a.yaml, ../base/a.yaml]", "", "base/a.yaml", base)
	require.NoError(t, err)
	require.Len(t, all.All(), 1)
	assert.Equal(t, "base/a.yaml:1", all.All()[0].Source)
	assert.True(t, strings.HasSuffix(all.All()[0].Run[0], filepath.Join("base", "dump")))

	edited, err := extended(t, "extends: [../base/a.yaml, ../base/a.yaml]", "", "base/a.yaml", base+"\n")
	require.NoError(t, err)
	assert.NotEqual(t, all.Checksum(), edited.Checksum())
}

func TestAMissingSharedScriptIsNotTakenFromTheProject(t *testing.T) {
	all, err := extended(t, "extends: [../base/a.yaml]", "", "base/a.yaml", `rules: [{resource: "**::db", then: backup, run: [sh, ./dump.sh, ./out]}]`)
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(all.All()[0].Run[1], filepath.Join("base", "dump.sh")))
	assert.Equal(t, "./out", all.All()[0].Run[2])
}

func TestAFaultyExtensionStopsTheRun(t *testing.T) {
	var chain []string
	for i := range 40 {
		chain = append(chain, fmt.Sprintf("policy/%d.yaml", i), fmt.Sprintf("extends: [%d.yaml]", i+1))
	}
	half := "rules: []\n#" + strings.Repeat("x", rules.MaxFileBytes/2)
	for shared, says := range map[string]string{
		"extends: [lost.yaml]":          "policy/shared.yaml:1: cannot read policy/lost.yaml",
		"extends: [../holdfast.yaml]":   "policy/shared.yaml:1: extending holdfast.yaml makes a circle",
		"extends: [0.yaml]":             "limit of 32 files",
		"extends: [half.yaml]\n" + half: "larger than the limit of 1 MiB",
		"rules: [{resource: '**::db', when: new == 1, then: backup, run: [a]}]": "no old or new",
		"":                           "holdfast.yaml:1: policy/shared.yaml is empty",
		"\nrules: [{then: protect}]": "policy/shared.yaml:2: the rule has no resource",
	} {
		_, err := extended(t, shared, "", append(chain, "policy/half.yaml", half)...)
		assert.ErrorContains(t, err, says)
	}
}
