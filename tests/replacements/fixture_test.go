package replacements

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// deployedFixture returns a stack that the guarded fixture provider has deployed.
func deployedFixture(t *testing.T, resources string) (*harness.Stack, fake.Cloud) {
	t.Helper()
	s := harness.New(t)
	cloud := fake.Install(t, s, "fixture")
	s.Program(resources)
	s.Up().Succeeds()
	cloud.TakeCalls()
	return s, cloud
}

func TestFixtureServerFilledRegion(t *testing.T) {
	t.Parallel()
	s, cloud := deployedFixture(t, `db: {type: "fixture:Database", properties: {authorizedNetworks: [192.0.2.0/28]}}`)

	s.Edit("192.0.2.0/28", "192.0.2.0/28, 198.51.100.0/28")
	s.With(fake.Unguarded).Preview().Replaces("db")
	s.Updates("db").Decides("db", "unchanged", "region")
	assert.Equal(t, []string{"Update"}, cloud.TakeCalls())
	assert.Subset(t, cloud.Object(s.ID("db")),
		map[string]any{"region": "us-central1", "authorized_networks": []any{"192.0.2.0/28", "198.51.100.0/28"}})

	s.Refresh().Succeeds()
	s.Leaves("db")

	s.Edit("authorizedNetworks", "region: europe-west4, authorizedNetworks")
	s.Replaces("db").Decides("db", "replace", "region")

	// The program once set it, so leaving it out is a change.
	s.Edit("region: europe-west4, ", "")
	s.Preview().Replaces("db")
}

func TestFixtureServerFilledValuesInBlocks(t *testing.T) {
	t.Parallel()
	s, cloud := deployedFixture(t, `
k8s:
  type: fixture:Cluster
  properties:
    network: {range: 10.8.0.0/14, mtu: 1460}
    pools: [{machine: small, zone: zone-c, nodes: 1}, {machine: large, nodes: 2}]`)

	s.Edit("1460", "8896", "nodes: 2", "nodes: 5")
	s.With(fake.Unguarded).Preview().Replaces("k8s")
	s.Updates("k8s").Decides("k8s", "unchanged", "network.gateway").Decides("k8s", "unchanged", "pools[1].zone")
	object := cloud.Object(s.ID("k8s"))
	assert.Equal(t, []any{map[string]any{"range": "10.8.0.0/14", "mtu": 8896.0, "gateway": "first-address"}}, object["network"])
	assert.Equal(t, []any{
		map[string]any{"machine": "small", "zone": "zone-c", "nodes": 1.0},
		map[string]any{"machine": "large", "zone": "zone-a", "nodes": 5.0},
	}, object["pool"])

	s.Refresh().Succeeds()
	s.Preview().Leaves("k8s")

	s.Edit("large", "huge")
	s.Preview().Replaces("k8s").Decides("k8s", "replace", "pools[1].machine")
	s.Edit("huge", "large", "zone: zone-c, ", "")
	s.Preview().Replaces("k8s").Decides("k8s", "replace", "pools[0].zone")

	s.Edit("machine: small, ", "machine: small, zone: zone-c, ")
	cloud.Set(s.ID("k8s"), "network", []any{map[string]any{"range": "10.8.0.0/14", "mtu": 8896, "gateway": "last-address"}})
	s.Refresh().Succeeds()
	s.Preview().Replaces("k8s").Decides("k8s", "replace", "network.gateway")
}

func TestFixtureServerFilledValuesInASet(t *testing.T) {
	t.Parallel()
	const listeners = "{port: 443}, {port: 53, protocol: udp}, {port: 80}"
	s, cloud := deployedFixture(t, `lb: {type: "fixture:Balancer", properties: {description: before, listeners: [`+listeners+`]}}`)

	s.Edit("before", "after")
	s.With(fake.Unguarded).Preview().Replaces("lb")
	s.Updates("lb").Says("holdfast: unchanged listeners")
	object := cloud.Object(s.ID("lb"))
	assert.Equal(t, "after", object["description"])
	assert.ElementsMatch(t, object["listener"], []map[string]any{
		{"port": 443.0, "protocol": "tcp", "status": "up"},
		{"port": 53.0, "protocol": "udp", "status": "up"},
		{"port": 80.0, "protocol": "tcp", "status": "up"},
	})
	s.Refresh().Succeeds()

	for _, c := range []struct{ name, listeners, op string }{
		{"as it was", listeners, "same"},
		{"reordered", "{port: 80}, {port: 443}, {port: 53, protocol: udp}", "same"},
		{"a member changes", "{port: 8443}, {port: 53, protocol: udp}, {port: 80}", "replace"},
		{"a value is set", "{port: 443, protocol: quic}, {port: 53, protocol: udp}, {port: 80}", "replace"},
		{"a value is removed", "{port: 443}, {port: 53}, {port: 80}", "replace"},
		{"a member joins", listeners + ", {port: 22}", "replace"},
		{"a member leaves", "{port: 443}, {port: 53, protocol: udp}", "replace"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s.Program(`lb: {type: "fixture:Balancer", properties: {description: after, listeners: [` + c.listeners + `]}}`)
			plan := s.For(t).Preview()
			plan.Succeeds()
			assert.Equal(t, c.op, plan.Op("lb"), plan.String())
		})
	}
}

