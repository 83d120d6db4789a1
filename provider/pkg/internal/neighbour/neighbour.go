// Package neighbour notices the providers that run beside a guarded one with no guard of their own.
// Without a word about them, one provider's decisions make a whole run look guarded.
//
// It can tell on Linux, of plugins that are executables and not scripts.
package neighbour

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/mitchellh/go-ps"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/project"
)

const guardModule = "github.com/holdfast-iac/holdfast/provider/pkg"

// Watch warns once of each unguarded provider that this process's parent has started, unless it is
// exempt. It looks once before it returns, and then every second for as long as the process lives.
func Watch(log func(context.Context, diag.Severity, resource.URN, string) error) {
	exempt, err := project.ReadExemptions(nil)
	if err != nil || runtime.GOOS != "linux" {
		return
	}
	told := map[string]bool{}
	cleared := map[int]bool{os.Getpid(): true}
	look := func() {
		processes, _ := ps.Processes() // Then it cannot tell.
		for _, p := range processes {
			if p.PPid() != os.Getppid() || cleared[p.Pid()] {
				continue
			}
			name, isProvider := providerAt(p.Pid())
			cleared[p.Pid()] = isProvider // Anything else may be about to become one.
			if isProvider && !exempt[name] && !told[name] && !mayHaveGuard(p.Pid()) {
				told[name] = true
				// This fails only when the engine has gone.
				_ = log(context.Background(), diag.Warning, "", fmt.Sprintf("holdfast: the provider %s is not guarded in this run, "+
					"so no rule applies to it. Run `holdfast init`, or name it in HOLDFAST_EXEMPT", name))
			}
		}
	}
	look()
	go func() {
		for range time.Tick(time.Second) {
			look()
		}
	}()
}

func providerAt(pid int) (string, bool) {
	words, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // It may have ended.
	program, _, _ := strings.Cut(string(words), "\x00")
	name, ok := strings.CutPrefix(filepath.Base(program), project.ProgramPrefix)
	_, err := project.NewPlugin(name, "")
	return name, ok && err == nil
}

// mayHaveGuard is true of a shim, of Holdfast's own plugin, of one built with the library, and of a process that has ended.
func mayHaveGuard(pid int) bool {
	program, err := os.Open(fmt.Sprintf("/proc/%d/exe", pid))
	if err != nil {
		return true
	}
	defer func() { _ = program.Close() }()
	info, err := buildinfo.Read(program)
	return err == nil && slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return m.Path == guardModule })
}
