package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/rules"
)

const RulesFile = "holdfast.yaml"

// ErrRulesLost is for a project that `holdfast init` has set up, and whose rules a merge or a full disk has taken.
var ErrRulesLost = errors.New("nothing would be protected; restore it, or run `holdfast init`. To have no rules, write `rules: []` in it")

var rulesLookalike = regexp.MustCompile(`(?i)^\.?holdfast(\.ya?ml)+(\.txt)?$`)

// Rules reads the file that HOLDFAST_RULES names, or else the project's holdfast.yaml if it has one. The project is
// the one around the first of dirs that has that file; outside any project, a folder stands for one. The last
// of dirs is the program's.
func Rules(dirs ...string) (rules.Rules, error) {
	return rulesFrom(os.Getenv(rules.RulesVariable), dirs...)
}

func rulesFrom(explicit string, dirs ...string) (rules.Rules, error) {
	program, err := filepath.Abs(dirs[len(dirs)-1])
	if err != nil {
		return rules.Rules{}, fmt.Errorf("looking for %s: %w", RulesFile, err)
	}
	explicit = strings.TrimSpace(explicit)
	var root string
	for _, dir := range dirs {
		if root, err = projectAround(dir); err != nil {
			return rules.Rules{}, fmt.Errorf("looking for %s: %w", RulesFile, err)
		}
		entries, _ := os.ReadDir(root) // The last one's error is reported below.
		hasNamed := explicit != "" && exists(root, explicit)
		hasOwn := explicit == "" && slices.ContainsFunc(entries, isLookalike)
		if filepath.IsAbs(explicit) || hasNamed || hasOwn {
			break
		}
	}
	name, origin := explicit, "the file that HOLDFAST_RULES names"
	if name == "" {
		if found, err := findRulesFile(root, program); !found {
			if err == nil && exists(root, ShimFolder) {
				err = fmt.Errorf("%s is missing from %s, so %w", RulesFile, prose.Printable(root), ErrRulesLost)
			}
			return rules.Rules{}, err
		}
		name, origin = RulesFile, RulesFile
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, name)
	}
	data, err := ReadRulesFile(path)
	if err != nil {
		return rules.Rules{}, prose.PrintableErrorf("cannot read %s: %v%s", origin, err, suggestFile(path))
	}
	parsed, err := rules.Parse(name, data)
	// A file that a crash has cut short may hold zeros, or half a byte-order mark.
	empty := parsed.HasNoRulesOrExtends || len(bytes.Trim(data, " \t\r\n\x00\ufeff\xff\xfe")) == 0
	if empty && exists(root, ShimFolder) {
		return rules.Rules{}, fmt.Errorf("%s is empty, so %w", prose.Printable(name), ErrRulesLost)
	}
	if err == nil {
		parsed, err = parsed.WithExtendedFiles(name, path, ReadRulesFile)
	}
	parsed.Dir = root
	return parsed, err
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func projectAround(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	file, err := workspace.DetectProjectPathFrom(dir)
	if errors.Is(err, workspace.ErrProjectNotFound) {
		return dir, nil
	}
	return filepath.Dir(file), err
}

func isLookalike(entry os.DirEntry) bool { return rulesLookalike.MatchString(entry.Name()) }

// findRulesFile refuses a file with nearly the right name or place, whose rules would protect nothing.
// A project's `main` makes dir another folder than root.
func findRulesFile(root, dir string) (bool, error) {
	wanted, found := filepath.Join(root, RulesFile), false
	for _, folder := range slices.Compact([]string{root, dir}) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return false, fmt.Errorf("looking for %s: %w", RulesFile, err)
		}
		for _, entry := range entries {
			if !isLookalike(entry) {
				continue
			}
			if path := filepath.Join(folder, entry.Name()); path != wanted {
				return false, prose.PrintableErrorf("%s is not read; move its rules to %s, or name it in HOLDFAST_RULES", path, wanted)
			}
			found = true
		}
	}
	return found, nil
}

// ReadRulesFile reads one byte past the limit, which is enough for the parser to refuse the file.
func ReadRulesFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, rules.MaxFileBytes+1))
}

func suggestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // with no folder there is nothing to suggest
	names := slice.Map(entries, os.DirEntry.Name)
	if slices.Contains(names, filepath.Base(path)) {
		return ""
	}
	return prose.Hint(filepath.Base(path), names)
}
