package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/provider/pkg/policy"
	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

var recipes = map[string]func(*testing.T, recipe){
	"Constraints that Juju respells": respelledConstraints,
	"A larger root disk":             largerRootDisk,
	"A droplet's size":               dropletSize,
	"A storage account's type":       storageAccountType,
	"A renamed SKU":                  renamedSKU,
	"A database that must stay":      databaseThatMustStay,
	"Edited user data":               editedUserData,
}

func TestCookbook(t *testing.T) {
	t.Parallel()
	sections := strings.Split(readPage(t, "cookbook.md"), "\n## ")
	require.NotContains(t, sections[0], "```")
	var titles []string
	for _, section := range sections[1:] {
		title, _, _ := strings.Cut(section, "\n")
		titles = append(titles, title)
		require.Contains(t, recipes, title, "the recipe has no test")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			page := blocksOf(t, section)
			recipes[title](t, deployRecipe(t, page, page.next("yaml")))
		})
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(recipes)), titles)
}

// A recipe is a stack that takes its program, edits, rules and commands from the cookbook's next block.
type recipe struct {
	*harness.Stack
	page    *blocks
	program string
	cloud   fake.Cloud
}

func deployRecipe(t *testing.T, page *blocks, program string, env ...string) recipe {
	t.Helper()
	s := harness.New(t)
	// This stands for the user's "yes".
	s.Setenv("PULUMI_SKIP_CONFIRMATIONS=true")
	s.Setenv(env...)
	cloud := fake.Install(t, s, "fixture", "juju", "digitalocean", "azure")
	s.WriteFile("Pulumi.yaml", "name: "+harness.Project+"\nruntime: yaml\n"+program)
	s.Up().Succeeds()
	cloud.TakeCalls()
	return recipe{Stack: s, page: page, program: program, cloud: cloud}
}

func (r recipe) edit()  { r.Edit(sides(r.page.next("diff"))) }
func (r recipe) rules() { r.Rules(r.page.next("yaml")) }

func (r recipe) run() harness.Result {
	return r.Run(r.Exec("sh", "-ec", r.page.next("sh"))).Succeeds()
}

func (r recipe) stockReplaces(name string) { r.With(fake.Unguarded).Preview().Replaces(name) }

func respelledConstraints(t *testing.T, r recipe) {
	r.stockReplaces("postgres")
	r.Preview().Leaves("postgres")

	r.edit()
	r.stockReplaces("postgres")
	r.rules()
	r.run().Says("holdfast: same constraints")
	assert.Empty(t, r.cloud.TakeCalls())

	harness.Holdfast(t)
	stock := deployRecipe(t, r.page, r.program, fake.Unguarded)
	for _, name := range []string{"Pulumi.yaml", "holdfast.yaml"} {
		stock.WriteFile(name, r.ReadFile(name))
	}
	stock.run().Says("holdfast: same constraints")
	assert.Empty(t, stock.cloud.TakeCalls())

	r.Edit("mem=4G", "mem=8G")
	r.Preview().Replaces("postgres")
}

func largerRootDisk(t *testing.T, r recipe) {
	id := r.ID("postgres")
	r.cloud.Set(id, "data", "ten years of orders")

	r.edit()
	r.Preview().Replaces("postgres")
	r.rules()
	r.run().Says("holdfast: update constraints", "Juju applies new constraints")
	assert.Subset(t, r.cloud.Object(id), map[string]any{"constraints": "root-disk=30720M", "units": 3.0, "data": "ten years of orders"})
	r.Preview().Leaves("postgres")

	r.Edit("30720M", "40G")
	r.Updates("postgres")
	assert.Equal(t, "root-disk=40960M", r.cloud.Object(id)["constraints"])
	r.Preview().Leaves("postgres")
}

func dropletSize(t *testing.T, r recipe) {
	r.rules()
	r.edit()
	r.stockReplaces("web")
	r.Updates("web").Decides("web", policy.Update, "size")
	assert.Equal(t, "s-8vcpu-16gb", r.cloud.Object(r.ID("web"))["size"])

	r.edit()
	r.Replaces("web").Decides("web", policy.Replace, "size").Says("a droplet's disk cannot shrink")
	assert.Equal(t, "s-4vcpu-8gb", r.cloud.Object(r.ID("web"))["size"])

	r.Edit("s-4vcpu-8gb", "c-32")
	r.Refuses("web").Says("holdfast.yaml:")
}

func storageAccountType(t *testing.T, r recipe) {
	r.rules()
	r.edit()
	r.stockReplaces("uploads")
	r.Updates("uploads")
	assert.Equal(t, "Standard_GRS", r.cloud.Object(r.ID("uploads"))["account_type"])

	r.edit()
	assert.Regexp(t, `(?s)\(delete-replaced\).*\(create-replacement\)`, r.run().Text())

	r.rules()
	r.Refuses("uploads").Says("holdfast: deny accountType", "copy the blobs to a new account first")
	assert.NotContains(t, r.cloud.TakeCalls(), "Delete")

	r.Rules("")
	r.Replaces("uploads")
	assert.Equal(t, []string{"Delete", "Create"}, slices.DeleteFunc(r.cloud.TakeCalls(), func(c string) bool { return c == "Read" }))
}

func renamedSKU(t *testing.T, first recipe) {
	before, after := sides(first.page.next("diff"))
	upgrade := func(r recipe, reported string, settle func(recipe)) {
		id := r.ID("logs")
		r.Install("azure", "2.0.0", fake.Binary(t))
		r.cloud.Set(id, "sku", reported)
		r.Edit(before, after)
		r.stockReplaces("logs")

		settle(r)
		assert.Equal(t, id, r.ID("logs"))
		assert.Equal(t, "Base", r.cloud.Object(id)["sku"])
		r.With(offline).Preview().Leaves("logs")
	}

	upgrade(first, "Base", func(r recipe) {
		r.run().Says("holdfast: stale sku")
		assert.NotContains(t, r.cloud.TakeCalls(), "Update")
	})
	upgrade(deployRecipe(t, first.page, first.program), "Basic", func(r recipe) {
		r.run().Says("holdfast: update sku")
	})
	upgrade(deployRecipe(t, first.page, first.program), "Base", func(r recipe) {
		r.rules()
		r.run().Says("holdfast: same sku")
		assert.Empty(t, r.cloud.TakeCalls())
	})
}

func databaseThatMustStay(t *testing.T, r recipe) {
	r.rules()
	r.edit()
	r.Updates("orders")

	r.edit()
	r.stockReplaces("orders")
	r.Refuses("orders").Says("holdfast: deny engine", "migrate the orders by hand")
	assert.Subset(t, r.cloud.Object(r.ID("orders")), map[string]any{"engine": "postgres-15", "tier": "large"})
}

func editedUserData(t *testing.T, r recipe) {
	id := r.ID("worker")
	r.edit()
	r.stockReplaces("worker")
	r.rules()
	r.run().Says("holdfast: keep userData", "user data matters only at first boot")
	assert.Subset(t, r.cloud.Object(id), map[string]any{"user_data": "apt-get install -y redis", "description": "cache worker"})
	r.Leaves("worker").Says("warning: holdfast: keep userData")

	r.Rules("")
	r.Replaces("worker")
	assert.Equal(t, "apt-get install -y valkey", r.cloud.Object(r.ID("worker"))["user_data"])
}
