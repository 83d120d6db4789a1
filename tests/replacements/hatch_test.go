package replacements

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const ownHatch = "PULUMI_OPENSTACK_DISABLE_REPLACEMENTS="

func TestHatchUpdatesInPlace(t *testing.T) {
	t.Parallel()
	s := deployed(t, portProgram)
	s.Edit("team-red", "team-blue", "first", "second")

	s.With(hatch+" Yes ").Updates("nic").Decides("nic", "update", "deviceOwner").
		SaysOnce("holdfast: update deviceOwner").NeverSays("team-")
	assert.Equal(t, "team-blue", portOwner(t, s, "nic"))
	assert.Equal(t, "second", s.Output("nic", "description"))
	s.Preview().Leaves("nic")

	// The preview cannot know this value.
	s.Edit("second}}", `second, deviceId: "${holder.id}"}}
  holder: {type: "openstack:identity:Role"}`)
	s.With(ownHatch + "1").Updates("nic")
	assert.Equal(t, s.ID("holder"), harness.LocalCloud(t).Get("network", portPath(s, "nic"), "port.device_id"))
	stockPlan(s).Leaves("nic")
}

func TestWhatTheVariablesCover(t *testing.T) {
	t.Parallel()
	s := deployed(t, portProgram+`
spare: {type: "openstack:networking:Port", properties: {networkId: "${lan.id}", deviceOwner: team-red}}`)
	s.Edit("team-red", "team-blue")

	for _, c := range []struct {
		name       string
		env        []string
		nic, spare string
	}{
		{"a type", []string{hatch + "openstack:networking/port:Port"}, "update", "update"},
		{"another type", []string{hatch + "openstack:compute/*:*"}, "replace", "replace"},
		{"a list with a property", []string{hatch + "**::lan, **::spare#deviceOwner"}, "replace", "update"},
		{"the provider's own opens", []string{hatch + "false", ownHatch + "**::nic"}, "update", "replace"},
		{"the provider's own closes", []string{hatch + "true", ownHatch + "off"}, "replace", "replace"},
		{"an empty one is unset", []string{hatch + "true", ownHatch}, "update", "update"},
		{"another provider's", []string{"PULUMI_AZURE_NATIVE_DISABLE_REPLACEMENTS=true"}, "replace", "replace"},
		{"the hatch comes before deny", []string{hatch + "true", deny + "true"}, "update", "update"},
		{"deny of another property", []string{deny + "**::nic#deviceId"}, "replace", "replace"},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := s.For(t).With(c.env...).Preview()
			plan.Succeeds()
			assert.Equal(t, []string{c.nic, c.spare}, []string{plan.Op("nic"), plan.Op("spare")}, plan.String())
		})
	}

	for setting, says := range map[string]string{
		hatch + "enabled":            "PROVIDER_DISABLE_REPLACEMENTS",
		ownHatch + "nic":             "PULUMI_OPENSTACK_DISABLE_REPLACEMENTS",
		deny + "flase":               "PROVIDER_DENY_REPLACEMENTS",
		adopt + "true":               "HOLDFAST_ADOPT",
		"HOLDFAST_LIVE=never":        "HOLDFAST_LIVE",
		"HOLDFAST_RULES=absent.yaml": "absent.yaml",
		hatch + "**::nic#deviceId":   "holdfast: deny deviceOwner",
		deny + "**::nic#deviceOwner": "holdfast: deny deviceOwner",
	} {
		t.Run(setting, func(t *testing.T) { s.For(t).With(setting).Preview().Fails().Says(says) })
	}

	s.With(hatch+"treu").Refuses("nic", "spare").Says("PROVIDER_DISABLE_REPLACEMENTS")
	s.With(deny+"true").Refuses("nic", "spare").Says("holdfast: deny deviceOwner", "PROVIDER_DENY_REPLACEMENTS")
	assert.Equal(t, "team-red", portOwner(t, s, "nic"))

	one := s.With(hatch + "urn:pulumi:test::app::openstack:networking/port:Port::nic")
	one.Apply(one.Preview().Updates("nic").Replaces("spare"))

	s.Edit("first", "second")
	s.With(deny + "true").Updates("nic")
}

