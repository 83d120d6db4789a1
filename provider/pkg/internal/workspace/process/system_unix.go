//go:build unix

package process

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

func relayed() []os.Signal {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}
	if !signal.Ignored(syscall.SIGHUP) { // Catching it would undo nohup for the child.
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}

// relay passes on the signals that were sent to this process alone. One that was sent to the whole
// group, as Ctrl-C is, has reached the child already, and Pulumi takes a second interrupt as an
// order to abandon the operations in flight.
func relay(signals <-chan os.Signal, child *os.Process) (stop func()) {
	quit, stopped := make(chan struct{}), make(chan struct{})
	w := newWitness()
	go func() {
		defer close(stopped)
		for {
			select {
			case sig := <-signals:
				if w.wasHit() {
					w.close()
					w = newWitness()
				} else {
					_ = child.Signal(sig) // It fails only when the child has ended.
				}
			case <-quit:
				w.close()
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-stopped
	}
}

// A witness tells whether a signal went to the whole process group, which Go does not reveal. It is
// a cat in the same group: a signal that is pending ends it before it can echo anything.
// The nil witness, on a system without cat, has seen nothing.
type witness struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out io.Reader
}

func newWitness() *witness {
	path, err := exec.LookPath("cat")
	if err != nil {
		path = "/bin/cat"
	}
	cmd := exec.Command(path)
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil
	}
	out, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &witness{cmd: cmd, in: in, out: out}
}

func (w *witness) wasHit() bool {
	if w == nil {
		return false
	}
	echo := []byte{'\n'}
	if _, err := w.in.Write(echo); err != nil {
		return true
	}
	_, err := io.ReadFull(w.out, echo)
	return err != nil
}

func (w *witness) close() {
	if w != nil {
		_ = w.in.Close()
		_ = w.cmd.Wait() // How it ended is of no interest.
	}
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// IsOurs reports whether this user owns a file. Another may have left it in a shared temporary folder.
func IsOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// inOwnGroup lets the command be ended with its children: gently when its context ends, and then for good by the
// function that it returns.
func inOwnGroup(cmd *exec.Cmd) (kill func()) {
	var groups []int
	signal := func(s syscall.Signal) {
		for _, group := range groups {
			_ = syscall.Kill(-group, s) // It fails only if all have ended.
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		groups = groupsBelow(cmd.Process.Pid)
		signal(syscall.SIGTERM)
		return nil
	}
	return func() {
		if cmd.Process != nil {
			groups = append(groups, cmd.Process.Pid)
		}
		signal(syscall.SIGKILL)
	}
}

// groupsBelow returns a leader's process group, and those that its descendants have started, as `timeout` does.
func groupsBelow(leader int) []int {
	all, _ := process.Processes() // Then its own group must do.
	children := map[int][]int{}
	for _, p := range all {
		if parent, err := p.Ppid(); err == nil {
			children[int(parent)] = append(children[int(parent)], int(p.Pid))
		}
	}
	groups := []int{leader}
	for queue := children[leader]; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, children[queue[0]]...)
		if group, err := syscall.Getpgid(queue[0]); err == nil && group == queue[0] {
			groups = append(groups, group)
		}
	}
	return groups
}
