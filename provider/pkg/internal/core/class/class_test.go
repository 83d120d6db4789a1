package class

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func classOf(token string) string {
	switch {
	case HoldsData(token):
		return DataList
	case IsRoutine(token):
		return RoutineList
	}
	return neitherList
}

// neitherList has the types that hold no data, though their names suggest it.
const neitherList = "neither"

func TestClasses(t *testing.T) {
	for want, tokens := range map[string][]string{
		DataList: {
			"aws:rds/instance:Instance", "aws:rds:Instance", "aws:index/dbInstance:DbInstance", "aws-native:rds:DbInstance",
			"aws:kinesis/stream:Stream", "aws:index/kinesisStream:KinesisStream",
			"gcp:organizations/project:Project", "google:index/project:Project", "google-beta:index/spannerInstance:SpannerInstance",
			"google-native:spanner/v1:Instance",
			"azure:core/resourceGroup:ResourceGroup", "azurerm:index/resourceGroup:ResourceGroup",
			"azure-native:kusto/v20230815:Cluster", "azure-native_kusto_v20230815:kusto:Cluster",
			"kubernetes:helm.sh/v3:Release", "helm:index/release:Release", "kubernetes:core/v1:Namespace",
			"kubernetes:postgresql.cnpg.io/v1:Cluster", "crds:postgresql.cnpg.io/v2:Cluster",
			"confluent:index/environment:Environment", "random:index/password:Password", "tls:index/privateKey:PrivateKey",
			// On no list.
			"acme:index/volume:Volume", "acme:index/mongoDBCluster:MongoDBCluster", "acme:redis/instance:Instance",
			"acme:index/objectBucketV2:ObjectBucketV2", "kubernetes:acme.io/v1:PostgresCluster",
			"oci:Core/instance:Instance", "alicloud:ecs/instance:Instance", "alicloud:index/instance:Instance",
			"scaleway:instance/server:Server", "scaleway:index/instanceServer:InstanceServer", "ovh:CloudProject/instance:Instance",
			// Parts of a Terraform module.
			"store:tf:aws_s3_bucket", "store:tf:google_sql_database_instance", "store:tf:acme_block_volume",
		},
		RoutineList: {
			"kubernetes:batch/v1:Job", "kubernetes:core/v1:ConfigMap", "kubernetes:core/v1:Secret", "kubernetes:index/secretV1:SecretV1",
			"aws:ecs/taskDefinition:TaskDefinition", "aws:index/ecsTaskDefinition:EcsTaskDefinition",
			"aws:ec2/securityGroupRule:SecurityGroupRule", "aws:index/securityGroupRule:SecurityGroupRule",
			"openstack:networking/secGroupRule:SecGroupRule", "postgresql:index/grant:Grant",
			"gcp:projects/iAMMember:IAMMember", "google:index/projectIamMember:ProjectIamMember", "vpc:tf:aws_security_group_rule",
		},
		neitherList: {
			"aws:s3/bucketPolicy:BucketPolicy", "aws:ec2/routeTable:RouteTable", "aws:connect/queue:Queue",
			"aws:index/connectQueue:ConnectQueue", "kubernetes:core/v1:PersistentVolumeClaimPatch",
			"kubernetes:external-secrets.io/v1:ExternalSecret", "kubernetes:source.toolkit.fluxcd.io/v1:GitRepository",
			// Others rely on their values, addresses or identities.
			"random:index/randomString:RandomString", "tls:index/selfSignedCert:SelfSignedCert", "aws:ec2/eip:Eip",
			"aws:iam/role:Role", "postgresql:index/role:Role", "kubernetes:core/v1:ServiceAccount", "kubernetes:core/v1:Service",
			"command:local:Command", "time:index/sleep:Sleep", "null:index/resource:Resource", "local:index/file:File",
			"docker-build:index:Image", "awsx:ecs:FargateService", "vpc:tf:aws_vpc", "vpc:tf:terraform_data",
			// A name never makes a type routine.
			"acme:batch/v1:Job", "acme:index/grant:Grant", "kubernetes:batch.acme.io/v1:Job",
			"pulumi:providers:mysql", "pulumi:pulumi:Stack", "Database", "a:b:c:Database", "", "::", "../class:index:Rule",
		},
	} {
		for _, token := range tokens {
			assert.Equal(t, want, classOf(token), token)
		}
	}
}

