package rules

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/decision"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/suggest"
)

const rulesFileName = "holdfast.yaml"

// rulesLookalike matches what people mean as the rules file, but not editors' backups of it.
var rulesLookalike = regexp.MustCompile(`(?i)^\.?holdfast(\.ya?ml)+(\.txt)?$`)

// Load reads the file that explicit names, or else the project's holdfast.yaml if it has one.
// The project is the one around dir; outside any project, dir stands for its folder.
func Load(explicit, dir string) (Rules, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Rules{}, fmt.Errorf("looking for %s: %w", rulesFileName, err)
	}
	root := dir
	if project, err := workspace.DetectProjectPathFrom(dir); err == nil {
		root = filepath.Dir(project)
	} else if !errors.Is(err, workspace.ErrProjectNotFound) {
		return Rules{}, fmt.Errorf("looking for %s: %w", rulesFileName, err)
	}
	name, origin := strings.TrimSpace(explicit), "the file that HOLDFAST_RULES names"
	if name == "" {
		if found, err := findRulesFile(root, dir); !found {
			return Rules{}, err
		}
		name, origin = rulesFileName, rulesFileName
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(root, name)
	}
	data, err := readRulesFile(path)
	if err != nil {
		return Rules{}, errors.New(decision.Printable(fmt.Sprintf("cannot read %s: %v%s", origin, err, suggestFile(path))))
	}
	return Parse(name, data)
}

// findRulesFile refuses a file with nearly the right name or place, whose rules would protect nothing.
// A project's `main` makes dir a folder below root.
func findRulesFile(root, dir string) (bool, error) {
	wanted, found := filepath.Join(root, rulesFileName), false
	for _, folder := range []string{root, dir} {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return false, fmt.Errorf("looking for %s: %w", rulesFileName, err)
		}
		for _, entry := range entries {
			if !rulesLookalike.MatchString(entry.Name()) {
				continue
			}
			if path := filepath.Join(folder, entry.Name()); path != wanted {
				return false, errors.New(decision.Printable(fmt.Sprintf(
					"%s is not read; move its rules to %s, or name it in HOLDFAST_RULES", path, wanted)))
			}
			found = true
		}
		if dir == root {
			break
		}
	}
	return found, nil
}

// readRulesFile reads one byte past the limit, which is enough for the parser to refuse the file.
func readRulesFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxRulesBytes+1))
}

func suggestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // with no folder there is nothing to suggest
	var names []string
	for _, entry := range entries {
		if entry.Name() == filepath.Base(path) {
			return ""
		}
		names = append(names, entry.Name())
	}
	return suggest.Hint(filepath.Base(path), names)
}
