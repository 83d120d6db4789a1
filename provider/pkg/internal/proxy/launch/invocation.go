package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const cliName = "pulumi"

// An invocation is the command that a run was given.
type invocation struct {
	path string
	args []string
}

// lookCommand is exec.LookPath, except that it never takes a shim for the CLI.
func lookCommand(name string) (string, error) {
	if name != cliName {
		return exec.LookPath(name)
	}
	for _, dir := range pathFolders() {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !isSelf(path) {
			return path, nil
		}
	}
	return "", exec.ErrNotFound
}

// pathFolders leaves out the relative entries of PATH, from which Go starts nothing.
func pathFolders() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func (c invocation) isCLI() bool {
	return programName(c.path) == cliName
}

// cli is where the CLI is that the command is or would call, or "".
func (c invocation) cli() string {
	if c.isCLI() {
		return c.path
	}
	path, _ := lookCommand(cliName)
	return path
}

// harmless are the CLI's commands that never ask a provider for a diff. They get the real home, so
// that what they install, remove or log in to takes effect at once.
var harmless = []string{
	"about", "config", "convert", "install", "login", "logout", "new", "org", "package", "plugin", "stack",
	"version", "whoami",
}

// deploysNothing errs towards false: after a flag that it does not know, a word may be its value.
func (c invocation) deploysNothing() bool {
	if !c.isCLI() {
		return false
	}
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case arg == "-C" || arg == "--cwd" || arg == "--color":
			i++
		case arg == "--non-interactive" || strings.HasPrefix(arg, "--") && strings.Contains(arg, "="):
		case arg == "plugin":
			return !slices.Contains(c.args[i:], "run") // A tool plugin may do anything.
		default:
			return slices.Contains(harmless, arg)
		}
	}
	return false
}

// cwdFlag matches --cwd and -C, the latter also at the end of a bundle such as -yC.
var cwdFlag = regexp.MustCompile(`(?s)^(?:--cwd(?:=|$)|-([a-zA-Z]*?)C=?)(.*)$`)

// folders returns every folder in which the CLI may look for its project.
func (c invocation) folders() []string {
	var dirs []string
	moves := false
	for i, arg := range c.args {
		match := cwdFlag.FindStringSubmatch(arg)
		if match == nil {
			continue
		}
		bundled, dir := match[1] != "", match[2]
		if dir == "" && i+1 < len(c.args) {
			dir = c.args[i+1]
		}
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			dirs = append(dirs, dir)
			moves = moves || c.isCLI() && !bundled // In a bundle, the C may be part of a value.
		}
	}
	if !moves {
		dirs = append(dirs, ".")
	}
	return dirs
}
