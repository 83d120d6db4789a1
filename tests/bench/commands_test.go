package bench

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// up gives each run one port to update, so that both have something to preview and to apply.
func (w *workload) up(b *testing.B, results *table) {
	s, edits := w.stock, 0
	s.Edit(`port0: {type: "openstack:networking:Port", properties: {`, `port0: {type: "openstack:networking:Port", properties: {description: edit0, `)
	contender := func(wall *sample, args ...string) func() {
		return func() {
			edits++
			s.Edit(fmt.Sprintf("edit%d,", edits-1), fmt.Sprintf("edit%d,", edits))
			wall.time(s, s.Exec(harness.Holdfast(b), args...)).Succeeds()
			require.Equal(b, fmt.Sprint("edit", edits), s.Output("port0", "description"))
		}
	}
	var plain, bound sample
	inTurn(rounds(9), contender(&plain, "run", "--", "pulumi", "up", "--yes"), contender(&bound, "up", "--yes"))
	results.compare("`holdfast up` on 1,000 resources, against `holdfast run -- pulumi up --yes`", seconds, plain, bound, 1.10)

	s.Edit(fmt.Sprintf("description: edit%d, ", edits), "")
	s.Up().Succeeds()
}

func (w *workload) status(b *testing.B, results *table) {
	contenders := func(size int, export, status *sample) []func() {
		s := w.copyOfSize(b, size)
		return []func(){func() { export.time(s, s.Command("stack", "export")).Succeeds() }, func() {
			result := status.time(s, s.Exec(harness.Holdfast(b), "status", "--format", "json"))
			var found struct{ Rules []struct{ Matches int } }
			require.NoError(b, json.Unmarshal([]byte(result.Stdout), &found), result.Text())
			require.Len(b, found.Rules, 500)
			require.Equal(b, size, found.Rules[0].Matches)
		}}
	}
	var smallExport, small, export, large sample
	inTurn(rounds(3), slices.Concat(contenders(1_000, &smallExport, &small), contenders(10_000, &export, &large))...)
	results.compare("`holdfast status` at 10,000 resources and 500 rules, against `pulumi stack export`", seconds, export, large, 2)
	results.compare("The same, against its own at 1,000", seconds, small, large, 10)
}

// copyOfSize returns a stack with that many security group rules in its state, one in its program, and no cloud.
func (w *workload) copyOfSize(b *testing.B, size int) *harness.Stack {
	s, model := harness.New(b).Without("GOGC", "GOMEMLIMIT"), w.ours.Resource("rule0")
	s.UseGuarded()
	w.program(s, 0, w.rules[:1])
	s.EditState(func(d *apitype.DeploymentV3) {
		d.Resources = slices.DeleteFunc(w.ours.Export().Resources, func(r apitype.ResourceV3) bool { return r.Type.Package() == "openstack" })
		for i := range size {
			d.Resources = append(d.Resources, rule{id: madeUpID(i), port: i}.state(model, fmt.Sprint("rule", i)))
		}
	})
	return withRules(s)
}
