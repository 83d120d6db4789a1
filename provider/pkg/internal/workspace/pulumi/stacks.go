package pulumi

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"github.com/segmentio/encoding/json"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

// A Stack is one of the project's stacks in the current backend.
type Stack struct {
	Name    string `json:"name"`
	Current bool   `json:"current"`
}

// organization is "" for the default one, which the CLI leaves out.
func (s Stack) organization() string {
	if org, _, ok := strings.Cut(s.Name, "/"); ok {
		return org
	}
	return ""
}

// Stacks lists the project's stacks in the current organization.
func (c CLI) Stacks() ([]Stack, error) {
	out, err := c.output("stack", "ls", "--json")
	if err != nil {
		return nil, err
	}
	var stacks []Stack
	if err := json.Unmarshal(out, &stacks); err != nil {
		return nil, fmt.Errorf("cannot read what `pulumi stack ls` printed: %w", err)
	}
	return inCurrentOrganization(stacks), nil
}

// inCurrentOrganization keeps the stacks of the selected stack's organization, or else of the default one. The CLI lists
// those of every organization that has a project of this name. Stacks that are all in one are the project's own.
func inCurrentOrganization(stacks []Stack) []Stack {
	org := ""
	if at := slices.IndexFunc(stacks, func(s Stack) bool { return s.Current }); at >= 0 {
		org = stacks[at].organization()
	} else if len(stacks) > 0 && !slices.ContainsFunc(stacks, func(s Stack) bool { return s.organization() != stacks[0].organization() }) {
		org = stacks[0].organization()
	}
	return slices.DeleteFunc(stacks, func(s Stack) bool { return s.organization() != org })
}

// Backend returns the URL of the backend that the CLI would use. `pulumi whoami` has none for most self-hosted services.
func (c CLI) Backend() string {
	named := ""
	if p, err := project.Find(c.dir); err == nil {
		named = p.Backend
	}
	login, _ := workspace.GetStoredCredentials() // The CLI reports a project or a login that cannot be read.
	return cmp.Or(env.BackendURL.Value(), named, login.Current)
}

// FullName returns the name of a stack with its organization and project, or with "" that of the selected one.
func (c CLI) FullName(name string) (string, error) {
	out, err := c.output(onStack(name, "stack", "--show-name", "--fully-qualify-stack-names")...)
	return strings.TrimSpace(string(out)), err
}

// Select lets the person at the terminal choose or create a stack, as `pulumi up` would.
func (c CLI) Select(name string) error {
	cmd := exec.Command(c.path, onStack(name, "stack", "select")...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.env, os.Stdin, os.Stderr, os.Stderr
	return cmd.Run()
}

func onStack(name string, args ...string) []string {
	if name == "" {
		return args
	}
	return append(args, "--stack="+name)
}
