// Command meter stands in for a plugin. It runs $METER_PLUGIN, and adds a line to the file $METER_LOG
// with that process's CPU time in microseconds, its peak memory in KiB, and the peak of whatever started the meter.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"syscall"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	// The engine ends a plugin by interrupting it, and the meter has to outlive that.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)

	plugin := exec.Command(os.Getenv("METER_PLUGIN"), os.Args[1:]...)
	plugin.Stdin, plugin.Stdout, plugin.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := plugin.Start(); err != nil {
		return err
	}
	go func() { _ = plugin.Process.Signal(<-interrupts) }()
	if err := plugin.Wait(); plugin.ProcessState == nil {
		return err
	}

	parent, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", os.Getppid()))
	if err != nil {
		return err
	}
	file, err := os.OpenFile(os.Getenv("METER_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	used := plugin.ProcessState
	_, err = fmt.Fprintln(file, (used.UserTime() + used.SystemTime()).Microseconds(), used.SysUsage().(*syscall.Rusage).Maxrss,
		string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(parent)[1]))
	return errors.Join(err, file.Close())
}
