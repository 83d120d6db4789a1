package losses

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/fixture/sdkv2/store"
	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

// A session is a command of Holdfast's in a terminal.
type session struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard *os.File
}

func (s stack) inTerminal(args ...string) session {
	cmd := s.With("TERM="+cmp.Or(s.Getenv("TEST_TERM"), "dumb")).Exec(harness.Holdfast(s.t), args...)
	keyboard := harness.StartInTerminal(s.t, cmd)
	stuck := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() }) // It waits at a prompt that the test does not expect.
	s.t.Cleanup(func() { stuck.Stop() })
	return session{s.t, cmd, keyboard}
}

// until returns the screen up to the prompt.
func (s session) until(prompt string) string {
	var screen []byte
	for piece := make([]byte, 4096); !bytes.Contains(screen, []byte(prompt)); {
		n, err := s.keyboard.Read(piece)
		require.NoError(s.t, err, "no prompt %q in:\n%s", prompt, screen)
		screen = append(screen, piece[:n]...)
	}
	return string(screen)
}

func (s session) answer(text string) {
	_, err := s.keyboard.WriteString(text + "\r")
	require.NoError(s.t, err)
}

func (s session) end() (code int, screen string) {
	rest, _ := io.ReadAll(s.keyboard) // A terminal that has closed ends in an error.
	_ = s.cmd.Wait()
	return s.cmd.ProcessState.ExitCode(), string(rest)
}

func TestUpAsksForTheNameOfWhatIsProtected(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	a, b := s.ID("a"), s.ID("b")
	s.Rules(`rules: [{resource: "**::b", then: protect, reason: it has the orders}]`)
	s.Edit("north", "south", "first", "second")
	for _, answers := range [][]string{{"y"}, {"b", ""}, {"?", "b", "YES"}} {
		up, agreed := s.inTerminal("up", "--yes"), len(answers) == 3
		screen := up.until("To replace the protected b in test, type its name: ")
		assert.Equal(t, 1, strings.Count(screen, "it has the orders"), screen)
		assert.Contains(t, screen, "zone: north → south")
		assert.NotContains(t, screen, "holdfast: deny")
		for _, answer := range answers {
			up.answer(answer)
			switch answer {
			case "?":
				assert.Contains(t, up.until("type its name: "), "second")
			case "b":
				up.until("In test, replace a? [y/N] ")
			}
		}
		code, screen := up.end()
		require.Equal(t, map[bool]int{false: 2}[agreed], code, screen)
		assert.Equal(t, []any{!agreed, !agreed, !agreed}, []any{s.has(a), s.has(b), s.Output("c", "label") == "first"})
	}
	s.Pulumi("stack", "history").Says("Holdfast approved: ", "replace b (answered in a terminal)")
}

func TestAReportHasColourOnlyWhereItIsWanted(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	s.Edit("north", "south")
	s.WriteFile("preview.json", s.Preview().Stdout)
	for variable, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		cmd := s.With("TERM=xterm", variable).Exec(harness.Holdfast(t), "check", "preview.json")
		_, screen := session{t, cmd, harness.StartInTerminal(t, cmd)}.end()
		assert.Equal(t, want, strings.Contains(screen, "\x1b["), screen)
	}
	s.holdfast("check", "preview.json").Says("zone changes").NeverSays("\x1b", "south")
}

func TestAYesLiftsNoRuleThatCameAfterTheReport(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	a := s.ID("a")
	s.Edit("north", "south")
	up := s.inTerminal("up")
	up.until("[y/N] ")
	s.Rules(`rules: [{resource: "**::a", then: protect}]`)
	up.answer("y")
	code, screen := up.end()
	assert.Equal(t, 1, code)
	assert.Contains(t, screen, "the rules have changed")
	assert.True(t, s.has(a))
}

func TestUpOffersARename(t *testing.T) {
	t.Parallel()
	s := protected(t)
	id := s.ID("db")
	s.Edit("db:", "orders:", "${db", "${orders")
	s.Rules(`rules: [{resource: "native:**", then: protect}]`)
	up := s.inTerminal("up")
	up.until("Was db renamed to orders? Then it keeps all that is in it, in test. [y/N] ")
	up.answer("y")
	assert.Contains(t, up.until("Update test? [y/N] "), "nothing to destroy")
	up.answer("y")
	code, screen := up.end()
	require.Zero(t, code, screen)
	assert.Equal(t, []any{id, true}, []any{s.ID("orders"), s.Resource("orders").Protect})
}

func TestDestroyAsksOnlyAboutWhatIsProtected(t *testing.T) {
	t.Parallel()
	s := protected(t)
	destroy := s.inTerminal("destroy")
	destroy.until("type its name: ")
	destroy.answer("\x03")
	destroy.end()
	s.hasOption("db", "table")

	destroy = s.inTerminal("destroy")
	for _, name := range []string{"table", "db"} {
		destroy.until("To delete the protected " + name + " in test, type its name: ")
		destroy.answer(name)
	}
	destroy.until("Destroy test? [y/N] ")
	destroy.answer("y")
	code, screen := destroy.end()
	require.Zero(t, code, screen)
	assert.Empty(t, s.Resources())
}

func TestUpIsHeldToItsPreviewWhenTheCloudMoves(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	id := s.ID("a")
	up := s.inTerminal("up", "--refresh")
	up.until("Update test? [y/N] ")
	require.NoError(t, s.cloud.Save(id, store.Object{"zone": "moved"}))
	up.answer("y")
	code, screen := up.end()
	assert.NotZero(t, code)
	assert.Contains(t, screen, "no approval")
	assert.True(t, s.has(id))
}

func TestUpIsHeldToTheStackOfItsPreview(t *testing.T) {
	t.Parallel()
	s := deployed(t, threeStores)
	s.Stack = s.Without("PULUMI_STACK")
	s.Pulumi("stack", "init", "prod").Succeeds()
	up := s.inTerminal("up")
	up.until("Update prod? [y/N] ")
	s.Pulumi("stack", "select", harness.StackName).Succeeds()
	s.Edit("first", "second")
	up.answer("y")
	code, screen := up.end()
	require.Zero(t, code, screen)
	assert.Equal(t, "first", s.Output("c", "label"))
	s.Pulumi("stack", "export", "--stack", "prod").Says("second")
}
