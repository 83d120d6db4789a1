package plugins

import (
	"os"
	"os/exec"
	"slices"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// An invocation is the command that a run was given.
type invocation struct {
	path  string
	words []string
	args  pulumi.Args
}

// lookCommand is exec.LookPath, except that it never takes a shim for the CLI.
func lookCommand(name string) (string, error) {
	if name == pulumi.Name {
		return pulumi.Find()
	}
	return exec.LookPath(name)
}

func (c invocation) isCLI() bool {
	return programName(c.path) == pulumi.Name
}

// cli is where the CLI is that the command is or would call, or "".
func (c invocation) cli() string {
	if c.isCLI() {
		return c.path
	}
	path, _ := pulumi.Find()
	return path
}

// harmless are the CLI's commands that never ask a provider for a diff. They get the real home, so
// that what they install, remove or log in to takes effect at once.
var harmless = []string{
	"about", "config", "convert", "install", "login", "logout", "new", "org", "package", "plugin", "stack",
	"version", "whoami",
}

func (c invocation) deploysNothing() bool {
	runsTool := c.args.Command == "plugin" && slices.Contains(c.args.Values(""), "run") // A tool plugin may do anything.
	return c.isCLI() && slices.Contains(harmless, c.args.Command) && !runsTool
}

// CwdVariable sets the CLI's --cwd, unless the flag is given.
const CwdVariable = pulumi.OptionPrefix + "CWD"

// folders returns every folder in which the CLI may look for its project. Any other command may mean something else by -C.
func (c invocation) folders() []string {
	dir := c.args.Value("cwd")
	switch info, err := os.Stat(dir); {
	case err != nil || !info.IsDir():
		return []string{"."}
	case c.isCLI():
		return []string{dir}
	}
	return []string{dir, "."}
}
