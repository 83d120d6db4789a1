package providers

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
	"github.com/holdfast-iac/holdfast/tests/internal/page"
)

func up(t *testing.T, s *harness.Stack, args ...string) harness.Result {
	t.Helper()
	return s.Run(s.Exec(harness.Holdfast(t), append([]string{"up", "--yes"}, args...)...))
}

// placeOf returns what the stack's history says of a resource's backup.
func placeOf(t *testing.T, s *harness.Stack, name string) string {
	t.Helper()
	history := s.Pulumi("stack", "history").Succeeds().Stdout
	found := regexp.MustCompile(`Holdfast backed up: .*` + name + `: ([^;]*?)(;|]\n)`).FindStringSubmatch(history)
	require.NotNil(t, found, history)
	return found[1]
}

const ordersDatabase = `db: {type: "postgresql:index:Database", properties: {name: orders}}`

// withOrders has a deployed database with a row in it.
func withOrders(t *testing.T, more string) *harness.Stack {
	t.Parallel()
	s := harness.PostgreSQL(t)
	s.Setenv("PATH=" + harness.Root(".cache", "wild", "postgres", "bin") + ":" + s.Getenv("PATH"))
	s.Program(ordersDatabase + more)
	s.Up().Succeeds()
	s.SQL("orders", "create table items as select 'teapot' as name")
	return s
}

func TestCookbookBackupOnPostgreSQL(t *testing.T) {
	s := withOrders(t, "")
	blocks := page.BlocksOf(t, page.Section(t, "cookbook.md", "A backup on PostgreSQL"))
	s.Rules(blocks.Next("yaml"))
	s.WriteFile("dump.sh", blocks.Next("sh"))
	s.Run(s.Exec(harness.Holdfast(t), "destroy", "--yes")).Succeeds().Says("it is backed up first, by holdfast.yaml:2")
	file := placeOf(t, s, "db")

	up(t, s).Succeeds()
	s.Run(s.Exec("sh", "-c", strings.NewReplacer("DATABASE", "orders", "FILE", file).Replace(blocks.Next("sh")))).Succeeds()
	assert.Equal(t, "teapot", s.SQL("orders", "select name from items"))
}

// restoresAVolume follows a section of the cookbook, and returns the ID of the backup.
func restoresAVolume(t *testing.T, s *harness.Stack, title, script, language, volume string) string {
	blocks := page.BlocksOf(t, page.Section(t, "cookbook.md", title))
	s.Rules(blocks.Next("yaml"))
	s.WriteFile(script, blocks.Next(language))
	s.Program(volume)
	s.Up().Succeeds()
	s.Program("{}")
	up(t, s, "--allow", "**::disk").Succeeds()

	backup := placeOf(t, s, "disk")
	s.Program(strings.Replace(volume, "size: 1", "size: 1, "+strings.Replace(strings.TrimSpace(blocks.Next("yaml")), "ID", backup, 1), 1))
	up(t, s).Succeeds()
	return backup
}

func TestCookbookBackupOnOpenStack(t *testing.T) {
	t.Parallel()
	s := harness.OnCloud(t)
	s.UseStock()
	pythons, _ := filepath.Glob(harness.Root(".cache", "cloud", "venv-*", "bin")) // The cloud's own has the cinder command.
	s.Setenv("PATH=" + strings.Join(pythons, ":") + ":" + s.Getenv("PATH"))
	backup := restoresAVolume(t, s, "A backup on OpenStack", "copy.sh", "sh", `disk: {type: "openstack:blockstorage:Volume", properties: {size: 1}}`)
	cloud := harness.LocalCloud(t)
	assert.Equal(t, backup, cloud.Get("volumev3", "/volumes/"+s.ID("disk"), "volume.source_volid"))
	s.Through().Destroy().Succeeds()
	cloud.Call("DELETE", "volumev3", "/volumes/"+backup, "")
}

func TestABackupThatDoesNotSucceedChangesNothing(t *testing.T) {
	s := withOrders(t, "")
	s.Program(`other: {type: "postgresql:index:Database", properties: {name: other}}`)
	backUpWith := func(script, more string) {
		s.Rules(`rules: [{resource: "**::db", then: backup, run: [sh, -c, '` + script + `']` + more + `}]`)
	}

	backUpWith("echo the disk is full; exit 3", "")
	up(t, s, "--allow", "**::db").Fails().Says("the backup of db failed, so nothing was changed: exit status 3", "| the disk is full")
	backUpWith("sleep 600", ", timeout: 1s")
	up(t, s, "--allow", "**::db").Fails().Says("it did not end within 1s")
	backUpWith("echo >>holdfast.yaml", "")
	up(t, s, "--allow", "**::db").Fails().Says("the rules have changed")
	s.Rules(`rules: [{resource: "**::db", then: backup, run: [./missing]}]`)
	up(t, s, "--allow", "**::db").Fails().Says("holdfast.yaml:1", "cannot be run")

	backUpWith("sleep 600", "")
	cmd := s.Exec(harness.Holdfast(t), "up", "--yes", "--allow", "**::db")
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), "backing up db (1 of 1)"); {
		t.Log(lines.Text())
	}
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(stderr)
	require.Error(t, cmd.Wait())
	assert.Contains(t, string(rest), "nothing was changed")

	assert.NotContains(t, s.Resources(), "other")
	assert.Equal(t, "teapot", s.SQL("orders", "select name from items"))
}

