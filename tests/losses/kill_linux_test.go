package losses

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestAKillBetweenTheCreateAndTheDelete(t *testing.T) {
	t.Parallel()
	s := deployed(t, `old: {type: "native:index:Store", properties: {storeName: db}}`)
	renamed := `new: {type: "native:index:Store", properties: {storeName: db}}`
	// The deletions wait for this one, whose Create hangs.
	s.Program(renamed + `
later: {type: "native:index:Store", properties: {label: slow}, options: {dependsOn: ["${new}"]}}`)
	up := s.Through(harness.Holdfast(t), "run", "--").Command("up", "--yes", "--skip-preview")
	up.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, up.Start())
	require.Eventually(t, func() bool { return s.has("busy") }, 2*time.Minute, 20*time.Millisecond)
	require.NoError(t, syscall.Kill(-up.Process.Pid, syscall.SIGKILL))
	require.Error(t, up.Wait())
	s.Pulumi("cancel", "--yes").Succeeds()
	require.Len(t, s.Resources(), 2)

	s.Program(renamed)
	s.Up().Succeeds().Says("the very same object")
	assert.True(t, s.has("db"))
	assert.Len(t, s.Resources(), 1)
}

func TestCtrlCEndsARecipeAndItsChildren(t *testing.T) {
	t.Parallel()
	s := deployed(t, `db: {type: "native:index:Store", properties: {zone: north}}`)
	s.Rules(`rules: [{resource: "**::db#zone", then: update, run: [sh, -c, "sleep 1000 > pipe & wait"]}]`)
	s.Edit("north", "south")
	require.NoError(t, syscall.Mkfifo(filepath.Join(s.Dir, "pipe"), 0o600))
	var output strings.Builder
	up := s.Command("up", "--yes", "--skip-preview")
	up.SysProcAttr, up.Stdout = &syscall.SysProcAttr{Setpgid: true}, &output
	require.NoError(t, up.Start())

	child, err := os.Open(filepath.Join(s.Dir, "pipe"))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(-up.Process.Pid, syscall.SIGINT))
	_, err = io.ReadAll(child) // It ends when the child does.
	require.NoError(t, errors.Join(err, child.Close()))
	require.Error(t, up.Wait())
	assert.Contains(t, output.String(), "holdfast: running sh for zone")
	assert.Equal(t, "north", s.Output("db", "zone"))
}
