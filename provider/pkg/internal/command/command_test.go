package command

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func invoke(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	root := newRootCommand("1.2.3", rules.CatalogOfFiles(catalog))
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&errs)
	return execute(root), out.String(), errs.String()
}

func TestGoldenReports(t *testing.T) {
	for name, c := range map[string]struct {
		args string
		code int
	}{
		"check":   {"check testdata/preview.json --allow openstack:compute:Instance#userData --allow **::typo", 2},
		"failed":  {"check testdata/failed.json", 1},
		"upgrade": {"upgrade testdata/old.json testdata/new.json --state testdata/state.json --allow cloud:**#diskType", 2},
	} {
		for _, format := range report.Formats() {
			t.Run(name+"/"+format, func(t *testing.T) {
				code, stdout, stderr := invoke("", append(strings.Fields(c.args), "--format", format)...)
				assert.Equal(t, c.code, code)
				assert.NotContains(t, stdout+stderr, "planted")
				assert.Equal(t, code == 1, stderr != "")
				if format == "text" {
					stdout += stderr
				}
				golden := filepath.Join("testdata", name+"."+format+".golden")
				if *update {
					require.NoError(t, os.WriteFile(golden, []byte(stdout), 0o644))
				}
				want, err := os.ReadFile(golden)
				require.NoError(t, err)
				assert.Equal(t, string(want), stdout)
			})
		}
	}
}

func TestCheckReadsWhatPowerShellPipes(t *testing.T) {
	_, want, _ := invoke("", "check", "testdata/preview.json")
	plain, err := os.ReadFile("testdata/preview.json")
	require.NoError(t, err)
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(string(plain), "\n", "\r\n"))
	require.NoError(t, err)
	for _, args := range [][]string{{"check"}, {"check", "-"}} {
		code, got, _ := invoke(saved, args...)
		assert.Equal(t, 2, code)
		assert.Equal(t, want, got)
	}
}

func TestExitCodesAndMessages(t *testing.T) {
	const schemas = "upgrade testdata/old.json testdata/new.json"
	for args, c := range map[string]struct {
		code int
		says string
	}{
		"--version":             {0, "1.2.3"},
		"completion zsh":        {0, "#compdef holdfast"},
		"check --help":          {0, "Examples:"},
		"chekc":                 {1, "Did you mean this?"},
		"check":                 {1, "standard input: it is empty"},
		"check a b":             {1, "name one preview"},
		"check missing.json":    {1, "missing.json: "},
		"check testdata":        {1, "testdata: "},
		"check --format xml":    {1, "the formats are text, json, markdown, github"},
		"check --allow db":      {1, `--allow: "db" is not a selector`},
		"upgrade one.json":      {1, "name two schemas"},
		"upgrade - -":           {1, "only one file"},
		schemas:                 {2, "5 blocking"},
		schemas + " --state=":   {1, "--state needs"},
		schemas + " --state no": {1, "no: "},

		"__complete check --format m":                      {0, "markdown"},
		"check testdata/state.json":                        {1, "not the output of `pulumi preview --json`"},
		"check testdata/preview.json --allow openstack:**": {2, "hides the steps of a replacement"},
		"upgrade testdata/new.json testdata/new.json":      {0, "no change"},
		"upgrade testdata/old.json testdata/state.json":    {1, "testdata/state.json: "},
	} {
		t.Run(args, func(t *testing.T) {
			code, stdout, stderr := invoke("", strings.Fields(args)...)
			assert.Equal(t, c.code, code)
			assert.Contains(t, stdout+stderr, c.says)
		})
	}
}

func catalog(provider string) []byte {
	data, _ := os.ReadFile(filepath.Join("..", "..", "declarations", provider+".yaml")) // Most providers have none.
	return data
}
