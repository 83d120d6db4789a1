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

// An extension is one entry of extends.
type extension struct{ path, source string }

// Extend returns the rules of the file at path, behind those of the files that it extends. read returns a file's text.
func (r Rules) Extend(name, path string, read func(path string) ([]byte, error)) (Rules, error) {
	if r.extends == nil {
		return r, nil
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return Rules{}, err
	}
	x := extender{read: read, finished: map[string]bool{path: false}, bytes: r.bytes, values: r.values}
	if err := x.add(name, path, r); err != nil {
		return Rules{}, err
	}
	return x.all, nil
}

// An extender gathers the files.
type extender struct {
	read func(path string) ([]byte, error)
	all  Rules
	// finished is false for the files that lead to the present one.
	finished      map[string]bool
	bytes, values int
}

func (x *extender) add(name, file string, own Rules) error {
	inherited := len(x.all.list)
	for _, e := range own.extends {
		if err := x.follow(name, file, e); err != nil {
			return err
		}
	}
	// An exemption would take the guard from what it extends.
	if slices.ContainsFunc(x.all.list[inherited:], func(one Rule) bool { return !one.Allows() }) {
		x.all.NotExempt = append(x.all.NotExempt, own.Exempt...)
	} else {
		x.all.Exempt = append(x.all.Exempt, own.Exempt...)
	}
	for _, one := range own.list {
		one.Order, one.file = len(x.all.list), file
		x.all.list = append(x.all.list, one)
	}
	x.all.sum, x.finished[file] = sha256.Sum256(slices.Concat(x.all.sum[:], own.sum[:])), true
	return nil
}

// follow adds a file that another extends, unless it is there already.
func (x *extender) follow(fromName, fromFile string, e extension) error {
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
	x.bytes += len(data)
	switch finished, seen := x.finished[file]; {
	case err != nil:
		return fault("cannot read %s, which it extends: %v", name, err)
	case finished:
		x.bytes -= len(data)
		return nil
	case seen:
		return fault("extending %s makes a circle", name)
	case len(x.finished) == maxFiles:
		return fault("%s is past the limit of %d files", name, maxFiles)
	case x.bytes > MaxBytes:
		return fault("with %s, the files are larger than the limit of 1 MiB", name)
	}
	shared, err := Parse(name, data)
	x.values, x.finished[file] = x.values+shared.values, false
	switch {
	case err != nil:
		return err
	case shared.Blank:
		return fault("%s is empty; restore it. To have no rules, write `rules: []` in it", name)
	case x.values > maxRulesTokens:
		return fault("with %s, the files are past the limit of %d values", name, maxRulesTokens)
	}
	for _, one := range shared.list {
		if one.Run != nil && strings.ContainsAny(one.Run[0], `/\`) && !filepath.IsAbs(one.Run[0]) {
			one.Run[0] = filepath.Join(filepath.Dir(file), one.Run[0])
		}
	}
	return x.add(name, file, shared)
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
		case !allowedIn[r.file] || !r.refuses() && r.Then != Backup:
			first = append(first, r)
		}
	}
	return append(first, last...)
}
