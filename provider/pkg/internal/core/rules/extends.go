package rules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
)

const maxFiles = 32

type extension struct{ path, source string }

func (r Rules) WithExtendedFiles(name, path string, read func(path string) ([]byte, error)) (Rules, error) {
	if r.extends == nil {
		return r, nil
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Rules{}, err
	}
	x := extender{read: read, seen: []string{path}, bytes: r.bytes, values: r.values}
	if err := x.add(name, path, r); err != nil {
		return Rules{}, err
	}
	for _, e := range x.exemptions {
		if slices.ContainsFunc(x.all.list, func(one Rule) bool { return !one.Allows() && !slices.Contains(e.files, one.file) }) {
			x.all.NotExempt = append(x.all.NotExempt, e.name)
		} else {
			x.all.Exempt = append(x.all.Exempt, e.name)
		}
	}
	return x.all, nil
}

type extender struct {
	read            func(path string) ([]byte, error)
	all             Rules
	beingRead, seen []string
	exemptions      []exemption
	bytes, values   int
}

// An exemption may take the guard from the rules of its own file, and of those that extend it.
type exemption struct {
	name  string
	files []string
}

func (x *extender) add(name, file string, own Rules) error {
	x.beingRead = append(x.beingRead, file)
	for _, e := range own.extends {
		if err := x.addExtended(name, file, e); err != nil {
			return err
		}
	}
	for _, name := range own.Exempt {
		x.exemptions = append(x.exemptions, exemption{name, slices.Clone(x.beingRead)})
	}
	x.beingRead = x.beingRead[:len(x.beingRead)-1]
	for _, one := range own.list {
		one.Order, one.file = len(x.all.list), file
		x.all.list = append(x.all.list, one)
	}
	x.all.sum = sha256.Sum256(slices.Concat(x.all.sum[:], own.sum[:]))
	return nil
}

func (x *extender) addExtended(fromName, fromFile string, e extension) error {
	name, file := e.path, e.path
	if !filepath.IsAbs(e.path) {
		name, file = path.Join(path.Dir(filepath.ToSlash(fromName)), e.path), filepath.Join(filepath.Dir(fromFile), e.path)
	}
	fault := func(format string, args ...any) error {
		return errors.New(prose.Printable(e.source + ": " + fmt.Sprintf(format, args...)))
	}
	data, err := x.read(file)
	if err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	switch {
	case err != nil:
		return fault("cannot read %s, which it extends: %v", name, err)
	case slices.Contains(x.beingRead, file):
		return fault("extending %s makes a circle", name)
	case slices.Contains(x.seen, file):
		return nil
	case len(x.seen) == maxFiles:
		return fault("%s is past the limit of %d files", name, maxFiles)
	case x.bytes+len(data) > MaxFileBytes:
		return fault("with %s, the files are larger than the limit of 1 MiB", name)
	}
	shared, err := Parse(name, data)
	x.bytes, x.values, x.seen = x.bytes+len(data), x.values+shared.values, append(x.seen, file)
	switch {
	case err != nil:
		return err
	case shared.HasNoRulesOrExtends:
		return fault("%s is empty; restore it. To have no rules, write `rules: []` in it", name)
	case x.values > maxExpandedValues:
		return fault("with %s, the files are past the limit of %d values", name, maxExpandedValues)
	}
	for _, one := range shared.list {
		x.anchorCommand(filepath.Dir(file), one.Run)
	}
	return x.add(name, file, shared)
}

// anchorCommand points a shared command at its own folder: the program if it has a path, and each ./file that is there or is a script.
func (x *extender) anchorCommand(dir string, command []string) {
	for i, word := range command {
		_, err := x.read(filepath.Join(dir, word))
		isProgram := i == 0 && filepath.Base(word) != word && !filepath.IsAbs(word)
		isScript := strings.HasPrefix(word, ".") && (err == nil || slices.Contains([]string{".sh", ".py", ".js"}, filepath.Ext(word)))
		if isProgram || isScript {
			command[i] = filepath.Join(dir, word)
		}
	}
}

// InForce puts the rules of several files into an order in which the first match decides. An allow rule lifts only the
// rules below it in its own file, so one that holds takes those out, and then follows the rules of all other files.
func InForce(all []*Rule, allows func(*Rule) bool) []*Rule {
	if len(all) == 0 || all[0].file == "" {
		return all
	}
	var first, last []*Rule
	allowedIn := map[string]bool{}
	for _, r := range all {
		switch {
		case r.file == "": // A provider has declared it.
			last = append(last, r)
		case allows(r):
			allowedIn[r.file], last = true, append(last, r)
		case !allowedIn[r.file], !r.refuses() && r.Then != Backup:
			first = append(first, r)
		}
	}
	return append(first, last...)
}
