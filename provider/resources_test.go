package provider

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
)

func embeddedSchema(t *testing.T) schema.PackageSpec {
	t.Helper()
	var spec schema.PackageSpec
	require.NoError(t, json.Unmarshal(Schema, &spec))
	return spec
}

func TestSchemaHasEveryMappedToken(t *testing.T) {
	prov, spec := Provider(), embeddedSchema(t)
	require.NoError(t, prov.Validate(t.Context()))

	var resources []string
	for _, info := range prov.Resources {
		resources = append(resources, string(info.Tok))
	}
	assert.Len(t, resources, 108+len(names.FormerResources))
	assert.ElementsMatch(t, resources, slices.Collect(maps.Keys(spec.Resources)), "run `make generate_sdks`")

	var functions []string
	for _, info := range prov.DataSources {
		functions = append(functions, string(info.Tok))
	}
	assert.Len(t, functions, 61+len(names.FormerFunctions))
	delete(spec.Functions, "pulumi:providers:openstack/terraformConfig")
	assert.ElementsMatch(t, functions, slices.Collect(maps.Keys(spec.Functions)), "run `make generate_sdks`")
}

func TestEveryListedNameExistsUpstream(t *testing.T) {
	prov := Provider()
	for _, listed := range []map[string]string{names.Resources, names.FormerResources} {
		for key := range listed {
			assert.NotNil(t, prov.Resources[upstreamPrefix+key], key)
		}
	}
	for _, listed := range []map[string]string{names.Functions, names.FormerFunctions} {
		for key := range listed {
			assert.NotNil(t, prov.DataSources[upstreamPrefix+key], key)
		}
	}
}

func TestTokens(t *testing.T) {
	prov := Provider()
	for key, token := range map[string]string{
		"compute_instance_v2":      "openstack:compute/instance:Instance",
		"dns_zone_share_v2":        "openstack:dns/zoneShareV2:ZoneShareV2",
		"fw_rule_v2":               "openstack:firewall/ruleV2:RuleV2",
		"bgpvpn_v2":                "openstack:bgpvpn/v2:V2",
		"taas_tap_mirror_v2":       "openstack:index/taasTapMirrorV2:TaasTapMirrorV2",
		"blockstorage_quotaset_v3": "openstack:blockstorage/quoteSetV3:QuoteSetV3",
	} {
		assert.EqualValues(t, token, prov.Resources[upstreamPrefix+key].Tok)
	}
	for key, token := range map[string]string{
		"lb_pool_v2":           "openstack:loadbalancer/getPoolV2:getPoolV2",
		"dns_zone_v2":          "openstack:dns/getDnsZone:getDnsZone",
		"workflow_workflow_v2": "openstack:index/workflowWorkflowV2:WorkflowWorkflowV2",
	} {
		assert.EqualValues(t, token, prov.DataSources[upstreamPrefix+key].Tok)
	}
}

func TestFormerResourcesAreDeprecatedAliases(t *testing.T) {
	spec, aliases := embeddedSchema(t), 0
	for _, resource := range spec.Resources {
		for _, alias := range resource.Aliases {
			aliases++
			former := spec.Resources[alias.Type]
			assert.NotEmpty(t, former.DeprecationMessage, alias.Type)
			assert.ElementsMatch(t,
				slices.Collect(maps.Keys(resource.InputProperties)), slices.Collect(maps.Keys(former.InputProperties)))
		}
	}
	assert.Equal(t, 6, aliases)
}

func TestCredentialsAreSecret(t *testing.T) {
	// A new upstream setting that looks like a credential fails here until it is marked.
	credential := regexp.MustCompile(`(?i)(password|secret|token|key)$`)
	spec, found := embeddedSchema(t), 0
	for name, variable := range spec.Config.Variables {
		want := credential.MatchString(name)
		assert.Equal(t, want, variable.Secret, name)
		assert.Equal(t, want, spec.Provider.InputProperties[name].Secret, name)
		if want {
			found++
		}
	}
	assert.Equal(t, 4, found)
}

func newServer() pulumirpc.ResourceProviderServer {
	prov := Provider()
	return tfbridge.NewProvider(context.Background(), nil, Name, Version, prov.P, prov, Schema)
}

func TestConfigKeepsTheEnvironmentsPasswordOutOfState(t *testing.T) {
	t.Setenv("OS_PASSWORD", "hunter2")
	checked, err := newServer().CheckConfig(t.Context(), &pulumirpc.CheckRequest{
		Urn: "urn:pulumi:test::app::pulumi:providers:openstack::default", News: &structpb.Struct{},
	})
	require.NoError(t, err)
	assert.NotContains(t, checked.GetInputs().String(), "hunter2")
}

func TestEnvironmentDefaults(t *testing.T) {
	found := map[string]string{}
	for name, input := range embeddedSchema(t).Provider.InputProperties {
		if input.DefaultInfo != nil {
			found[name] = strings.Join(input.DefaultInfo.Environment, ",")
		}
	}
	assert.Equal(t, map[string]string{
		"allowReauth": "OS_ALLOW_REAUTH", "cloud": "OS_CLOUD", "delayedAuth": "OS_DELAYED_AUTH",
		"endpointType": "OS_ENDPOINT_TYPE", "insecure": "OS_INSECURE", "region": "OS_REGION_NAME", "swauth": "OS_SWAUTH",
	}, found)
}

func TestAutoNaming(t *testing.T) {
	server := newServer()
	for _, token := range []string{
		"openstack:networking/network:Network",
		"openstack:compute/keypair:Keypair", // Upstream requires its name.
		"openstack:index/lbLoadbalancerV2:LbLoadbalancerV2",
	} {
		checked, err := server.Check(t.Context(), &pulumirpc.CheckRequest{
			Urn: "urn:pulumi:test::app::" + token + "::web", News: &structpb.Struct{},
		})
		require.NoError(t, err)
		assert.Regexp(t, `^web-[0-9a-f]{7}$`, checked.GetInputs().AsMap()["name"], token)
	}
}

func TestDescriptionsAreForPulumiUsers(t *testing.T) {
	for token, resource := range embeddedSchema(t).Resources {
		assert.NotContains(t, resource.Description, "## Example Usage", token)
		assert.NotContains(t, resource.Description, "$ terraform import", token)
		assert.NotEmpty(t, strings.TrimSpace(resource.Description), token)
	}
}

func TestVersionOutranksTheOfficialPlugin(t *testing.T) {
	parsed := semver.MustParse(Version)
	assert.GreaterOrEqual(t, parsed.Major, uint64(100))
	assert.Empty(t, parsed.Pre, "Pulumi prefers any stable version, the official one too, to a pre-release")
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		newServer()
	}
}
