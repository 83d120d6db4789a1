package providers

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// remedy returns what a refusal says to type.
func remedy(t *testing.T, r harness.Result, effect string) string {
	t.Helper()
	found := regexp.MustCompile(effect + `:\s+(.*)`).FindStringSubmatch(r.Text())
	require.NotNil(t, found, "no remedy %q in:\n%s", effect, r.Text())
	return found[1]
}

const (
	guardedUp = " holdfast run -- pulumi up --yes --skip-preview"

	// Each stack has a database of its own name.
	ownDatabase = `
db: {type: "postgresql:index:Database", properties: {name: "${pulumi.stack}"}}`
	oldSchema = `
old: {type: "postgresql:index:Schema", properties: {name: sales, database: "${pulumi.stack}", dropCascade: true}}`
)

// twoStacks has the same schema, with a row in it, in two stacks.
type twoStacks struct {
	*harness.Stack
	t *testing.T
}

func withSales(t *testing.T) twoStacks {
	t.Parallel()
	s := twoStacks{harness.PostgreSQL(t), t}
	s.Through().Pulumi("stack", "init", "prod", "--no-select").Succeeds()
	s.Program(ownDatabase + strings.Replace(oldSchema, "}}", `}, options: {dependsOn: ["${db}"]}}`, 1))
	s.each(func(on *harness.Stack, name string) {
		on.Up().Succeeds()
		s.SQL(name, "create table sales.orders as select 'teapot' as item")
	})
	return s
}

func (s twoStacks) each(do func(on *harness.Stack, name string)) {
	for _, name := range []string{harness.StackName, "prod"} {
		do(s.With("PULUMI_STACK="+name), name)
	}
}

func (s twoStacks) sh(on *harness.Stack, line string) harness.Result {
	s.t.Helper()
	return on.Run(on.Exec("sh", "-c", "export PULUMI_SKIP_CONFIRMATIONS=true; "+line))
}

func (s twoStacks) hasSales(database string) bool {
	return s.SQL("postgres", "select 1 from pg_database where datname = '"+database+"'") == "1" &&
		s.SQL(database, "select count(*) from pg_tables where schemaname = 'sales'") == "1"
}

func TestADatabaseDoesNotTakeAProtectedSchemaAlong(t *testing.T) {
	s := withSales(t)
	s.Rules(`rules: [{resource: "**::old", then: protect}]`)
	s.Program(oldSchema)
	stopped := s.With("HOLDFAST_ALLOW=**::db").Up().Fails().Says("would also delete old (Schema, which nobody has named)")
	s.Up("--target", "**::db").Fails()
	s.sh(s.Stack, remedy(t, stopped, "to leave it in the cloud and manage it no longer, run")+" &&"+guardedUp).Succeeds()
	assert.True(t, s.hasSales(harness.StackName))

	s.sh(s.With("PULUMI_STACK=prod"), remedy(t, stopped, "to delete it all, run once with")+guardedUp).Succeeds()
	assert.False(t, s.hasSales("prod"))
}

func TestAProtectedSchemaPassesOnlyToAProtectedOne(t *testing.T) {
	s := withSales(t)
	s.Rules(`rules: [{resource: "**::old", then: protect}]`)
	s.Edit("old:", "new:", "dropCascade: true", "dropCascade: false")
	stopped := s.Up().Fails()
	s.Destroy("--target", "**::new").Succeeds().Says("the very same object")

	s.sh(s.Stack, remedy(t, stopped, "to hand it over unprotected, run once with")+guardedUp).Succeeds()
	s.Rules(`rules: [{resource: "**::old", then: protect}, ` + remedy(t, stopped, "to protect that too, add the rule") + `]`)
	s.With("PULUMI_STACK=prod").Up().Succeeds()
	s.each(func(_ *harness.Stack, name string) { assert.True(t, s.hasSales(name), name) })
}

