package compatibility

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func read(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func holdfast(t *testing.T, args string) harness.Result {
	s := harness.New(t)
	require.NoError(t, os.CopyFS(s.Dir, os.DirFS("testdata")))
	return s.Run(s.Exec(harness.Holdfast(t), strings.Fields(args)...))
}

func TestFlags(t *testing.T) {
	for line := range strings.Lines(read(t, "flags.tsv")) {
		command, flag, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		holdfast(t, command+" --help").Succeeds().Says(flag + " ")
	}
}

func TestExitCodes(t *testing.T) {
	for line := range strings.Lines(read(t, "exits.tsv")) {
		code, args, _ := strings.Cut(line, "\t")
		assert.Equal(t, code, strconv.Itoa(holdfast(t, args).Code), args)
	}
}

func TestTheReportForPrograms(t *testing.T) {
	var released, now any
	require.NoError(t, json.Unmarshal([]byte(read(t, "check.json")), &released))
	r := holdfast(t, "check preview.json --allow openstack:compute:Instance#userData --format json")
	require.NoError(t, json.Unmarshal([]byte(r.Stdout), &now))
	holds(t, "", released, now)
}

// holds lets a later release add fields, and give other advice in the same form.
func holds(t *testing.T, at string, released, now any) {
	require.IsType(t, released, now, at)
	switch released := released.(type) {
	case map[string]any:
		for key, value := range released {
			if !slices.Contains([]string{"remedies", "notes"}, key) {
				holds(t, at+"."+key, value, now.(map[string]any)[key])
				continue
			}
			if advice, given := now.(map[string]any)[key].([]any); given || !strings.HasPrefix(at, ".decisions") {
				require.NotEmpty(t, advice, at+"."+key)
				assert.IsType(t, value.([]any)[0], advice[0], at+"."+key)
			}
		}
	case []any:
		require.Len(t, now, len(released), at)
		for i, value := range released {
			holds(t, fmt.Sprint(at, "[", i, "]"), value, now.([]any)[i])
		}
	default:
		assert.Equal(t, released, now, at)
	}
}

// The resources of the stored stack are in no cloud, so a preview that read one would not pass.
func TestAStoredStackPreviewsWithNoChange(t *testing.T) {
	s := harness.New(t)
	s.Setenv(harness.OnCloud(t).Environ()...)
	s.Setenv("PULUMI_HOME="+s.Home, "PULUMI_BACKEND_URL=file://"+s.Backend)
	for _, name := range []string{"Pulumi.yaml", "holdfast.yaml", "state.json"} {
		s.WriteFile(name, read(t, "stack/"+name))
	}
	s.Pulumi("stack", "import", "--file", "state.json").Succeeds()
	unchanged := func(s *harness.Stack) {
		s.Preview().Leaves("net", "subnet", "port", "group", "rule").
			Decides("rule", "unchanged", "remoteIpPrefix").
			Decides("subnet", "same", "cidr").
			Decides("port", "keep", "deviceOwner")
	}
	s.UseGuarded()
	unchanged(s)
	s.UseStock()
	unchanged(s.Through(harness.Holdfast(t), "run", "--"))
}
