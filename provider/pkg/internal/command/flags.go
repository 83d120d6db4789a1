package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/pulumi"
)

// flags are the arguments of `holdfast preview`, `up` or `destroy`: ours, and Pulumi's for each of its commands.
type flags struct {
	outputs
	args pulumi.Args
	// preview and update are the words that each run of Pulumi is given. general are those that fit any update of the stack.
	preview, update, general []string
}

var (
	ownFlags = strings.Fields("allow exempt format rename report")
	// booleans are those that Holdfast reads.
	booleans = strings.Fields("help show-values yes json non-interactive preview-only exclude-protected remote strict")
)

func parseFlags(command string, words []string) (flags, error) {
	// Pulumi takes any of its flags from a variable too, but none of ours.
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc(ownFlags, func(name string) bool { return strings.HasPrefix(entry, pulumi.OptionPrefix+strings.ToUpper(name)+"=") })
	})
	f := flags{outputs: outputs{format: report.Text}, args: pulumi.ParseArgs(append([]string{command}, words...), environ, ownFlags...)}
	for _, flag := range f.args.Flags {
		if err := f.take(flag); err != nil {
			return f, err
		}
	}
	f.showValues = f.args.On("show-values")
	switch {
	case f.args.On("remote"):
		return f, errors.New("--remote runs Pulumi elsewhere, where Holdfast cannot guard it")
	case f.args.On("strict"):
		return f, errors.New("--strict needs a preview of Pulumi's own; `holdfast up` holds the update to its preview in any case")
	}
	return f, nil
}

func (f *flags) take(flag pulumi.Flag) (err error) {
	if flag.Missing {
		return fmt.Errorf("%s needs a value", flag.Words[0])
	}
	if _, err := strconv.ParseBool(flag.Value); err != nil && slices.Contains(booleans, flag.Name) {
		return fmt.Errorf("--%s: %q is neither true nor false", flag.Name, flag.Value)
	}
	switch flag.Name {
	case "format":
		err = f.format.Set(flag.Value)
	case "report":
		err = f.files.Set(flag.Value)
	case "allow", "exempt", "rename", "help", "show-values":
	case "yes", "skip-preview", "preview-only", "message", "exec-agent", pulumi.IgnoreProtect: // Holdfast sets these itself.
	case "save-plan", "import-file":
		f.preview = append(f.preview, flag.Words...)
	case "continue-on-error", "plan", "secrets-provider", "event-log", "remove", "strict":
		f.update = append(f.update, flag.Words...)
	case "cwd", "color", "config", "config-file", "config-path", "non-interactive", "parallel", "policy-pack", "policy-pack-config", "suppress-outputs":
		f.general = append(f.general, flag.Words...)
		fallthrough
	default:
		f.preview, f.update = append(f.preview, flag.Words...), append(f.update, flag.Words...)
	}
	if err != nil {
		return fmt.Errorf("--%s: %w", flag.Name, err)
	}
	return nil
}

func (f flags) dir() string { return cmp.Or(f.args.Value("cwd"), ".") }

func (f flags) yes() bool {
	byVariable := f.args.Values("yes") == nil && env.SkipConfirmations.Value()
	return f.args.On("yes") || byVariable
}
