package replacements

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/page"
)

const omittedRegion = "An omitted region"

var examples = map[string]func(*testing.T, example){
	"Two spellings of one value":      respelledConstraints,
	"An update in place":              largerRootDisk,
	"An update in one direction":      dropletSize,
	"Some changes but not others":     storageAccountType,
	"A value that an upgrade renames": renamedSKU,
	"A database that must stay":       databaseThatMustStay,
	"A change for later":              editedUserData,
}

func TestCookbook(t *testing.T) {
	t.Parallel()
	sections := strings.Split(page.Read(t, "cookbook.md"), "\n## ")
	require.NotContains(t, sections[0], "```")
	var titles []string
	for _, section := range sections[1:] {
		title, _, _ := strings.Cut(section, "\n")
		titles = append(titles, title)
	}
	// tests/providers has all but the first.
	others := []string{omittedRegion, "A recipe on AWS", "A recipe on PostgreSQL",
		"A backup on PostgreSQL", "A backup on OpenStack", "A backup on AWS"}
	require.ElementsMatch(t, slices.AppendSeq(others, maps.Keys(examples)), titles, "each section has a test")
	for title, test := range examples {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			blocks := page.BlocksOf(t, page.Section(t, "cookbook.md", title))
			test(t, deployExample(t, blocks, blocks.Program()))
		})
	}
}

func TestCookbookOnOpenStack(t *testing.T) {
	t.Parallel()
	blocks := page.BlocksOf(t, page.Section(t, "cookbook.md", omittedRegion))
	s := harness.OnCloud(t).Without("OS_REGION_NAME")
	s.UseStock()
	s.WriteFile("Pulumi.yaml", blocks.Program())
	s.Up().Succeeds()
	s.Edit(blocks.Diff())
	s.Preview().Replaces("shop")

	s.Through(harness.Holdfast(t), "run", "--").Keeps("shop").Decides("shop", "address", "region")
	s.Preview().Leaves("shop")
}

// An example is a stack that takes its edits, rules and commands from the cookbook's next block.
type example struct {
	*harness.Stack
	blocks  *page.Blocks
	program string
	cloud   fake.Cloud
}

func deployExample(t *testing.T, blocks *page.Blocks, program string) example {
	t.Helper()
	// Most readers have the official plugin.
	s := harness.New(t).Through(harness.Holdfast(t), "run", "--")
	s.Setenv(fake.Unguarded)
	// This stands for the user's "yes" to an update. It approves no destruction.
	s.Setenv("PULUMI_SKIP_CONFIRMATIONS=true")
	cloud := fake.Install(t, s, "fixture", "juju", "digitalocean", "azure")
	s.WriteFile("Pulumi.yaml", program)
	s.Up().Succeeds()
	cloud.TakeCalls()
	return example{Stack: s, blocks: blocks, program: program, cloud: cloud}
}

func (e example) edit()  { e.Edit(e.blocks.Diff()) }
func (e example) rules() { e.Rules(e.blocks.Next("yaml")) }

func (e example) run() harness.Result {
	return e.Run(e.Exec("sh", "-ec", e.blocks.Next("sh"))).Succeeds()
}

func (e example) stockReplaces(name string) { e.Through().Preview().Replaces(name) }

func respelledConstraints(t *testing.T, e example) {
	e.stockReplaces("postgres")
	e.Preview().Leaves("postgres")

	e.edit()
	e.stockReplaces("postgres")
	e.rules()
	e.Keeps("postgres").Says("holdfast: same constraints")
	assert.Empty(t, e.cloud.TakeCalls())

	e.Edit("mem=4G", "mem=8G")
	e.Preview().Replaces("postgres")
}

