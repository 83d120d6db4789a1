package bench

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/service"
)

// fork returns a copy of a stack's project and state, with the same plugins and services.
func fork(b *testing.B, s *harness.Stack) *harness.Stack {
	backend := b.TempDir()
	forked := s.With("PULUMI_BACKEND_URL=file://" + backend)
	forked.Dir, forked.Backend = b.TempDir(), backend
	require.NoError(b, os.CopyFS(forked.Dir, os.DirFS(s.Dir)))
	require.NoError(b, os.CopyFS(forked.Backend, os.DirFS(s.Backend)))
	if s.Service != nil {
		forked.Service = service.Start(b, harness.Project, harness.StackName)
		forked.Setenv("PULUMI_BACKEND_URL=" + forked.Service.URL)
		forked.EditState(func(d *apitype.DeploymentV3) { *d = s.Export() })
	}
	return forked
}

// afterInit returns a fork with the shims and the rules that `holdfast init` writes.
func afterInit(b *testing.B, s *harness.Stack) *harness.Stack {
	s = fork(b, s)
	s.Run(s.Exec(harness.Holdfast(b), "init", "--yes")).Succeeds()
	return s
}

// copiedID starts the ID of each copy.
const copiedID = "00000000-0000-4000-8000-"

// multiply puts n copies of the resource "copy0" in its place in the state, which takes far less time than to create them.
func multiply(s *harness.Stack, n int, vary func(i int, r *apitype.ResourceV3)) {
	model := s.Resource("copy0")
	s.EditState(func(d *apitype.DeploymentV3) {
		d.Resources = slices.DeleteFunc(d.Resources, func(r apitype.ResourceV3) bool { return r.URN == model.URN })
		for i := range n {
			r := model
			r.URN, r.ID = model.URN.Rename(fmt.Sprint("copy", i)), resource.ID(fmt.Sprintf("%s%012d", copiedID, i))
			r.Inputs, r.Outputs = maps.Clone(model.Inputs), maps.Clone(model.Outputs)
			r.Outputs["id"] = string(r.ID)
			vary(i, &r)
			d.Resources = append(d.Resources, r)
		}
	})
}

func ownPlugin(b *testing.B) func(size int) *harness.Stack {
	s := harness.New(b)
	return openStack(b, harness.Provider(b), strings.TrimSpace(s.Run(s.Exec(harness.Provider(b), "-version")).Succeeds().Stdout))
}

// openStack has a plugin create one security group rule, and returns what makes stacks of any number of them.
// Those are in no cloud.
func openStack(b *testing.B, plugin, version string) func(size int) *harness.Stack {
	cloud := harness.LocalCloud(b)
	neutron := watchNeutron(b, cloud)
	group := cloud.Call("POST", "network", "/v2.0/security-groups", `{"security_group": {"name": "bench"}}`).(map[string]any)["security_group"].(map[string]any)["id"]
	b.Cleanup(func() { cloud.Call("DELETE", "network", fmt.Sprint("/v2.0/security-groups/", group), "") })

	write := func(s *harness.Stack, size int) {
		var text strings.Builder
		fmt.Fprintf(&text, "name: %s\nruntime: yaml\nconfig:\n  openstack:endpointOverrides: {value: {network: %q}}\nresources:\n",
			harness.Project, neutron+"/v2.0/")
		for i := range size {
			fmt.Fprintf(&text, "  copy%d: {type: \"openstack:networking:SecGroupRule\", properties: {securityGroupId: %q, direction: ingress, "+
				"ethertype: IPv4, protocol: tcp, portRangeMin: %d, portRangeMax: %[3]d, remoteIpPrefix: 10.0.0.0/8}}\n", i, group, 1000+i)
		}
		s.WriteFile("Pulumi.yaml", text.String())
	}
	model := harness.OnCloud(b)
	model.Install("openstack", version, plugin)
	write(model, 1)
	model.Up().Succeeds()

	return func(size int) *harness.Stack {
		s := fork(b, model)
		multiply(s, size, func(i int, r *apitype.ResourceV3) {
			for _, properties := range []map[string]any{r.Inputs, r.Outputs} {
				properties["portRangeMin"], properties["portRangeMax"] = 1000+i, 1000+i
			}
		})
		write(s, size)
		return s
	}
}
