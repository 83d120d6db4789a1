// Package process runs a child as if its parent were not there: the child shares the terminal and
// the process group, receives each signal once, and decides the exit code.
package process

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"time"
)

type Supervisor struct {
	signals chan os.Signal
	done    chan struct{}
	cmd     *exec.Cmd
}

// NewSupervisor holds back the signals that would end this process until ReleaseSignals, so that the caller
// can always clean up. Those that arrive before Start go to the child.
func NewSupervisor() *Supervisor {
	s := &Supervisor{signals: make(chan os.Signal, 8), done: make(chan struct{})}
	signal.Notify(s.signals, relayed()...)
	return s
}

func (s *Supervisor) ReleaseSignals() {
	signal.Stop(s.signals)
}

func (s *Supervisor) Start(cmd *exec.Cmd) error {
	s.cmd = cmd
	dieWithParent(cmd)
	started := make(chan error)
	go func() {
		// Linux ties a child to the thread that started it, which must therefore outlive the child.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(s.done)

		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		stop := relay(s.signals, cmd.Process)
		defer stop()
		started <- nil
		_ = cmd.Wait() // ProcessState has the outcome.
	}()
	return <-started
}

func (s *Supervisor) Done() <-chan struct{} {
	return s.done
}

// Wait returns the exit code of a child that was started, or 128 plus the signal that ended it.
func (s *Supervisor) Wait() int {
	<-s.done
	return exitCode(s.cmd.ProcessState)
}

func (s *Supervisor) InterruptThenKill(grace time.Duration) {
	if s.cmd.Process.Signal(os.Interrupt) == nil {
		select {
		case <-s.done:
		case <-time.After(grace):
		}
	}
	_ = s.cmd.Process.Kill() // It fails only when the child has ended.
	<-s.done
}
