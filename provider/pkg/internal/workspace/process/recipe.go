package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Change is what a command is told. No part of it is ever put into an argument.
type Change struct {
	URN          resource.URN
	ID, Property string
	Old, New     resource.PropertyValue
	Olds, News   resource.PropertyMap
}

// FindCommand returns the path of a command: one with a slash starts at dir, and any other is looked for on PATH.
func FindCommand(dir, program string) (string, error) {
	name := program
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		hint := ""
		if _, err := os.Stat(filepath.Join(dir, program)); err == nil && name == program {
			hint = "; for the file in the project, write ./" + program
		}
		return "", fmt.Errorf("the command %q cannot be run: %w%s", program, errors.Unwrap(err), hint)
	}
	return path, nil
}

// recipeGrace is how long a command has to end once it is told to, and its children to let go of its output.
const recipeGrace = 2 * time.Second

// WithRuleTimeout returns a context that ends after a rule's timeout, or with 0 after the default one.
func WithRuleTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	timeout = cmp.Or(timeout, 10*time.Minute)
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not end within %s", timeout))
}

// RunRecipe runs the command once in dir, with no shell. When ctx ends, so do the command and its children. It returns the last
// line of the standard output, with the change's secrets and the environment's credentials masked.
//
// With an error it returns the last of all output instead, with every value masked. That may hold other secrets still,
// and so is for the user's eyes and never for the state.
func RunRecipe(ctx context.Context, dir string, command []string, change Change) (shown string, err error) {
	path, err := FindCommand(dir, command[0])
	if err != nil {
		return "", err
	}
	told := map[string]any{
		"urn": string(change.URN), "id": change.ID, "property": change.Property,
		"old": values.Unmarked(change.Old), "new": values.Unmarked(change.New),
		"olds": values.Unmarked(resource.NewProperty(change.Olds)), "news": values.Unmarked(resource.NewProperty(change.News)),
	}
	var output, stdout tail
	cmd := exec.CommandContext(ctx, path, command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, strings.NewReader(values.JSON(told)+"\n"), io.MultiWriter(&output, &stdout), &output, recipeGrace
	cmd.Env = cmd.Environ()
	for _, key := range []string{"urn", "id", "property", "old", "new"} {
		cmd.Env = append(cmd.Env, "HOLDFAST_"+strings.ToUpper(key)+"="+asText(told[key]))
	}
	endChildren := inOwnGroup(cmd)
	err = cmd.Run()
	if ctx.Err() != nil {
		endChildren()
		err = context.Cause(ctx)
	}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.lastLine(secretsIn(resource.NewProperty(change.Olds)), secretsIn(resource.NewProperty(change.News)), credentials(cmd.Env)), nil
	}
	return output.shown(told["old"], told["new"], told["olds"], told["news"], credentials(cmd.Env)), err
}

func secretsIn(v resource.PropertyValue) (all []any) {
	if v.IsSecret() {
		return []any{values.Unmarked(v)}
	}
	for _, step := range values.Steps(v) {
		all = append(all, secretsIn(values.Child(v, step))...)
	}
	return all
}

func asText(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return values.JSON(v)
}
