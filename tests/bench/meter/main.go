//go:build linux

// Command meter runs a command, and writes to a file the seconds that it took, and the CPU seconds and the peak memory in
// GiB of all its processes.
//
//	meter FILE COMMAND...
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

func main() {
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(file string, command []string) error {
	// Linux counts a process's time only for whoever waits for it, and a plugin's parent may not. Those come here.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	var peak atomic.Int64
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			peak.Store(max(peak.Load(), pagesBelow("self")))
		}
	}()
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	wall := time.Since(began)
	for {
		if _, err := unix.Wait4(-1, nil, 0, nil); errors.Is(err, unix.ECHILD) {
			break
		}
	}
	var used unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_CHILDREN, &used); err != nil {
		return err
	}
	cpu := time.Duration(used.Utime.Nano() + used.Stime.Nano())
	return os.WriteFile(file, fmt.Appendln(nil, wall.Seconds(), cpu.Seconds(), float64(peak.Load()*int64(os.Getpagesize()))/(1<<30)), 0o644)
}

// pagesBelow adds up the resident pages of a process's descendants, without those of files, which they may share.
func pagesBelow(pid string) (pages int64) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // A process may end at any moment.
		for child := range strings.FieldsSeq(string(children)) {
			var size, resident, shared int64
			statm, _ := os.ReadFile("/proc/" + child + "/statm")
			_, _ = fmt.Sscan(string(statm), &size, &resident, &shared)
			pages += resident - shared + pagesBelow(child)
		}
	}
	return pages
}
