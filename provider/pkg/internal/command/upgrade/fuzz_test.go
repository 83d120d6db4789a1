package upgrade

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
)

func FuzzUpgrade(f *testing.F) {
	const disk, tier = "cloud:sql:Disk", "cloud:sql:Tier"
	inputs := `"disks": {"type": "array", "items": {` + ref(disk) + `}}, "tier": {` + ref(tier) + `}`
	f.Add(schema(inputs, object(disk, `"zone": {`+str+`}, "copy": {`+ref(disk)+`}`), enum(tier, "a", "b")),
		schema(inputs, object(disk, `"zone": {`+forcing+`, "default": "x"}`), enum(tier, "A")),
		export(db, `"inputs": {"tier": "a", "disks": [{"zone": `+secret+`}]}`))
	f.Add(`{"name": "cloud", "resources": {"": {}}}`, schema(""), "")
	f.Fuzz(func(t *testing.T, before, after, exported string) {
		from, fromErr := ReadSchema(strings.NewReader(before))
		to, toErr := ReadSchema(strings.NewReader(after))
		if fromErr != nil || toErr != nil {
			return
		}
		state, _ := ReadState(strings.NewReader(exported)) // With none, the schemas are still compared.
		if same, err := Check(from, from, state, &report.AllowList{}); err == nil {
			require.NotEqual(t, report.Blocked, same.Status, "an upgrade to the same schema")
		}
		found, err := Check(from, to, state, &report.AllowList{})
		if err != nil {
			found = report.OfFailure("holdfast upgrade", err)
		}
		for _, format := range report.Formats() {
			var out bytes.Buffer
			require.NoError(t, found.Write(&out, report.Format(format)))
			require.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x7f]|##\[`, out.String())
			require.True(t, format != "json" || json.Valid(out.Bytes()))
		}
	})
}
