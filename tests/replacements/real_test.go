package replacements

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestRegionalResourcesMove(t *testing.T) {
	t.Parallel()
	// Either Neutron answers for any project's quota, each with an object of its own.
	s := deployed(t, `
tenant: {type: "openstack:identity:Project"}
lan: {type: "openstack:networking:Network", properties: {region: RegionTwo}}
limits: {type: "openstack:networking:QuotaV2", properties: {region: RegionTwo, projectId: "${tenant.id}", router: 7}}`)
	cloud, old := harness.LocalCloud(t), "/v2.0/networks/"+s.ID("lan")
	s.Edit("RegionTwo", "RegionOne")

	// An update would be sent to the other region, so the hatch must not try one.
	s.With(hatch+"true").Refuses("lan", "limits").Says("holdfast: deny region")
	assert.Equal(t, "RegionTwo", s.Output("lan", "region"))

	s.Replaces("lan", "limits").Decides("lan", "replace", "region").Decides("limits", "replace", "region")
	assert.False(t, cloud.In("RegionTwo").Has("network", old))
	assert.True(t, cloud.Has("network", "/v2.0/networks/"+s.ID("lan")))
	assert.EqualValues(t, 7, cloud.Get("network", "/v2.0/quotas/"+s.ID("tenant"), "quota.router"))
}

func TestDriftIsReal(t *testing.T) {
	t.Parallel()
	s := deployed(t, portProgram+`
edited: {type: "openstack:networking:Port", properties: {networkId: "${lan.id}", deviceOwner: team-red, description: draft}}`)
	handOver(t, s, "nic", "intruder")
	handOver(t, s, "edited", "intruder")

	// An unrelated update reads one port's drift into its outputs, so the refresh sees only the other's.
	s.Edit("draft", "final")
	s.Up().Succeeds()
	require.Equal(t, "intruder", s.Output("edited", "deviceOwner"))
	s.Preview().Replaces("edited").Leaves("nic")

	s.Refresh().Succeeds()
	s.Replaces("nic", "edited").Decides("nic", "replace", "deviceOwner").Decides("edited", "replace", "deviceOwner")
	assert.Equal(t, "team-red", portOwner(t, s, "nic"))
	assert.Equal(t, "team-red", portOwner(t, s, "edited"))
}

func TestRetryOfAFailedCreate(t *testing.T) {
	t.Parallel()
	s := harness.OpenStack(t)
	s.Program(`disk: {type: "openstack:images:Image", properties: {containerFormat: bare, diskFormat: raw, localFilePath: late.img}}`)
	s.Up().Fails()
	require.NotEmpty(t, s.Resource("disk").InitErrors, "Glance keeps the empty image")

	s.WriteFile("late.img", "eleven byte")
	s.With("PROVIDER_DENY_REPLACEMENTS=true").Pulumi("preview").Fails().Says("holdfast: deny")
	s.Up().Succeeds()
	image := harness.LocalCloud(t).Call("GET", "image", "/v2/images/"+s.ID("disk"), "")
	assert.Subset(t, image, map[string]any{"status": "active", "size": 11.0})
}

func TestRemovedValueIsAChange(t *testing.T) {
	t.Parallel()
	s := deployed(t, `
firewall: {type: "openstack:networking:SecGroup"}
dns:
  type: openstack:networking:SecGroupRule
  properties: {securityGroupId: "${firewall.id}", direction: ingress, ethertype: IPv4, protocol: udp, portRangeMin: 53, portRangeMax: 53}`)

	s.Edit(", portRangeMin: 53, portRangeMax: 53", "")
	s.Replaces("dns").Decides("dns", "replace", "portRangeMin").Decides("dns", "replace", "portRangeMax")
	assert.Nil(t, harness.LocalCloud(t).Get("network", "/v2.0/security-group-rules/"+s.ID("dns"), "security_group_rule.port_range_min"))
}
