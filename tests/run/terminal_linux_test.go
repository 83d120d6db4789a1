package run

import (
	"io"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/holdfast-iac/holdfast/tests/internal/harness"
)

func TestTheTerminalBelongsToTheCommand(t *testing.T) {
	t.Parallel()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)
	defer func() { assert.NoError(t, keyboard.Close()) }()
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|syscall.O_NOCTTY, 0)
	require.NoError(t, err)

	// The answer is typed ahead.
	_, err = keyboard.WriteString("yes\n")
	require.NoError(t, err)
	cmd := newStack(t).With("TERM=xterm").Without("CI").
		Exec(harness.Holdfast(t), "run", "sh", "-c", `test -t 1 && echo "$TERM $(timeout --foreground 20 head -n 1 /dev/tty)"`)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, cmd.Run())
	require.NoError(t, terminal.Close())

	screen, _ := io.ReadAll(keyboard) // A terminal that has closed ends in an error.
	assert.Equal(t, "yes\r\nxterm yes\r\n", string(screen))
}
