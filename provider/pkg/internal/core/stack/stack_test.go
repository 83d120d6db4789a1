package stack_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/holdfast-iac/holdfast/provider/pkg/declarations"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/stack"
)

const prefix = "urn:pulumi:test::app::"

// stackOf reads lines of "type name fields" as an export, with the built-in declarations. In the fields, ~ starts a URN.
// It returns the first resource too.
func stackOf(t *testing.T, text string) (*stack.Stack, *stack.Resource) {
	t.Helper()
	var entries []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		words := strings.SplitN(strings.TrimSpace(line), " ", 3)
		entries = append(entries, fmt.Sprintf("{urn: '%s%s::%s', %s}", prefix, words[0], words[1], strings.ReplaceAll(words[2], "~", prefix)))
	}
	var document any
	require.NoError(t, yaml.Unmarshal([]byte("["+strings.Join(entries, ", ")+"]"), &document))
	state, err := json.Marshal(document)
	require.NoError(t, err)
	var resources []*stack.Resource
	require.NoError(t, json.Unmarshal(state, &resources))
	return stack.New(resources, time.Now(), rules.CatalogOfFiles(declarations.For)), resources[0]
}

// names marks with ? what is not sure, and with = what stands for a part of a bundle.
func names(links []stack.Link) string {
	var all []string
	for _, l := range links {
		all = append(all, map[bool]string{true: "="}[l.SharesLostObject]+l.URN.Name()+map[bool]string{false: "?"}[l.Sure])
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func on(pkg, name string) string {
	return fmt.Sprintf("provider: '~pulumi:providers:%s::%s::1'", pkg, name)
}

const sealed = `{4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270, ciphertext: abc}`

func TestTwins(t *testing.T) {
	for name, c := range map[string]struct{ stack, twins string }{
		"a UID holds across versions, and parts clusters": {`
			kubernetes:shop.io/v1:Widget x id: ns/w, outputs: {metadata: {uid: a}, name: w}
			kubernetes:shop.io/v2:Widget next id: ns/w, outputs: {metadata: {uid: a}}, provider: other
			kubernetes:shop.io/v1:Widget far id: ns/w, outputs: {metadata: {uid: b}}
			kubernetes:shop.io/v1:WidgetPatch patch id: ns/w, outputs: {metadata: {uid: a}}
			kubernetes:shop.io/v1:Widget deleted id: ns/w, outputs: {metadata: {uid: a}}, pendingReplacement: true`, "next"},
		"a sub-resource has its parent's ID and ARN": {`
			aws:s3/bucketV2:BucketV2 x id: b, outputs: {bucket: b, arn: "arn:b"}
			aws:s3/bucket:Bucket next id: b, outputs: {arn: "arn:b"}
			aws:s3/bucketPolicy:BucketPolicy policy id: b, outputs: {arn: "arn:b"}`, "next"},
		"a server goes by its address": {`
			postgresql:index/schema:Schema x id: db.s, inputs: {name: s}, ` + on("postgresql", "home") + `
			postgresql:index/schema:Schema loopback id: db.s, ` + on("postgresql", "loopback") + `
			postgresql:index/schema:Schema far id: db.s, ` + on("postgresql", "far") + `
			postgresql:index/schema:Schema ambient id: db.s, ` + on("postgresql", "ambient") + `
			postgresql:index/schema:Schema secret id: db.s, ` + on("postgresql", "secret") + `
			pulumi:providers:postgresql home id: "1", inputs: {host: localhost, username: a}
			pulumi:providers:postgresql loopback id: "1", inputs: {host: 127.0.0.1, username: b}
			pulumi:providers:postgresql far id: "1", inputs: {host: db.example.com}
			pulumi:providers:postgresql ambient id: "1"
			pulumi:providers:postgresql secret id: "1", inputs: {host: ` + sealed + `}`, "ambient? loopback secret?"},
		"an account shows in the ARNs beside a resource": {`
			aws:iam/rolePolicy:RolePolicy x id: "r:p", inputs: {role: r}, ` + on("aws", "a") + `
			aws:iam/rolePolicy:RolePolicy same id: "r:p", ` + on("aws", "b") + `
			aws:iam/rolePolicy:RolePolicy far id: "r:p", ` + on("aws", "c") + `
			aws:iam/rolePolicy:RolePolicy unknown id: "r:p", ` + on("aws", "d") + `
			aws:iam/role:Role a id: r, outputs: {arn: "arn:aws:iam::111111111111:role/r"}, ` + on("aws", "a") + `
			aws:iam/role:Role b id: s, outputs: {arn: "arn:aws:iam::111111111111:role/s"}, ` + on("aws", "b") + `
			aws:iam/role:Role c id: r, outputs: {arn: "arn:aws:iam::222222222222:role/r"}, ` + on("aws", "c") + `
			pulumi:providers:aws a id: "1", inputs: {profile: a, region: eu-west-1}
			pulumi:providers:aws b id: "1", inputs: {profile: b, region: us-east-1}
			pulumi:providers:aws c id: "1", inputs: {profile: c}
			pulumi:providers:aws d id: "1", inputs: {profile: d}`, "same unknown?"},
		"a region is the resource's or its provider's": {`
			aws:lambda/permission:Permission x id: invoke, inputs: {statementId: invoke}, ` + on("aws", "a") + `
			aws:lambda/permission:Permission far id: invoke, ` + on("aws", "b") + `
			aws:lambda/permission:Permission upgraded id: invoke, ` + on("aws", "c") + `
			pulumi:providers:aws a id: "1", inputs: {region: eu-west-1, version: 5.0.0}
			pulumi:providers:aws b id: "1", inputs: {region: us-east-1}
			pulumi:providers:aws c id: "1", inputs: {region: eu-west-1, version: 5.1.0}`, "upgraded"},
		"a UUID is one object from anywhere": {`
			any:index:Disk x id: 0a1b2c3d-0000-4000-8000-123456789abc
			any:index:Disk imported id: 0a1b2c3d-0000-4000-8000-123456789abc, provider: other`, "imported"},
		"Helm takes over no release": {`
			kubernetes:helm.sh/v3:Release x id: ns/app, inputs: {name: app}
			kubernetes:helm.sh/v3:Release far id: ns/app, provider: other
			kubernetes:helm.sh/v3:Release imported id: ns/app, provider: other, importID: ns/app`, "imported?"},
		"a constant ID needs the same outputs": {`
			any:index:Policy x id: policy, outputs: {length: 8}
			any:index:Policy same id: policy, outputs: {length: 8}
			any:index:Policy other id: policy, outputs: {length: 9}`, "same"},
		"a module's ID proves nothing": {`
			vpc:index:Module x id: moduleStateID
			vpc:index:Module other id: moduleStateID`, ""},
		"nor does a dynamic resource's": {`
			pulumi-nodejs:dynamic:Resource x id: "1", outputs: {n: "1"}
			pulumi-nodejs:dynamic:Resource other id: "1", outputs: {n: "1"}`, ""},
		"not even if it is a name from the program": {`
			pulumi-nodejs:dynamic:Resource x id: shop, inputs: {name: shop}
			pulumi-nodejs:dynamic:Resource next id: shop, inputs: {name: shop}`, ""},
	} {
		s, x := stackOf(t, c.stack)
		assert.Equal(t, c.twins, names(s.Twins(x)), name)
	}
}

func TestInside(t *testing.T) {
	const group = "/subscriptions/s/resourceGroups/shop"
	for name, c := range map[string]struct{ stack, inside string }{
		"a namespace": {`
			kubernetes:core/v1:Namespace x id: shop, outputs: {metadata: {name: shop, uid: a}}
			kubernetes:core/v1:Secret in id: shop/a, outputs: {metadata: {namespace: shop}}
			kubernetes:core/v1:Secret out id: shops/a, outputs: {metadata: {namespace: shops}}
			kubernetes:core/v1:Secret read id: shop/b, outputs: {metadata: {namespace: shop}}, external: true
			kubernetes:core/v1:Secret hidden id: shop/c, outputs: {metadata: ` + sealed + `}
			kubernetes:helm.sh/v3:Release release id: shop/app, outputs: {namespace: shop}
			kubernetes:core/v1:Secret maybe id: shop/d, outputs: {metadata: {namespace: shop}}, provider: second
			kubernetes:core/v1:Secret dependent id: shop/e, outputs: {metadata: {namespace: shop}}, provider: second, dependencies: ["~kubernetes:core/v1:Namespace::x"]
			kubernetes:core/v1:Secret far id: shop/a, outputs: {metadata: {namespace: shop}}, provider: third
			kubernetes:core/v1:Namespace other id: shop, outputs: {metadata: {name: shop, uid: b}}, provider: third`, "dependent hidden? in maybe? release"},
		"a definition": {`
			kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition x id: d, outputs: {spec: {group: shop.io, names: {kind: Widget}}}
			kubernetes:shop.io/v2:Widget in id: a, outputs: {apiVersion: shop.io/v2, kind: Widget}
			kubernetes:shop.io/v1:Gadget kind id: b, outputs: {apiVersion: shop.io/v1, kind: Gadget}
			kubernetes:shop.io.uk/v1:Widget group id: c, outputs: {apiVersion: shop.io.uk/v1, kind: Widget}`, "in"},
		"a release": {`
			kubernetes:helm.sh/v3:Release x id: shop/app, outputs: {namespace: shop, resourceNames: {PersistentVolumeClaim/v1: [data], Deployment.apps/apps/v1: [ops/web], CustomResourceDefinition.apiextensions.k8s.io/apiextensions.k8s.io/v1: [widgets.shop.io]}}
			kubernetes:core/v1:PersistentVolumeClaim claim id: shop/data
			kubernetes:core/v1:PersistentVolumeClaim other id: ops/data
			kubernetes:apps/v1:Deployment web id: ops/web
			kubernetes:apps/v1:DeploymentPatch patch id: ops/web
			kubernetes:shop.io/v1:Widget widget id: w, outputs: {apiVersion: shop.io/v1, kind: Widget}`, "=claim =web widget?"},
		"a module": {`
			store:index:Module x id: moduleStateID
			store:tf:aws_s3_bucket view viewOf: "~store:index:Module::x", outputs: {id: b, arn: "arn:b"}
			aws:s3/bucket:Bucket moved id: b, outputs: {arn: "arn:b"}`, "=moved view"},
		"a resource group, in any case and package": {`
			azure-native:resources:ResourceGroup x id: ` + group + `
			azurerm:index/storageAccount:StorageAccount in id: ` + strings.ToLower(group) + `/providers/Microsoft.Storage/storageAccounts/a
			azure-native_storage_v20230101:storage:StorageAccount out id: ` + group + `2/providers/Microsoft.Storage/storageAccounts/a`, "in"},
		"a setting holds nothing": {`
			azure-native:any:Rules x id: ` + group + `/a, inputs: {accountId: ` + group + `/a}
			azure-native:any:Container c id: ` + group + `/a/containers/c`, ""},
		"a server, through a provider and a database": {`
			aws:rds/instance:Instance x id: db-1, outputs: {address: db.example.com}
			pulumi:providers:postgresql pg id: "1", inputs: {host: db.example.com}
			postgresql:index/database:Database db id: shop, ` + on("postgresql", "pg") + `
			any:index:Backup backup id: b, deletedWith: "~postgresql:index/database:Database::db"
			postgresql:index/database:Database far id: shop, ` + on("postgresql", "other"), "backup db"},
		"an old half holds what is older than its successor": {`
			any:index:Box x id: "1", delete: true
			any:index:Box x id: "2", created: "2025-01-02T00:00:00Z"
			any:index:Item left id: a, deletedWith: "~any:index:Box::x", created: "2025-01-01T00:00:00Z"
			any:index:Item moved id: b, deletedWith: "~any:index:Box::x", created: "2025-01-03T00:00:00Z"`, "left"},
		"a table of that name in another region": {`
			gcp:sql/databaseInstance:DatabaseInstance x id: main, outputs: {name: main, project: shop}
			gcp:sql/database:Database in id: a, outputs: {instance: main, project: shop}
			gcp:sql/database:Database far id: b, outputs: {instance: main, project: ops}`, "in"},
		"a server's volume, where a flag says so": {`
			openstack:compute/instance:Instance x id: s, inputs: {blockDevices: [{uuid: a, deleteOnTermination: true}, {uuid: b}]}
			openstack:blockstorage/volume:Volume boot id: a
			openstack:blockstorage/volume:Volume kept id: b`, "boot"},
	} {
		s, x := stackOf(t, c.stack)
		assert.Equal(t, c.inside, names(s.Inside(x)), name)
	}
}

func TestBadEntriesOfTakesAlong(t *testing.T) {
	for entry, says := range map[string]string{
		"{resource: a:b:C}":                                    "needs both resource and contains",
		"{resource: a:b:C, contains: '**::name'}":              "contains names a type",
		"{resource: a:b:C, contains: a:b:D, where: [name]}":    "where must be a mapping",
		"{resource: a:b:C, contains: a:b:D, where: {'*': id}}": "cannot have a *",
	} {
		_, err := rules.ParseDeclarations("a.yaml", []byte("takesAlong: ["+entry+"]"))
		assert.ErrorContains(t, err, says)
	}
}

func TestAnObjectRenamedInTheCloudIsKnownByItsNewName(t *testing.T) {
	const outputs = "outputs: {databaseId: %s, __pulumi_raw_state_delta: {obj: {renamed: {databaseId: id}}}}"
	database := func(name, id, current string) string {
		return fmt.Sprintf("postgresql:index/database:Database %s id: %s, inputs: {name: %s}, "+outputs+"\n", name, id, current, current)
	}
	s, x := stackOf(t, database("old", "shop", "archive")+database("heir", "archive", "archive")+database("green", "shop", "shop"))
	assert.Equal(t, "green? heir", names(s.Twins(x)))
}

func TestARenameIsFoundByTheIDThatARefreshHasGiven(t *testing.T) {
	s, x := stackOf(t, "acme:index:Disk x id: old")
	s.Apply(stack.Step{Op: stack.Read, URN: x.URN, ID: "old", NewID: "new", At: time.Now()})
	s.Apply(stack.Step{Op: stack.Same, URN: prefix + "acme:index:Disk::y", ID: "new", At: time.Now()})
	assert.EqualValues(t, prefix+"acme:index:Disk::y", x.Alias)
}