func TestABackupGetsTheSecretsAndShowsNone(t *testing.T) {
	s := withOrders(t, `
user: {type: "postgresql:index:Role", properties: {name: ann, password: {fn::secret: hunter2-hunter2}}}`)
	s.Rules(`rules: [{resource: "**::user", then: backup, run: [sh, tell.sh]}]`)
	s.WriteFile("tell.sh", `tee told.json; printf 'ann hunter2-hunter2 %s open %s \033[2J<{%%fg 1%%}>\n' "$DUMP_TOKEN" "$STORE"; echo a warning >&2`)
	s.Program(ordersDatabase)
	up(t, s.With("DUMP_TOKEN=open/sesame", "STORE=s3://ann:swordfish@host"), "--allow", "**::user", "--report", "json=report.json").Succeeds().NeverSays("hunter2", "sesame", "swordfish", "\x1b[2J")
	assert.Contains(t, s.ReadFile("told.json"), `"password":"hunter2-hunter2"`)
	assert.Equal(t, `ann [secret] [secret] open s3://ann:[secret]@host \x1b[2J<\x7b%fg 1%}>`, placeOf(t, s, "user"))
	assert.Contains(t, s.ReadFile("report.json"), `"place": "ann [secret] [secret]`)
}

func TestWhatGoesWithItsParentIsBackedUpToo(t *testing.T) {
	const schema = `
sales: {type: "postgresql:index:Schema", properties: {name: sales, database: orders}`
	s := withOrders(t, schema+`, options: {dependsOn: ["${db}"]}}`)
	s.Rules(`rules: [{resource: "**::sales", then: backup, run: [psql, -XAt, orders, -c, "select name from items"]}]`)
	s.Program(schema + "}")
	refused := s.With("HOLDFAST_ALLOW=**::db,**::sales").Up().Fails().Says("sales would lose its data", "holdfast.yaml:1")
	command := strings.Fields(remedy(t, refused, "to make the backup and go ahead, use"))
	s.Run(s.Exec(harness.Holdfast(t), command[1], "--yes", "--allow", "**::db", "--allow", "**::sales")).Succeeds()
	assert.Equal(t, "teapot", placeOf(t, s, "sales"))
}

func TestAPlainPulumiStopsBeforeAnyDeletion(t *testing.T) {
	s := withOrders(t, `
sales: {type: "postgresql:index:Schema", properties: {name: sales, database: "${db.name}"}}`).Through()
	s.Setenv("PATH=" + filepath.Dir(harness.Holdfast(t)) + ":" + s.Getenv("PATH"))
	s.Run(s.Exec(harness.Holdfast(t), "init", "--yes")).Succeeds()
	s.Rules(`rules: [{resource: "**::db", then: backup, run: [echo, done]}, {resource: "**::*", then: allow}]`)
	s.Run(s.Exec(harness.Holdfast(t), "status")).Says("db (postgresql:index/database:Database): may go, by holdfast.yaml:1, backed up by holdfast.yaml:1")

	s.Up("--replace", "**::db").Fails().Says("needs a backup first")
	s.Destroy("--target", "**::db", "--target-dependents").Fails().Says("needs a backup first")
	s.With("HOLDFAST_EXEMPT=terraform-provider").Up("--replace", "**::db").Fails().Says("use `holdfast up`")
	s.Edit("name: orders", "name: orders, encoding: LATIN1, lcCollate: C, lcCtype: C")
	s.With("HOLDFAST_ALLOW=**::db").Up().Fails().Says("needs a backup first")
	s.WriteFile("Pulumi.yaml", regexp.MustCompile(`resources:\n( .*\n)+`).ReplaceAllString(s.ReadFile("Pulumi.yaml"), ""))
	s.Up().Fails().Says("needs a backup first")
	assert.Contains(t, s.Resources(), "sales")

	s.Rules(`rules: [{resource: "**::*", then: allow}, {resource: "**::db", then: backup, run: ["false"]}]`)
	s.Up().Succeeds()
}
