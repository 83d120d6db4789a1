package bench

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const (
	resources = 1000
	ports     = 10 // the rest are security group rules
	groupSize = 33
	prefix    = "10.0.0.0/8"
)

type rule struct {
	id, group string
	port      int
}

// A workload is one program, deployed once with each provider. The two stacks share the rules, and have their own ports.
type workload struct {
	tenant      *tenant
	neutron     *counter
	rules       []rule
	stock, ours *harness.Stack
}

func newWorkload(b *testing.B) *workload {
	w := &workload{tenant: newTenant(b), rules: make([]rule, resources-ports)}
	w.neutron = newCounter(b, w.tenant.Cloud)
	group := w.tenant.newGroup()
	for i := range w.rules {
		w.rules[i] = rule{id: madeUpID(i), group: group, port: 1000 + i}
	}
	w.stock = w.deploy(b, harness.Stock(b), rule{group: group, port: 1})
	w.ours = w.deploy(b, harness.Provider(b), rule{group: group, port: 2})
	return w
}

func madeUpID(i int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", i) }

// realize makes the rules in the cloud. Only a refresh needs that: other previews are checked not to ask for them.
func (w *workload) realize() {
	for rules := range slices.Chunk(w.rules, groupSize) {
		group := w.tenant.newGroup()
		for i := range rules {
			rules[i].group = group
		}
		w.tenant.newRules(rules)
	}
	w.copyRules(w.stock)
	w.copyRules(w.ours)
}

// deploy has the plugin create the ports and one rule.
func (w *workload) deploy(b *testing.B, plugin string, model rule) *harness.Stack {
	s := harness.OnCloud(b)
	// The tenant deletes everything in a fraction of the time that a destroy would take.
	b.Cleanup(func() { s.EditState(func(d *apitype.DeploymentV3) { d.Resources = nil }) })
	s.Install("openstack", harness.OpenStackVersion, harness.Build(b, "./tests/bench/meter"))
	s = s.Without("GOGC", "GOMEMLIMIT").With("OS_PROJECT_NAME="+w.tenant.name, "METER_PLUGIN="+plugin, "METER_LOG="+meterLog(s))

	w.program(s, ports, []rule{model})
	s.Up("--parallel", "16").Succeeds()
	w.copyRules(s)
	return s
}

// copyRules puts every rule in the program, and gives it a copy of the state that the provider wrote for the first.
func (w *workload) copyRules(s *harness.Stack) {
	model := s.Resource("rule0")
	s.EditState(func(d *apitype.DeploymentV3) {
		d.Resources = slices.DeleteFunc(d.Resources, func(r apitype.ResourceV3) bool { return r.Type == model.Type })
		for i, r := range w.rules {
			d.Resources = append(d.Resources, r.state(model, fmt.Sprint("rule", i)))
		}
	})
	w.program(s, ports, w.rules)
}

func meterLog(s *harness.Stack) string { return filepath.Join(s.Backend, "meter.log") }

func (r rule) state(model apitype.ResourceV3, name string) apitype.ResourceV3 {
	s := model
	s.URN, s.ID = model.URN.Rename(name), resource.ID(r.id)
	s.Inputs, s.Outputs = maps.Clone(model.Inputs), maps.Clone(model.Outputs)
	for _, properties := range []map[string]any{s.Inputs, s.Outputs} {
		properties["securityGroupId"], properties["portRangeMin"], properties["portRangeMax"] = r.group, r.port, r.port
	}
	s.Outputs["id"] = r.id
	return s
}

func (w *workload) program(s *harness.Stack, ports int, rules []rule) {
	var text strings.Builder
	fmt.Fprintf(&text, "name: %s\nruntime: yaml\nconfig:\n  openstack:endpointOverrides: {value: {network: %q}}\nresources:\n",
		harness.Project, w.neutron.url+"/v2.0/")
	for i := range ports {
		fmt.Fprintf(&text, "  port%d: {type: \"openstack:networking:Port\", properties: {networkId: %q, deviceOwner: before}}\n", i, w.tenant.network)
	}
	for i, r := range rules {
		fmt.Fprintf(&text, "  rule%d: {type: \"openstack:networking:SecGroupRule\", properties: {securityGroupId: %q, direction: ingress, "+
			"ethertype: IPv4, protocol: tcp, portRangeMin: %d, portRangeMax: %[3]d, remoteIpPrefix: %q}}\n", i, r.group, r.port, prefix)
	}
	s.WriteFile("Pulumi.yaml", text.String())
}
