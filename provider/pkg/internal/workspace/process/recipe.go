package process

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/values"
)

// A Change is what a command is told. No part of it is ever put into an argument.
type Change struct {
	URN          resource.URN
	ID, Property string
	Old, New     resource.PropertyValue
	Olds, News   resource.PropertyMap
}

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

func WithRuleOrDefaultTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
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
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, strings.NewReader(values.UnescapedJSON(told)+"\n"), io.MultiWriter(&output, &stdout), &output, recipeGrace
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
		return stdout.lastLine(secretsIn(resource.NewProperty(change.Olds)), secretsIn(resource.NewProperty(change.News)), credentialsIn(cmd.Env)), nil
	}
	return output.shown(told["old"], told["new"], told["olds"], told["news"], credentialsIn(cmd.Env)), err
}

func secretsIn(v resource.PropertyValue) (all []any) {
	if v.IsSecret() {
		return []any{values.Unmarked(v)}
	}
	for _, step := range values.KeysAndIndexes(v) {
		all = append(all, secretsIn(values.Child(v, step))...)
	}
	return all
}

func asText(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return values.UnescapedJSON(v)
}

const (
	maxKept  = 1 << 20
	maxShown = 4 << 10
	maxLine  = 500
)

var (
	credentialName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASS|KEY|CREDENTIAL`)
	passwordInURL  = regexp.MustCompile(`://[^/:@]*:([^/]+)@`)
)

// A credential is masked only as a whole, since its words may be those of a path.
type credential string

func credentialsIn(environment []string) (found []any) {
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		if credentialName.MatchString(name) && len(value) >= values.MinSecret {
			found = append(found, credential(value))
		}
		if password := passwordInURL.FindStringSubmatch(value); password != nil {
			found = append(found, credential(password[1]))
		}
	}
	return found
}

// A tail keeps the end of a command's output. It keeps far more than is shown, so that no value is cut in two
// before it is masked.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*maxKept {
		t.kept = bytes.Clone(t.kept[len(t.kept)-maxKept:])
	}
	return len(p), nil
}

// shown returns the last lines, each after a line break. Every value is masked: a bridged provider is not told which
// are secret.
func (t *tail) shown(given ...any) (text string) {
	for line := range strings.Lines(t.masked("[value]", given)) {
		// Nor may it pass for a line of Holdfast's own.
		text += "\n  | " + strings.ReplaceAll(prose.Printable(strings.TrimRight(line, "\r\n")), "holdfast: ", "holdfast:\\x20")
	}
	return text
}

func (t *tail) lastLine(secrets ...any) string {
	text := t.masked("[secret]", secrets)
	return fmt.Sprintf("%.*s", maxLine, text[strings.LastIndexAny(text, "\r\n")+1:])
}

func (t *tail) masked(mask string, given []any) string {
	hidden := make([]bool, len(t.kept))
	for _, value := range spellings(given) {
		for from := 0; ; {
			at := bytes.Index(t.kept[from:], []byte(value))
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(value)
			from = start + 1
			standsAlone := !t.inWord(start-1) && !t.inWord(end)
			if len(value) >= values.MinSecret || standsAlone {
				for i := start; i < end; i++ {
					hidden[i] = true
				}
				from = end
			}
		}
	}
	var masked []byte
	for i := max(0, len(t.kept)-maxShown); i < len(t.kept); i++ {
		if !hidden[i] {
			masked = append(masked, t.kept[i])
		} else if len(masked) == 0 || !hidden[i-1] {
			masked = append(masked, mask...)
		}
	}
	return strings.TrimSpace(string(masked))
}

func (t *tail) inWord(i int) bool {
	return 0 <= i && i < len(t.kept) && (unicode.IsLetter(rune(t.kept[i])) || unicode.IsDigit(rune(t.kept[i])))
}

func spellings(v any) []string {
	var all []string
	switch v := v.(type) {
	case []any:
		all = slices.Concat(slice.Map(v, spellings)...)
	case map[string]any:
		all = spellings(slices.Collect(maps.Values(v)))
	case float64:
		all = []string{values.UnescapedJSON(v)}
	case credential:
		all = wholeSpellings(string(v))
	case string:
		all = wholeSpellings(v)
		// A command may quote one word of it, or escape what lies between the words in a way of its own.
		for word := range strings.FieldsFuncSeq(v, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if len(word) >= values.MinSecret {
				all = append(all, word, strings.Trim(strconv.QuoteToASCII(word), `"`))
			}
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(text string) bool { return text == "" })
}

func wholeSpellings(text string) []string {
	quoted := values.UnescapedJSON(text)
	all := append(values.Spellings(text),
		quoted[1:len(quoted)-1], url.QueryEscape(text), base64.RawStdEncoding.EncodeToString([]byte(text)), strings.ReplaceAll(text, "'", `'\''`))
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimSpace(line))
	}
	return all
}
