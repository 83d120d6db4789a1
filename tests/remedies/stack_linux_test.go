package remedies

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/fake"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

const (
	up      = "holdfast up --yes"
	plainUp = "pulumi up --yes --skip-preview"
	protect = `rules: [{resource: "**::db", then: protect}]`
)

// A stack is a project after `holdfast init`, with no rules yet. What is at stake is its resource db.
type stack struct {
	*harness.Stack
	t     *testing.T
	cloud fake.Cloud
	id    string
}

func deployed(t *testing.T, resources string) stack {
	t.Parallel()
	s := stack{Stack: harness.New(t), t: t}
	s.cloud = fake.Install(t, s.Stack, "fixture")
	s.Install("native", "1.0.0", harness.Build(t, "./tests/internal/fixture/native"))
	s.Setenv(fake.Unguarded, "PULUMI_SKIP_CONFIRMATIONS=true")
	s.Program(strings.ReplaceAll(resources, "Store", `type: "native:index:Store"`))
	s.sh("holdfast init --yes && echo 'rules: []' >holdfast.yaml && " + plainUp).Succeeds()
	s.id = s.ID("db")
	return s
}

func (s stack) sh(line string) harness.Result {
	s.t.Helper()
	return s.Run(s.Exec("sh", "-c", line))
}

func (s stack) protects(rules string) {
	s.t.Helper()
	s.Rules(rules)
	s.sh(up).Succeeds()
}

// follow runs a line whose output must have the remedy, and returns what that says to type.
func (s stack) follow(effect, line string) string {
	s.t.Helper()
	text := s.sh(line).Text()
	words := strings.ReplaceAll(regexp.QuoteMeta(effect), " ", `\s+`)
	found := regexp.MustCompile(`(?m)^[ -]*` + words + `(?::\s+(.*)|$)`).FindStringSubmatch(text)
	require.NotNil(s.t, found, "no remedy %q in:\n%s", effect, text)
	return found[1]
}

func (s stack) addRule(rule string) { s.Rules("rules:\n  - " + rule) }

// survives requires the line to pass, and the first object of db to be there still.
func (s stack) survives(line string) {
	s.t.Helper()
	s.sh(line).Succeeds()
	assert.NotNil(s.t, s.cloud.Object(s.id))
}

// goes is for a remedy that is to let it go.
func (s stack) goes(line string) {
	s.t.Helper()
	s.sh(line).Succeeds()
	assert.Nil(s.t, s.cloud.Object(s.id))
}

// pick runs a line in a terminal, and chooses the entry that has the words from Pulumi's list.
func (s stack) pick(line, words string) {
	s.t.Helper()
	cmd := s.With("TERM=xterm", "PULUMI_FORCE_INTERACTIVE=true").Without("CI", "GITHUB_ACTIONS").Exec("sh", "-c", line)
	keyboard := harness.StartInTerminal(s.t, cmd)
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	var screen []byte
	for piece := make([]byte, 4096); !bytes.Contains(screen, []byte(words)); {
		n, err := keyboard.Read(piece)
		require.NoError(s.t, err, "%s", screen)
		screen = append(screen, piece[:n]...)
	}
	_, err := keyboard.WriteString(words + "\r")
	require.NoError(s.t, err)
	rest, _ := io.ReadAll(keyboard) // A terminal that has closed ends in an error.
	require.NoError(s.t, cmd.Wait(), "%s%s", screen, rest)
}
