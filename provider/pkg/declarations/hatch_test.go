package declarations_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

func urnOf(token string) resource.URN {
	return resource.URN("urn:pulumi:test::test::" + token + "::it")
}

// The hatch as a boolean needs a list of the properties that name an object, and then takes any that has no obstacle.
func TestTheHatchTakesASizeButNoName(t *testing.T) {
	const id = "/subscriptions/0/resourceGroups/shop/providers/Microsoft.Any/servers/main/things/it"
	for _, c := range []struct {
		token, property, old string
		want                 rules.Obstacle
	}{
		{"azurerm:index/logAnalyticsWorkspace:LogAnalyticsWorkspace", "sku", "PerNode", rules.NoObstacle},
		{"azurerm:index/storageAccount:StorageAccount", "accountTier", "Standard", rules.NoObstacle},
		{"azurerm:index/redisCache:RedisCache", "skuName", "Premium", rules.NoObstacle},
		{"azurerm:index/storageAccount:StorageAccount", "name", "it", rules.Identity},
		{"azurerm:index/storageAccount:StorageAccount", "resourceGroupName", "shop", rules.Identity},
		{"azurerm:index/storageBlob:StorageBlob", "storageAccountName", "uploads", rules.MaybeIdentity},
		{"azurerm:index/storageAccount:StorageAccount", "location", "westeurope", rules.Immutable},
		{"azure:redis/cache:Cache", "skuName", "Premium", rules.NoObstacle},
		{"azure:mssql/database:Database", "serverId", "other", rules.MaybeIdentity},
		{"azure:any/thing:Thing", "parent", "main", rules.Identity},
		{"azure:mssql/database:Database", "collation", "Latin1", rules.Immutable},
		{"azure-native_storage_v20230101:storage:StorageAccount", "kind", "Storage", rules.NoObstacle},
		{"azure-native_storage_v20230101:storage:StorageAccount", "accountName", "uploads", rules.MaybeIdentity},
		{"digitalocean:index/kubernetesCluster:KubernetesCluster", "version", "1.30", rules.NoObstacle},
		{"digitalocean:index/databaseDb:DatabaseDb", "name", "orders", rules.Identity},
		{"digitalocean:index/databaseDb:DatabaseDb", "clusterId", "245bcfd0", rules.MaybeIdentity},
		{"digitalocean:index/spacesBucket:SpacesBucket", "region", "ams3", rules.Identity},
		{"digitalocean:index/droplet:Droplet", "image", "debian-12-x64", rules.Immutable},
	} {
		urn := urnOf(c.token)
		d := parse(t, string(urn.Type().Package()))
		path := resource.PropertyPath{c.property}
		assert.True(t, d.ListsIdentity(), c.token)
		assert.Equal(t, c.want, d.Obstacle(urn, id, values.DifferenceAt(nil, nested(path, c.old), nested(path, "new"), path)), "%s#%s", c.token, c.property)
	}
}

func TestAnUpdateThatRecreatesAManagedRedisDatabaseWipesIt(t *testing.T) {
	for _, token := range []string{"azure:managedredis/managedRedis:ManagedRedis", "azurerm:index/managedRedis:ManagedRedis"} {
		urn := urnOf(token)
		d := parse(t, string(urn.Type().Package()))
		assert.NotEmpty(t, d.WipesAmong(urn, []resource.PropertyPath{{"defaultDatabase", "clusteringPolicy"}}, nil, nil, nil), token)
		assert.Empty(t, d.WipesAmong(urn, []resource.PropertyPath{{"defaultDatabase", "evictionPolicy"}}, nil, nil, nil), token)
	}
}