func TestAHandOverThatFailsLeavesTheObjectToTheNewResource(t *testing.T) {
	s := withSales(t)
	s.Rules(`rules: [{resource: "**::old#dropCascade", then: deny}]`)
	s.Edit("old:", "new:", "dropCascade: true", "dropCascade: false")
	s.each(func(on *harness.Stack, name string) {
		stopped := on.Up().Fails().Says("could not be handed over")
		s.sh(on, remedy(t, stopped, "to leave it in the cloud and manage it no longer, run")).Succeeds()
		on.Up().Succeeds().NeverSays("not deleting")
		assert.True(t, s.hasSales(name), name)
	})
}

// The first provider takes its server from the environment, so the state cannot show whether the second has the same.
func TestTwinsInDoubtStopEveryRunUntilAPersonAnswers(t *testing.T) {
	s := withSales(t)
	s.Edit("old:", `server: {type: "pulumi:providers:postgresql", properties: {host: localhost}}`+"\n  new:", "options: {", `options: {provider: "${server}", `)
	s.Up().Fails()
	stopped := s.With("HOLDFAST_ALLOW=**::old").Up().Fails().Says("cannot tell")
	s.sh(s.Stack, remedy(t, stopped, "to leave it in the cloud and manage it no longer, run")+" &&"+guardedUp).Succeeds()
	assert.True(t, s.hasSales(harness.StackName))

	s.sh(s.With("PULUMI_STACK=prod"), remedy(t, stopped, "if they are two, run again with")+guardedUp).Succeeds()
	assert.False(t, s.hasSales("prod"), "the person's word holds")
}

func TestAStateThatLagsHidesNoTwinAndStopsNoRemoval(t *testing.T) {
	s := withSales(t)
	lagging := s.With("PULUMI_SKIP_CHECKPOINTS=true")
	s.Edit("old:", "new:")
	lagging.Up().Succeeds().Says("the very same object")
	require.True(t, s.hasSales(harness.StackName))

	s.Program(ownDatabase)
	lagging.Up().Succeeds()
	assert.False(t, s.hasSales(harness.StackName))
}

func TestASchemaRenamedInTheCloudIsStillHandedOver(t *testing.T) {
	s := withSales(t)
	s.Edit("name: sales", "name: trade")
	s.Up().Succeeds()
	s.Edit("old:", "new:")
	s.Up().Succeeds().Says("the very same object")
	assert.Equal(t, "teapot", s.SQL(harness.StackName, "select item from trade.orders"))
}

func TestADatabaseThatHasGivenUpItsNameIsAnotherObject(t *testing.T) {
	t.Parallel()
	s := harness.PostgreSQL(t)
	const blue, green = `blue: {type: "postgresql:index:Database", properties: {name: archive}}`, `
green: {type: "postgresql:index:Database", properties: {name: shop}}`
	for _, program := range []string{strings.Replace(blue, "archive", "shop", 1), blue, blue + green, green} {
		s.Program(program)
		s.Up().Succeeds()
	}
	assert.Equal(t, "shop", s.SQL("postgres", "select datname from pg_database where datname in ('shop', 'archive')"))
	s.Rules(`rules: [{resource: "**::green", then: protect}]`)
	s.Program("{}")
	s.Up().Fails().Says("holdfast: deny")
}

func TestWhatWentWithAReplacedDatabaseIsThereAgain(t *testing.T) {
	t.Parallel()
	s := harness.PostgreSQL(t)
	const schema = `
sales: {type: "postgresql:index:Schema", properties: {name: sales, database: shop}`
	s.Program(`db: {type: "postgresql:index:Database", properties: {name: shop}, options: {deleteBeforeReplace: true}}` + schema + `, options: {dependsOn: ["${db}"]}}`)
	s.Rules(`rules: [{resource: "holdfast:data", then: protect}]`)
	s.Up().Succeeds()
	holdfast := func(args ...string) harness.Result {
		return s.Run(s.Exec(harness.Holdfast(t), append(args, "--yes", "--allow", "holdfast:data")...))
	}

	holdfast("up", "--replace", "**::db").Succeeds()
	assert.Equal(t, "1", s.SQL("shop", "select count(*) from pg_namespace where nspname = 'sales'"))

	s.Program(schema + "}")
	holdfast("up").Succeeds()
	assert.NotContains(t, s.Resources(), "sales", "it has nowhere to be created")
}
