package run

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestPluginFramework(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.Install("pf", "1.0.0", harness.Build(t, "./tests/internal/fixture/pf"))
	s.Program(`disk: {type: "pf:index:Volume", properties: {label: first, format: ext4, tier: cold, zone: north}}`)
	s.Up().Succeeds()

	// The cloud respelled the format, which alone makes the stock provider replace the volume.
	s.Through().Preview().Replaces("disk")
	s.Edit("first", "second")
	s.Updates("disk").Decides("disk", "unchanged", "format")
	assert.Equal(t, "second", s.inCloud("disk")["label"])

	s.Edit("cold", "hot")
	s.With(hatch + "true").Preview().Fails().Says("holdfast: deny tier")
	s.With(hatch+"pf:**#tier").Updates("disk").Decides("disk", "update", "tier")
	assert.Equal(t, "hot", s.inCloud("disk")["tier"])
	assert.Equal(t, "hot", s.Output("disk", "tier"))

	s.Edit("north", "south", "second", "third")
	s.With(hatch+"pf:**#zone").FailsToUpdate("disk").Says("holdfast", "zone")
	assert.Equal(t, "north", s.Output("disk", "zone"))
	assert.Equal(t, "third", s.Output("disk", "label"))
	s.Preview().Replaces("disk")
}

func TestNative(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.Install("native", "1.0.0", native(t))
	s.Program(oneStore)
	s.Up().Succeeds()

	// The change was made by hand first, and the provider compares with its own copy of the inputs.
	moved := s.inCloud("db")
	moved["location"] = "eastus"
	require.NoError(t, s.cloud.Save(s.ID("db"), moved))
	s.Edit("West US", "eastus", "first", "second")
	s.Through().Preview().Replaces("db")
	s.Updates("db").Decides("db", "stale", "location")
	assert.Equal(t, "second", s.inCloud("db")["label"])

	s.Edit("cold", "hot")
	s.With(hatch + "true").Preview().Fails().Says("holdfast: deny tier")
	s.With(hatch+"native:**#tier").Updates("db").Decides("db", "update", "tier")
	assert.Equal(t, "hot", s.inCloud("db")["tier"])

	s.Edit("north", "south", "second", "third")
	s.With(hatch+"native:**#zone").FailsToUpdate("db").Says("holdfast", "zone")
	assert.Equal(t, "north", s.Output("db", "zone"))
	assert.Equal(t, "third", s.Output("db", "label"))
	s.Preview().Replaces("db")
}

func TestRulesHoldOnAProviderThatIgnoresIgnoreChanges(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.Install("native", "1.0.0", native(t))
	s.Program(oneStore)
	s.Up().Succeeds()

	s.Rules(`rules:
  - {resource: "native:index:Store", property: location, when: 'new == "WEST US"', then: same}
  - {resource: "native:index:Store", property: tier, then: keep}`)
	s.Edit("West US", "WEST US", "cold", "hot", "first", "second")
	s.Updates("db").Decides("db", "same", "location").Decides("db", "keep", "tier")
	assert.Equal(t, "cold", s.inCloud("db")["tier"])
	assert.Equal(t, "second", s.inCloud("db")["label"])

	s.Rules(`rules: [{resource: "native:index:Store", property: teir, then: keep}]`)
	s.Preview().Fails().Says("holdfast.yaml", "teir").NeverSays("prematurely")
	s.Rules("rules: []")
	s.Preview().Replaces("db")
	s.With(hatch + "maybe").Preview().Fails().Says("PROVIDER_DISABLE_REPLACEMENTS").NeverSays("prematurely")
}

func TestASecretStaysSecretThroughTheHatch(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.Install("native", "1.0.0", native(t))
	s.Program(`db: {type: "native:index:Store", properties: {tier: cold, label: {"fn::secret": hunter2}}}`)
	s.Up().Succeeds()
	s.Edit("cold", "hot")
	s.With(hatch + "native:**#tier").Up().Succeeds().Says("holdfast: update tier").NeverSays("hunter2")
	assert.NotContains(t, fmt.Sprint(s.Resource("db").Outputs), "hunter2")
}

func TestTheHatchNeverWritesToAnotherAzureObject(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	s.Install("azure-native", "3.0.0", native(t))
	s.Program(`db: {type: "azure-native:index:Store", properties: {storeName: ours, tier: cold}}`)
	s.Up().Succeeds()
	s.Setenv("PULUMI_AZURE_NATIVE_DISABLE_REPLACEMENTS=true")

	s.Edit("cold", "hot")
	s.Up().Succeeds().Says("holdfast: update tier")
	assert.Equal(t, "hot", s.inCloud("db")["tier"])

	s.Edit("ours", "theirs")
	s.FailsToUpdate("db").Says("holdfast: deny storeName")
	other, err := s.cloud.Load("theirs")
	require.NoError(t, err)
	assert.Nil(t, other)
}

func TestTwoVersionsOfOneProvider(t *testing.T) {
	t.Parallel()
	s := newStack(t)
	folders := map[string]string{}
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
		folders[version] = s.Install("native", version, native(t))
	}
	s.Program(`old: {type: "native:index:Store", properties: {tier: cold}, options: {version: 1.0.0}}
new: {type: "native:index:Store", properties: {tier: cold}, options: {version: 2.0.0}}`)
	s.Up().Succeeds()
	for name, version := range map[string]string{"old": "1.0.0", "new": "2.0.0"} {
		assert.Equal(t, version, s.inCloud(name)["version"])
		assert.Equal(t, filepath.Clean(folders[version]), s.inCloud(name)["folder"])
	}
	s.Edit("cold", "hot")
	s.With(hatch+"native:**#tier").Preview().Updates("old", "new")
}

func TestOpenStack(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	s.UseStock()
	s.Program(`net: {type: "openstack:networking:Network"}
port: {type: "openstack:networking:Port", properties: {networkId: "${net.id}", deviceOwner: "test:one"}}`)
	s.Up().Succeeds()
	s.Edit("test:one", "test:two")
	proxied := s.Through(harness.Holdfast(t), "run", "--").With(hatch + "true")

	owner := func() any {
		return harness.LocalCloud(t).Get("network", "/v2.0/ports/"+s.ID("port"), "port.device_owner")
	}
	proxied.Updates("port").Decides("port", "update", "deviceOwner")
	assert.Equal(t, "test:two", owner())

	// Behind a second guard, the plugin with its own would say everything twice.
	s.UseGuarded()
	s.Edit("test:two", "test:three")
	proxied.Updates("port").SaysOnce("holdfast: update deviceOwner")
	assert.Equal(t, "test:three", owner())
}
