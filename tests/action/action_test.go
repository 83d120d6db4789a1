package action

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// inputs takes pairs of a name and a value.
func inputs(pairs ...string) map[string]string {
	with := map[string]string{"stack": harness.StackName, "install": "none"}
	for pair := range slices.Chunk(pairs, 2) {
		with[pair[0]] = pair[1]
	}
	return with
}

func TestTheExampleWorkflow(t *testing.T) {
	t.Parallel()
	// The first name is text that a shell, a list of selectors and a pattern would each misread.
	const orders = "orders,$(touch ran)*"
	r := newRunner(t, harness.PostgreSQL(t))
	r.Program(`
db: {type: "postgresql:index:Database", name: "` + strings.ReplaceAll(orders, "$(", "$$(") + `", properties: {name: orders, encoding: UTF8, lcCollate: C, lcCtype: C}, options: {deleteBeforeReplace: true}}
users: {type: "postgresql:index:Database", properties: {name: users}}`)
	r.WriteFile("company.yaml", `rules: [{resource: "holdfast:data", then: backup, run: [echo, "<b>in the vault</b>"]}]`)
	r.Rules("extends: [company.yaml]")
	r.Run(r.Exec(harness.Holdfast(t), "init", "--yes")).Succeeds()
	jobs := func(ran map[string]outcome) []string { return slices.Sorted(maps.Keys(ran)) }
	encoding := func() string { return r.SQL("orders", "show server_encoding") }

	ran := r.workflow(push, nil)
	require.Equal(t, []string{"preview", "up"}, jobs(ran), ran["preview"].Text())
	ran["up"].Succeeds()
	assert.FileExists(t, filepath.Join(ran["up"].path, "holdfast"))
	assert.Empty(t, r.comments)

	r.Edit("UTF8", "LATIN1")
	ran = r.workflow(pullRequest(repository), nil)
	require.Equal(t, []string{"preview"}, jobs(ran))
	ran["preview"].Succeeds()
	assert.Contains(t, ran["preview"].outputs["allow"], `\x6f\x72\x64\x65\x72\x73`)
	assert.NotContains(t, ran["preview"].outputs["allow"], "orders", "GitHub would drop it, were that a secret")
	require.Len(t, r.comments, 1)
	assert.Contains(t, r.comments[0].Body, ran["preview"].summary)
	assert.Contains(t, r.comments[0].Body, "encoding")
	assert.Contains(t, r.comments[0].Body, "it is backed up first, by `company.yaml:1`")
	assert.NotContains(t, r.comments[0].Body, "LATIN1")
	assert.Equal(t, 2, r.use(push, inputs()).Code, "by itself the Action is a gate")

	// The environment has no reviewers, so its job starts unasked.
	ran = r.workflow(push, nil)
	require.Equal(t, []string{"preview", "up-with-approval"}, jobs(ran))
	ran["up-with-approval"].Fails().Says("Nobody approved")

	// The approval does not cover a loss that the reviewer never saw.
	r.approve("production-approval", "approved")
	const users = `users: {type: "postgresql:index:Database", properties: {name: users}}`
	ran = r.workflow(push, func() { r.Edit(users, "# users") })
	assert.Equal(t, 2, ran["up-with-approval"].Says("users").Code)
	assert.Equal(t, "UTF8", encoding())

	r.Edit("# users", users)
	ran = r.workflow(push, nil)
	ran["up-with-approval"].Succeeds()
	assert.Contains(t, ran["up-with-approval"].summary, "Approved by grace")
	assert.Contains(t, ran["up-with-approval"].summary, "is backed up: `<b>in the vault</b>`")
	assert.Equal(t, "LATIN1", encoding())
	assert.NoFileExists(t, filepath.Join(r.Dir, "ran"))
}

func TestOneCommentForEachStack(t *testing.T) {
	t.Parallel()
	r := newRunner(t, harness.New(t))
	opened := pullRequest(repository)
	for range 100 {
		r.post(bot, "Another tool's.")
	}
	r.use(opened, inputs()).Succeeds()
	require.Len(t, r.comments, 101)
	report := r.comments[100].Body
	// A person quotes it, ahead of it in the list, and another tool has the last word.
	r.comments[0] = comment{1, person, report}
	r.post(bot, "Another tool's.")
	before := slices.Clone(r.comments)

	r.use(opened, inputs("stack", "$(touch ran)")).Fails()
	assert.NoFileExists(t, filepath.Join(r.Dir, "ran"))
	require.Len(t, r.comments, 103)
	assert.Equal(t, before, r.comments[:102])

	r.Program("broken: {}")
	r.use(opened, inputs("fail-if-approval-needed", "false")).Fails()
	require.Len(t, r.comments, 103)
	assert.Contains(t, r.comments[100].Body, "holdfast preview failed")
	r.comments[100].Body = report
	assert.Equal(t, before, r.comments[:102])

	// With a person's token, that person's comment is the one to keep.
	r.use(opened, inputs("github-token", personalToken)).Fails()
	assert.Contains(t, r.comments[0].Body, "holdfast preview failed")
	assert.Equal(t, before[1:], r.comments[1:102])
}

func TestAForksReportIsInTheSummary(t *testing.T) {
	t.Parallel()
	r := newRunner(t, harness.New(t))
	r.readOnly = true
	forked := r.use(pullRequest("stranger/shop"), inputs())
	forked.Succeeds()
	assert.Contains(t, forked.summary, harness.StackName)
	assert.Empty(t, r.comments)
	r.use(pullRequest(repository), inputs()).Fails().Says("403", "pull-requests: write")
}

func TestWhatStopsTheAction(t *testing.T) {
	t.Parallel()
	r := newRunner(t, harness.New(t))
	for _, c := range [][3]string{
		{"stack", "", "stack is missing"},
		{"command", "destroy\n::warning::", "not destroy ::warning::"},
		{"install", "latest", "release, source or none"},
		{"work-dir", "absent", "names no folder"},
		{"fail-if-approval-needed", "no", "true or false"},
	} {
		r.use(push, inputs(c[0], c[1])).Fails().Says(c[2])
	}
	for environment, state := range map[string]string{"staging": "approved", "production": "rejected"} {
		r.approve(environment, state)
		r.use(push, inputs("approved-in", "production")).Fails().Says("Nobody approved")
	}

	for name, file := range r.files {
		if strings.HasSuffix(name, ".tar.gz") {
			file[len(file)/2]++
		}
	}
	r.use(push, inputs("install", "release")).Fails().Says("checksum")
	clear(r.files)
	r.use(push, inputs("install", "release")).Fails().Says("set install to source")
}

func TestTheActionBuildsItsOwnSource(t *testing.T) {
	t.Parallel()
	built := newRunner(t, harness.New(t)).use(push, inputs("install", "source"))
	built.Succeeds()
	assert.FileExists(t, filepath.Join(built.path, "holdfast"))
}