func largerRootDisk(t *testing.T, e example) {
	id := e.ID("postgres")
	e.cloud.Set(id, "data", "ten years of orders")

	e.edit()
	e.Preview().Replaces("postgres")
	e.rules()
	e.Updates("postgres").Says("holdfast: update constraints", "Juju applies new constraints")
	assert.Subset(t, e.cloud.Object(id), map[string]any{"constraints": "root-disk=30720M", "units": 3.0, "data": "ten years of orders"})
	e.Preview().Leaves("postgres")

	e.Edit("30720M", "40G")
	e.Updates("postgres")
	assert.Equal(t, "root-disk=40960M", e.cloud.Object(id)["constraints"])
	e.Preview().Leaves("postgres")
}

func dropletSize(t *testing.T, e example) {
	e.rules()
	e.edit()
	e.stockReplaces("web")
	e.Updates("web").Decides("web", "update", "size")
	assert.Equal(t, "s-8vcpu-16gb", e.cloud.Object(e.ID("web"))["size"])

	e.edit()
	e.Replaces("web").Decides("web", "replace", "size").Says("a droplet's disk cannot shrink")
	assert.Equal(t, "s-4vcpu-8gb", e.cloud.Object(e.ID("web"))["size"])

	e.Edit("s-4vcpu-8gb", "c-32")
	e.Refuses("web").Says("holdfast.yaml:")
}

func storageAccountType(t *testing.T, e example) {
	e.rules()
	e.edit()
	e.stockReplaces("uploads")
	e.Updates("uploads")
	assert.Equal(t, "Standard_GRS", e.cloud.Object(e.ID("uploads"))["account_type"])

	e.edit()
	e.Refuses("uploads").Says("holdfast: deny accountType", "copy the blobs to a new account first")
	assert.NotContains(t, e.cloud.TakeCalls(), "Delete")

	e.run()
	assert.Equal(t, []string{"Delete", "Create"}, slices.DeleteFunc(e.cloud.TakeCalls(), func(c string) bool { return c == "Read" }))
}

func renamedSKU(t *testing.T, first example) {
	before, after := first.blocks.Diff()
	upgrade := func(e example, reported string, settle func(example)) {
		id := e.ID("logs")
		e.Install("azure", "2.0.0", fake.Binary(t))
		e.cloud.Set(id, "sku", reported)
		e.Edit(before, after)
		e.stockReplaces("logs")

		settle(e)
		assert.Equal(t, id, e.ID("logs"))
		assert.Equal(t, "Base", e.cloud.Object(id)["sku"])
		e.With(offline).Preview().Leaves("logs")
	}

	upgrade(first, "Base", func(e example) {
		e.Up().Succeeds().Says("holdfast: stale sku")
		assert.NotContains(t, e.cloud.TakeCalls(), "Update")
	})
	upgrade(deployExample(t, first.blocks, first.program), "Basic", func(e example) {
		e.run().Says("sku: updating in place")
	})
	upgrade(deployExample(t, first.blocks, first.program), "Base", func(e example) {
		e.rules()
		e.Up().Succeeds().Says("holdfast: same sku")
		assert.Empty(t, e.cloud.TakeCalls())
	})
}

func databaseThatMustStay(t *testing.T, e example) {
	e.rules()
	e.edit()
	e.Updates("orders")

	e.edit()
	e.stockReplaces("orders")
	e.Refuses("orders").Says("holdfast: deny engine", "migrate the orders by hand")
	e.Destroy().Fails().Says("migrate the orders by hand")
	assert.Subset(t, e.cloud.Object(e.ID("orders")), map[string]any{"engine": "postgres-15", "tier": "large"})

	e.run()
	assert.Empty(t, e.Resources())
}

func editedUserData(t *testing.T, e example) {
	id := e.ID("worker")
	e.edit()
	e.stockReplaces("worker")
	e.rules()
	e.Updates("worker").Says("holdfast: keep userData")
	assert.Subset(t, e.cloud.Object(id), map[string]any{"user_data": "install redis", "description": "cache"})
	e.Leaves("worker").Says("warning: holdfast: keep userData")

	e.Rules("")
	e.Replaces("worker")
	assert.Equal(t, "install valkey", e.cloud.Object(e.ID("worker"))["user_data"])
}