func TestFixtureServerFilledValueThatOnlyARefreshReveals(t *testing.T) {
	t.Parallel()
	s, cloud := deployedFixture(t, `fw: {type: "fixture:Firewall", properties: {description: before, openings: [{port: 22}, {port: 25}]}}`)
	require.Empty(t, s.Output("fw", "openings[0].protocol"))
	s.Refresh().Succeeds()
	require.Equal(t, "tcp", s.Output("fw", "openings[0].protocol"))

	s.Edit("before", "after")
	s.With(fake.Unguarded).Preview().Replaces("fw")
	s.Updates("fw")
	assert.Equal(t, "after", cloud.Object(s.ID("fw"))["description"])
}

func TestFixtureRenewalIsReal(t *testing.T) {
	t.Parallel()
	// The second has a spurious cause too, behind which the bridge shows the renewal as a plain update.
	s, cloud := deployedFixture(t, `
plain: {type: "fixture:Certificate", properties: {domain: a.example, issuer: own-ca}}
masked: {type: "fixture:Certificate", properties: {domain: b.example}}`)
	s.With(fake.Unguarded).Preview().Leaves("plain").Replaces("masked")
	s.Preview().Leaves("plain", "masked")

	cloud.Set(s.ID("plain"), "expiring", true)
	cloud.Set(s.ID("masked"), "expiring", true)
	s.With(fake.Unguarded).Preview().Replaces("plain", "masked")
	s.With(deny+"true").Refuses("plain", "masked")
	s.Replaces("plain", "masked").Says("holdfast: replace")
	s.Preview().Leaves("plain", "masked")
}

func TestFixtureNewContentBehindTheSamePathIsReal(t *testing.T) {
	t.Parallel()
	s := harness.New(t)
	fake.Install(t, s, "fixture")
	s.WriteFile("site.tar", "first edition")
	s.Program(`
file: {type: "fixture:File", properties: {source: site.tar}}
archive: {type: "fixture:Archive", properties: {source: site.tar}}
blob: {type: "fixture:Blob", properties: {source: site.tar}}`)
	all := []string{"file", "archive", "blob"}

	// The first round starts with no record, and the second with one.
	s.With(fake.Unguarded).Up().Succeeds()
	for _, content := range []string{"second edition", "third edition"} {
		s.Preview().Leaves(all...)
		s.WriteFile("site.tar", content)
		s.With(fake.Unguarded).Preview().Replaces(all...)
		s.With("PROVIDER_DENY_REPLACEMENTS=true").Pulumi("preview").Fails().Says("holdfast: deny")
		s.Replaces(all...)
	}
}

func TestFixtureCloudCalls(t *testing.T) {
	t.Parallel()
	s, cloud := deployedFixture(t, `db: {type: "fixture:Database", properties: {region: eu, engine: pg15, tier: small}}`)

	s.Edit("small", "large")
	s.Updates("db").NeverSays("holdfast:")
	assert.Equal(t, []string{"Update"}, cloud.TakeCalls(), "a plain update adds no call")

	s.Edit("pg15", "pg16")
	s.With(offline).Preview().Replaces("db")
	assert.Empty(t, cloud.TakeCalls())
	s.Preview().Replaces("db")
	assert.Equal(t, []string{"Read"}, cloud.TakeCalls())

	repair := cloud.Break("Read")
	s.Refuses("db").Says("503", "HOLDFAST_LIVE")
	assert.NotContains(t, cloud.TakeCalls(), "Create")
	repair()

	// Not-found is an answer.
	cloud.Delete(s.ID("db"))
	s.Replaces("db")
}

func TestFixtureSecretsStayOutOfMessagesAndState(t *testing.T) {
	t.Parallel()
	s, _ := deployedFixture(t, `db: {type: "fixture:Database", properties: {password: {"fn::secret": opensesame-1}, tier: small}}`)
	s.Edit("opensesame-1", "opensesame-2", "small", "large")

	s.With(deny + "true").Refuses("db").Says("password").NeverSays("opensesame")
	s.Rules(`rules: [{resource: "**::db", property: password, when: "int(new) > 0", then: keep}]`)
	s.Refuses("db").Says("holdfast.yaml").NeverSays("opensesame")

	s.Rules(`rules: [{resource: "**::db", property: password, then: keep}]`)
	s.Updates("db").Decides("db", "keep", "password").NeverSays("opensesame")
	s.Pulumi("stack", "export").Succeeds().NeverSays("opensesame")

	s.Rules("")
	s.With(hatch + "true").FailsToUpdate("db").Says("password").NeverSays("opensesame")
	s.Pulumi("stack", "export").Succeeds().NeverSays("opensesame")
}