func TestHatchWhenTheAPIRefuses(t *testing.T) {
	t.Parallel()
	s := deployed(t, portProgram)
	tooLong := strings.Repeat("x", 300)

	s.Edit("team-red", tooLong, "first", "second")
	s.With(hatch + "true").FailsToUpdate("nic").Says("holdfast: update deviceOwner")
	assert.Equal(t, "team-red", s.Output("nic", "deviceOwner"))
	assert.Equal(t, "first", s.Output("nic", "description"), "Neutron refuses the whole request")

	// Taking the edit back is enough to recover.
	s.Edit(tooLong, "team-red")
	s.Keeps("nic")
	assert.Equal(t, "second", harness.LocalCloud(t).Get("network", portPath(s, "nic"), "port.description"))
	s.Preview().Leaves("nic")
}

func TestHatchWhenUpdateNeverSendsTheProperty(t *testing.T) {
	t.Parallel()
	s := deployed(t, `small: {type: "openstack:compute:Flavor", properties: {ram: 96, vcpus: 2, disk: 3, description: before}}`)

	s.Edit("vcpus: 2", "vcpus: 4", "before", "after")
	s.With(hatch+"true").Refuses("small").Says("deny vcpus", "never sends")
	assert.EqualValues(t, 2, s.Output("small", "vcpus"))

	s.Replaces("small").NeverSays("DISABLE_REPLACEMENTS")
	assert.EqualValues(t, 4, s.Output("small", "vcpus"))
}

func TestHatchRefusesWhatCannotWork(t *testing.T) {
	t.Parallel()
	s := deployed(t, `
one: {type: "openstack:identity:Project"}
two: {type: "openstack:identity:Project"}
limits: {type: "openstack:compute:QuotaSetV2", properties: {projectId: "${one.id}", cores: 3}}
firewall: {type: "openstack:networking:SecGroup"}
ping: {type: "openstack:networking:SecGroupRule", properties: {securityGroupId: "${firewall.id}", direction: ingress, ethertype: IPv4, protocol: icmp}}`)
	hatched := s.With(hatch + "true")

	// There is no Update.
	s.Edit("ingress", "egress")
	hatched.Refuses("ping").SaysOnce("holdfast: deny direction")
	assert.Equal(t, "ingress", s.Output("ping", "direction"))

	// Update would write to the other project's quota.
	s.Edit("egress", "ingress", "${one.id}", "${two.id}")
	hatched.Refuses("limits").SaysOnce("holdfast: deny projectId")
	assert.NotEqual(t, 3.0, harness.LocalCloud(t).Get("compute", "/os-quota-sets/"+s.ID("two"), "quota_set.cores"))
}

// Before the engine deletes a resource that it will replace, it deletes every dependent that would be replaced too.
func TestDependentOfAResourceThatIsDeletedFirst(t *testing.T) {
	t.Parallel()
	s := deployed(t, `
device: {type: "openstack:compute:Flavor", properties: {ram: 96, vcpus: 1, disk: 1}, options: {deleteBeforeReplace: true}}
lan: {type: "openstack:networking:Network"}
nic: {type: "openstack:networking:Port", properties: {networkId: "${lan.id}", deviceId: "${device.id}"}}`)
	cloud, device := harness.LocalCloud(t), s.ID("device")
	s.Edit("ram: 96", "ram: 192")
	assert.Contains(t, s.Preview().Ops("nic"), "delete-replaced")

	for _, setting := range []string{hatch + "**::nic", deny + "**::nic"} {
		s.With(setting).Refuses("device", "nic").Says("holdfast: deny deviceId")
		assert.True(t, cloud.Has("compute", "/flavors/"+device))
		assert.True(t, cloud.Has("network", portPath(s, "nic")))
	}

	s.Rules(`rules: [{resource: "**::nic", property: deviceId, then: keep}]`)
	s.Apply(s.Preview().Replaces("device").Keeps("nic")).Decides("nic", "keep", "deviceId")
	assert.Equal(t, device, cloud.Get("network", portPath(s, "nic"), "port.device_id"))
}
