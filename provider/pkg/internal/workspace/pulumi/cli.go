// Package pulumi knows the Pulumi CLI: it reads its arguments, finds the one that started a plugin, asks it about a project
// and its stacks, and has it install plugins.
package pulumi

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/blang/semver"
)

// Name is what the CLI is called.
const Name = "pulumi"

// Find returns the first CLI on PATH that is not a link to this executable.
func Find() (string, error) {
	for _, dir := range PathFolders() {
		if path, err := exec.LookPath(filepath.Join(dir, Name)); err == nil && !IsSelf(path) {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// PathFolders leaves out the relative entries of PATH, from which Go starts nothing.
func PathFolders() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// IsSelf reports whether path leads to this executable.
func IsSelf(path string) bool {
	self, err := os.Executable()
	if err != nil {
		return false
	}
	a, errA := os.Stat(self)
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// A CLI runs commands in one folder and environment.
type CLI struct {
	path, dir string
	env       []string
}

// New returns the CLI at path, or with "" the one on PATH. It keeps the environment as it is now.
func New(path, dir string) CLI {
	if path == "" {
		path, _ = Find() // The first command says so.
	}
	return CLI{path: path, dir: dir, env: forOwnCommands(os.Environ())}
}

// Any flag can be set by a variable. Those are for the user's commands: here, --file or --cwd would do harm.
func forOwnCommands(env []string) []string {
	return append(slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, "PULUMI_OPTION_") && !strings.HasPrefix(entry, "PULUMI_OPTION_STACK=")
	}), "PULUMI_SKIP_UPDATE_CHECK=true")
}

// minVersion is the first with --ignore-protect.
var minVersion = semver.Version{Major: 3, Minor: 256}

// CheckVersion returns an error if the CLI is too old to plan past the protect option.
func (c CLI) CheckVersion() error {
	out, err := c.output("version")
	v, unknown := semver.ParseTolerant(string(out)) // A build from source has none.
	if v.Pre = nil; err != nil || unknown != nil || v.GTE(minVersion) {
		return err
	}
	return fmt.Errorf("this command needs Pulumi %d.%d or newer, and %s is %s; upgrade it. Until then, a plain `pulumi` "+
		"is guarded after `holdfast init`, and under `holdfast run`", minVersion.Major, minVersion.Minor, c.path, v)
}

// output returns what a command prints. The error has the CLI's own words.
func (c CLI) output(args ...string) ([]byte, error) {
	if c.path == "" {
		return nil, errors.New("the pulumi command is not on PATH")
	}
	cmd := exec.Command(c.path, append(args, "--non-interactive", "--color=never")...)
	cmd.Dir, cmd.Env = c.dir, c.env
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		said := strings.TrimSpace(stderr.String())
		if _, reason, ok := strings.Cut(said, "error: "); ok {
			said = reason
		} else if said == "" {
			said = err.Error()
		}
		return nil, fmt.Errorf("`pulumi %s` failed: %s", strings.Join(args[:min(2, len(args))], " "), said)
	}
	return out, nil
}
