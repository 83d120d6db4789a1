// Package setup is `holdfast init`, which makes a plain `pulumi` guarded in a project, and `holdfast status`, which says
// whether it is. Neither configures a provider.
package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/command/report"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/core/prose"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

type Plan struct {
	Notes                   []report.Line
	LeavesProviderUnguarded bool
	Summary                 []string

	project       *project.Project
	edits         []userFileEdit
	write, remove []project.File
}

type userFileEdit struct{ file, before, after string }

func readOrEmpty(file string) (userFileEdit, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return userFileEdit{file, string(text), string(text)}, err
}

func (e userFileEdit) changes() bool { return e.before != e.after }

func (e userFileEdit) applyThroughLinks() error {
	file, err := filepath.EvalSymlinks(e.file)
	if errors.Is(err, fs.ErrNotExist) {
		return writeFile(e.file, project.File{Text: e.after})
	} else if err == nil {
		err = atomic.WriteFile(file, strings.NewReader(e.after))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", e.file, err)
	}
	return nil
}

func newPlan(p *project.Project, shims project.Shims) (*Plan, error) {
	e, err := readOrEmpty(p.File)
	if err != nil {
		return nil, err
	}
	if e.after, err = project.WithShims(e.before, shims); err != nil {
		return nil, fmt.Errorf("cannot edit %s: %w", p.File, err)
	}
	return &Plan{project: p, edits: []userFileEdit{e}}, nil
}

// Undo plans to take the shims out. The rules stay, since they are the user's.
func Undo(p *project.Project) (*Plan, error) {
	plan, err := newPlan(p, project.Shims{})
	if err != nil {
		return nil, err
	}
	for _, folder := range slices.Compact([]string{"", p.ProgramFolder()}) {
		// By the folders, so that an undo that was interrupted can be finished.
		plan.remove = append(plan.remove, p.ShimFiles(folder, p.ShimsOnDisk(folder))...)
	}
	plan.remove = slices.DeleteFunc(plan.remove, func(f project.File) bool { return !plan.exists(f.Path) })
	if plan.exists(project.RulesFile) {
		plan.Notes = append(plan.Notes, report.Say(project.RulesFile+" stays, and a plain `pulumi` will ignore it"))
	}
	if p.ListsProgramShim() {
		plan.Notes = append(plan.Notes, report.Say("each stack keeps the protect option where a rule has set it, until its next `pulumi up`"))
	}
	return plan, nil
}

func (p *Plan) path(name string) string {
	return filepath.Join(p.project.Root(), filepath.FromSlash(name))
}

func (p *Plan) exists(name string) bool {
	_, err := os.Lstat(p.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (p *Plan) want(files ...project.File) {
	for _, f := range files {
		text, err := os.ReadFile(p.path(f.Path))
		lacksMode := f.Executable && !project.IsExecutable(p.path(f.Path))
		if err != nil || string(text) != f.Text || lacksMode {
			p.write = append(p.write, f)
		}
	}
}

func (p *Plan) Empty() bool {
	return !slices.ContainsFunc(p.edits, userFileEdit.changes) && len(p.write)+len(p.remove) == 0
}

// Apply makes the changes. Each file is replaced in one step, and the project never names a shim that is not there.
func (p *Plan) Apply() error {
	for _, e := range p.edits {
		if now, err := readOrEmpty(e.file); err != nil || now.before != e.before {
			return errors.Join(err, fmt.Errorf("%s has changed meanwhile; try again", e.file))
		}
	}
	for _, f := range p.write {
		if err := writeFile(p.path(f.Path), f); err != nil {
			return err
		}
	}
	for _, e := range p.edits {
		if !e.changes() {
			continue
		}
		if err := e.applyThroughLinks(); err != nil {
			return err
		}
	}
	for _, f := range p.remove {
		if err := os.Remove(p.path(f.Path)); err != nil {
			return err
		}
		for dir := path.Dir(f.Path); strings.Contains(dir, project.ShimFolder); dir = path.Dir(dir) {
			_ = os.Remove(p.path(dir)) // A folder stays for as long as anything is in it.
		}
	}
	return nil
}

func writeFile(path string, f project.File) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, strings.NewReader(f.Text)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if f.Executable {
		return os.Chmod(path, 0o755)
	}
	return os.Chmod(path, 0o644)
}

func (p *Plan) String() string {
	var b strings.Builder
	section := func(title string, lines []string) {
		if len(lines) == 0 {
			return
		}
		b.WriteString(title + ":\n")
		for _, line := range lines {
			b.WriteString("  " + prose.Printable(line) + "\n")
		}
		b.WriteString("\n")
	}
	for _, e := range slices.Backward(p.edits) {
		before, after := readable(e.before), readable(e.after)
		section(filepath.Base(e.file), slices.Concat(linesOnlyIn(before, after, "- "), linesOnlyIn(after, before, "+ ")))
	}
	section("Shims", slices.Concat(shimFolders(p.remove, "- "), shimFolders(p.write, "+ ")))
	for _, note := range p.Notes {
		b.WriteString("note: " + note.String() + "\n")
	}
	return b.String()
}

func readable(file string) string {
	text, _ := encodingOf(file).NewDecoder().String(file) // It replaces what it cannot decode.
	return lineEnd.ReplaceAllString(text, "\n")
}

func linesOnlyIn(text, other, sign string) []string {
	count := map[string]int{}
	for line := range strings.Lines(other) {
		count[strings.TrimRight(line, "\n")]++
	}
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\n")
		count[line]--
		if count[line] < 0 {
			lines = append(lines, sign+line)
		}
	}
	return lines
}

func shimFolders(files []project.File, sign string) []string {
	var lines []string
	for _, f := range files {
		if dir := path.Dir(f.Path); path.Base(dir) == project.ShimFolder {
			lines = append(lines, sign+f.Path)
		} else if dir != "." {
			lines = append(lines, sign+dir+"/")
		}
	}
	return slices.Compact(lines)
}
