package run

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// onStockSDK deploys a resource of an SDKv2 plugin that has no guard of its own, and opens the hatch for its properties.
func onStockSDK(t *testing.T, kind string) (*harness.Stack, fake.Cloud) {
	s := harness.New(t).Through(harness.Holdfast(t), "run", "--")
	cloud := fake.Install(t, s, "fixture")
	var named string
	for _, property := range []string{"ownerTag", "diskSize", "tier", "encrypted", "silent", "passphrase", "zones", "engine", "ports"} {
		named += ",**::it#" + property
	}
	s.Setenv(fake.Unguarded, hatch+named[1:])
	s.Program(`it:
  type: fixture:` + kind + `
  properties:
    ownerTag: red
    diskSize: 10
    tier: gold
    encrypted: true
    silent: false
    passphrase: {fn::secret: first-phrase}
    description: before
    token: one
    labels: {team: a}
    zones: [north]
    engine: {majorVersion: v1, threads: 2}
    ports: [{speed: 100}, {speed: 200}]`)
	s.Up().Succeeds()
	return s, cloud
}

func storesNothingOfOurs(t *testing.T, s *harness.Stack) {
	state, err := json.Marshal(s.Resource("it").Outputs)
	require.NoError(t, err)
	assert.NotContains(t, string(state), "_new_extra_shim")
	assert.NotContains(t, string(state), "-phrase", "the secret is in plain text")
	assert.NotContains(t, fmt.Sprint(s.Output("it", "__meta")), "owner_tag")
}

func TestTheHatchOnAStockPlugin(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Patched", "Put"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s, cloud := onStockSDK(t, kind)
			id := s.ID("it")
			for _, c := range []struct {
				name  string
				edits []string
				want  map[string]any
			}{
				{"a text", []string{"red", "blue"}, map[string]any{"owner_tag": "blue"}},
				{"a number", []string{"diskSize: 10", "diskSize: 20000000"}, map[string]any{"disk_size": 2e7}},
				{"a boolean", []string{"encrypted: true", "encrypted: false"}, map[string]any{"encrypted": false}},
				{"two at once", []string{"blue", "green", "20000000", "30"}, map[string]any{"owner_tag": "green", "disk_size": 30.0}},
				{
					"ordinary edits beside one", []string{"green", "grey", "before", "after", "team: a", "team: b", "token: one", "token: two"},
					map[string]any{"owner_tag": "grey", "description": "after", "labels": map[string]any{"team": "b"}, "token": "two"},
				},
				{"nested", []string{"v1, threads: 2", "v2, threads: 4"}, map[string]any{"engine": []any{map[string]any{"major_version": "v2", "threads": 4.0}}}},
				{"in a list", []string{"200", "400"}, map[string]any{"port": []any{map[string]any{"speed": 100.0}, map[string]any{"speed": 400.0}}}},
				{"a secret", []string{"first-phrase", "second-phrase"}, map[string]any{"passphrase": "second-phrase"}},
				{"back to the default", []string{"tier: gold", ""}, map[string]any{"tier": "basic"}},
			} {
				t.Run(c.name, func(t *testing.T) {
					s := s.For(t)
					s.Edit(c.edits...)
					s.Updates("it").NeverSays("-phrase")
					assert.Subset(t, cloud.Object(id), c.want)
					storesNothingOfOurs(t, s)
					s.Through().Preview().Leaves("it")
				})
			}
		})
	}
}

func TestTheHatchFailsSafelyOnAStockPlugin(t *testing.T) {
	t.Parallel()
	t.Run("the plugin ignores the request", func(t *testing.T) {
		t.Parallel()
		s, cloud := onStockSDK(t, "Deaf")
		s.Edit("red", "blue", "before", "after")
		s.FailsToUpdate("it").Says("could not update ownerTag in place")
		assert.Subset(t, cloud.Object(s.ID("it")), map[string]any{"owner_tag": "red", "description": "after"})
		assert.Equal(t, []any{"red", "after"}, []any{s.Output("it", "ownerTag"), s.Output("it", "description")})
		storesNothingOfOurs(t, s)
	})
	t.Run("Update cannot be told of a set, or Read of a boolean", func(t *testing.T) {
		t.Parallel()
		s, cloud := onStockSDK(t, "Patched")
		s.Edit("north", "south")
		s.FailsToUpdate("it").Says("could not update zones")
		assert.Equal(t, []any{"north"}, s.Output("it", "zones"))

		s.Edit("south", "north", "silent: false", "silent: true")
		s.FailsToUpdate("it").Says("could not update silent in place").NeverSays("did not exist")
		assert.Equal(t, true, cloud.Object(s.ID("it"))["silent"])
		assert.Equal(t, false, s.Output("it", "silent"))
		storesNothingOfOurs(t, s)
	})
	t.Run("the cloud refuses", func(t *testing.T) {
		t.Parallel()
		s, cloud := onStockSDK(t, "Patched")
		s.Edit("red", "blue", "first-phrase", "second-phrase")
		repair := cloud.Break("Update")
		s.FailsToUpdate("it").Says("The resource was not replaced").NeverSays("-phrase")
		assert.Equal(t, "red", s.Output("it", "ownerTag"))
		storesNothingOfOurs(t, s)
		repair()
		s.Updates("it")
	})
}

func TestAWholeObjectUpdateOfAStockPluginTakesASet(t *testing.T) {
	t.Parallel()
	s, cloud := onStockSDK(t, "Put")
	s.Edit("[north]", "[north, south]")
	s.Updates("it")
	assert.ElementsMatch(t, []any{"north", "south"}, cloud.Object(s.ID("it"))["zones"])
}

func TestAStockPluginIsNeverSentHalfOfTheOrdinaryEdits(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t).Through(harness.Holdfast(t), "run", "--")
	s.UseStock()
	s.Program(`net: {type: "openstack:networking:Network"}
group: {type: "openstack:networking:SecGroup"}
port: {type: "openstack:networking:Port", properties: {networkId: "${net.id}", deviceOwner: red, adminStateUp: false, securityGroupIds: ["${group.id}"]}}`)
	s.Up().Succeeds()
	inCloud := func(field string) any {
		return harness.LocalCloud(t).Get("network", "/v2.0/ports/"+s.ID("port"), "port."+field)
	}

	s.Edit("red", "blue", "false", "true", "${group.id}", "00000000-0000-4000-8000-000000000000")
	s.With(hatch + "true").FailsToUpdate("port")
	assert.Equal(t, []any{"red", false}, []any{inCloud("device_owner"), inCloud("admin_state_up")})

	s.Edit(`securityGroupIds: ["00000000-0000-4000-8000-000000000000"]`, "noSecurityGroups: true")
	s.With(hatch + "true").Updates("port")
	assert.Equal(t, []any{"blue", true, []any{}}, []any{inCloud("device_owner"), inCloud("admin_state_up"), inCloud("security_groups")})
}
