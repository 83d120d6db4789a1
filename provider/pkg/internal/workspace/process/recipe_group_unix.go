//go:build unix

package process

import (
	"os/exec"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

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