func TestATypeOfAProviderWithNoListHoldsDataUnlessItsNameSaysOtherwise(t *testing.T) {
	for _, name := range []string{
		"Server", "Connection", "Group", "Scope", "Cert", "ServerV2", "InstanceFromTemplate", "SecretWithToken", "Nats",
		"Zip", "RoleEngine", "Pipeline", "KeyRing", "Hosting", "ServerLegacy", "ModuleStore", "V2",
	} {
		token := "acme:index:" + name
		assert.True(t, IsOnlyGuessed(token), token)
		assert.True(t, HoldsData(token), token)
	}
	for _, name := range []string{
		"VolumeAttachment", "RuleV2", "Rulev2", "RuleV1Beta1", "Rules", "Addresses", "Policies", "BucketACL", "BucketACLs",
		"APIKey", "Apikey", "SecurityGroup", "ReservedIPv6", "TemplateFromFile", "RoleLegacy", "IdpGithub", "Alarmtemplates",
	} {
		assert.False(t, HoldsData("acme:index:"+name), name)
	}
}

func TestWhatIsNeverGuessed(t *testing.T) {
	for token, data := range map[string]bool{
		"acme:index/volume:Volume":        true,
		"acme:index:DnsDatabase":          true,
		"aws:ec2/instance:Instance":       true,
		"aws:new/gizmo:Gizmo":             false,
		"google:index/gizmo:Gizmo":        false,
		"kubernetes:acme.io/v1:Gizmo":     false,
		"crds:acme.io/v1:Gizmo":           false,
		"pulumi-nodejs:dynamic:Resource":  false,
		"pulumi-python:dynamic/app:Gizmo": false,
		"pulumi:pulumi:StackReference":    false,
		"bucket:index:Module":             false,
	} {
		assert.False(t, IsOnlyGuessed(token), token)
		assert.Equal(t, data, HoldsData(token), token)
	}
}

func TestEveryHarmlessWordCanMatch(t *testing.T) {
	endings, _ := harmless()
	for _, word := range endings {
		assert.False(t, HoldsData("acme:index:"+strings.Trim(word, "*")), word)
	}
}

// Two spellings share a key, so an entry could hide another, or put a type in both classes.
func TestEveryEntryGetsTheClassOfItsSection(t *testing.T) {
	for _, provider := range Providers() {
		for entry, section := range entries(provider) {
			token := provider + ":" + entry.module + ":" + entry.name
			assert.Contains(t, []string{DataList, RoutineList, neitherList}, section, token)
			assert.Regexp(t, `^[\w-]+:[\w.-]+:\w+$`, token)
			assert.Equal(t, section, classOf(token), token)
			assert.False(t, HoldsData(token) && IsRoutine(token), token)
			if section == neitherList {
				assert.True(t, nameSuggestsStore(entry), "%s needs no entry", token)
			}
		}
	}
}

// measure returns the shares of a sample's two labels that Data selects.
func measure(t *testing.T, file string, hasList bool) (found, wrong float64) {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	all, selected := map[string]float64{}, map[string]float64{}
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		token, label, _ := strings.Cut(strings.TrimSpace(line), "\t")
		assert.Equal(t, hasList, ProviderHasList(token), token)
		all[label]++
		if HoldsData(token) {
			selected[label]++
		}
		assert.False(t, label == "data" && IsRoutine(token), token)
	}
	require.Len(t, all, 2)
	t.Logf("%s: selected %v of %v", file, selected, all)
	return selected["data"] / all["data"], selected["none"] / all["none"]
}

func TestDataOnASampleOfTheListedProviders(t *testing.T) {
	found, wrong := measure(t, "testdata/listed.tsv", true)
	assert.GreaterOrEqual(t, found, 0.95)
	assert.LessOrEqual(t, wrong, 0.05)
}

func TestDataOnASampleOfProvidersWithNoList(t *testing.T) {
	found, wrong := measure(t, "testdata/unlisted.tsv", false)
	assert.GreaterOrEqual(t, found, 0.95)
	assert.LessOrEqual(t, wrong, 0.35)
}
