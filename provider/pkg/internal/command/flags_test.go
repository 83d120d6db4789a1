package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
)

func TestEachFlagGoesWhereItBelongs(t *testing.T) {
	d, err := parseFlags("up", strings.Fields(
		"-yfC infra --allow **::a --allow=**::b -s prod -m --yes --refresh --continue-on-error --plan p.json -t urn --ignore-protect --format=json -rv3"))
	require.NoError(t, err)
	assert.Equal(t, []any{[]string{"**::a", "**::b"}, report.JSON, true, "infra", "prod", "--yes"},
		[]any{d.args.Values("allow"), d.format, d.yes(), d.dir(), d.args.LastValue("stack"), d.args.LastValue("message")})
	assert.Equal(t, strings.Fields("-C infra -s prod --refresh -t urn -r -v3"), d.preview)
	assert.Equal(t, strings.Fields("-C infra -s prod --refresh --continue-on-error --plan p.json -t urn -r -v3"), d.update)
	for args, says := range map[string]string{"--allow": "needs a value", "--format xml": "the formats are", "--remote": "cannot guard", "--strict": "in any case"} {
		_, err := parseFlags("up", strings.Fields(args))
		assert.ErrorContains(t, err, says)
	}
}

func TestAFollowUpGetsTheFlagsThatItsCommandTakes(t *testing.T) {
	d, err := parseFlags("up", strings.Fields("-C infra --config-file prod.yaml -t urn --policy-pack pack --refresh"))
	require.NoError(t, err)
	assert.Equal(t, strings.Fields("-C infra --config-file prod.yaml"), d.followUpRefresh)
	assert.Equal(t, strings.Fields("-C infra --config-file prod.yaml --policy-pack pack"), d.followUpUpdate)
}

func TestABooleanFlagIsReadAsPulumiReadsIt(t *testing.T) {
	for args, want := range map[string]bool{
		"--yes": true, "-y": true, "-fy": true, "--yes=T": true, "-y=1": true,
		"--yes=0": false, "--yes=False": false, "-y=f": false, "-fy=false": false, "--yes --yes=F": false, "--remote=false --strict=0": false,
	} {
		f, err := parseFlags("up", strings.Fields(args))
		require.NoError(t, err, args)
		assert.Equal(t, want, f.yes(), args)
	}
	f, err := parseFlags("up", strings.Fields("--json=0 --non-interactive=true --help=false"))
	require.NoError(t, err)
	assert.Equal(t, []bool{false, true, false}, []bool{f.args.JSON(), f.args.IsOn("non-interactive"), f.args.IsOn("help")})
	for _, args := range []string{"--yes=no", "--yes=", "-j=maybe"} {
		_, err := parseFlags("up", []string{args})
		assert.ErrorContains(t, err, "neither true nor false", args)
	}
	t.Setenv("PULUMI_OPTION_REMOTE", "true")
	_, err = parseFlags("up", nil)
	assert.ErrorContains(t, err, "cannot guard")
}

// No word may be made up, and the preview has no flag that the update lacks, but for those that write a file.
func FuzzDeployment(f *testing.F) {
	f.Add("-yfC infra --allow a -m -f --plan=p -- - -= -y=false")
	f.Fuzz(func(t *testing.T, line string) {
		d, err := parseFlags("up", strings.Fields(line))
		if err != nil {
			return
		}
		if !strings.Contains(line, "--save-plan") && !strings.Contains(line, "--import-file") {
			require.Subset(t, d.update, d.preview)
		}
		for _, word := range slices.Concat(d.preview, d.update) {
			require.Contains(t, line, strings.TrimPrefix(word, "-"))
		}
	})
}
