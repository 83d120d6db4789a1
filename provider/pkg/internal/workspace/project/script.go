package project

import (
	_ "embed"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// The project's own copy of the command comes first, as its lock file pins that. Workspaces keep it further up.
var (
	//go:embed shim.sh
	unixScript string
	//go:embed shim.cmd
	windowsScript string
)

// plainFolder is a relative path that means the same to every shell, between double quotes.
var plainFolder = regexp.MustCompile(`^[\w.][\w./ -]*$`)

// virtualenvs returns the folders that may hold a project's Python packages, given the one that it names.
func virtualenvs(named string) []string {
	usual := []string{".venv", "venv"}
	named = path.Clean(named)
	if named == "." || !plainFolder.MatchString(named) || slices.Contains(usual, named) {
		return usual
	}
	return append([]string{named}, usual...)
}

func scripts(name, virtualenv string) []File {
	unix, windows := `node_modules/.bin`, `node_modules\.bin\holdfast.cmd`
	for _, dir := range virtualenvs(virtualenv) {
		unix += ` "` + dir + `/bin"`
		windows += ` "` + strings.ReplaceAll(dir, "/", `\`) + `\Scripts\holdfast.exe"`
	}
	return []File{
		{Path: name, Text: strings.Replace(unixScript, "FOLDERS", unix, 1), Executable: true},
		{Path: name + ".cmd", Text: strings.Replace(windowsScript, "FOLDERS", windows, 1)},
	}
}

// Command returns the holdfast command that the project's shims find on this machine, or "". isProjects is set if it is
// among the project's own packages.
func (p *Project) Command() (path string, isProjects bool) {
	var candidates []string
	for dir := p.Root(); ; dir = filepath.Dir(dir) {
		candidates = append(candidates, filepath.Join(dir, "node_modules", ".bin", "holdfast"))
		for _, env := range virtualenvs(p.virtualenv) {
			candidates = append(candidates, filepath.Join(dir, env, "bin", "holdfast"), filepath.Join(dir, env, "Scripts", "holdfast"))
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	for _, name := range append(candidates, "holdfast") {
		if path, err := exec.LookPath(name); err == nil {
			return path, name != "holdfast"
		}
	}
	return "", false
}

// FindsCommand reports whether there is one. Only the shim itself asks Poetry and uv.
func (p *Project) FindsCommand() bool {
	path, _ := p.Command()
	return path != "" || os.Getenv("UV_PROJECT_ENVIRONMENT") != "" || p.usesPoetry()
}

func (p *Project) usesPoetry() bool {
	_, err := os.Stat(filepath.Join(p.Root(), "poetry.lock"))
	return err == nil
}

// isShim reports whether what Pulumi would start for that path is a shim, of this release or an earlier one.
func isShim(script string) bool {
	wanted := `exec holdfast ` + ShimCommand + ` "$0" "$@"` + "\n"
	if runtime.GOOS == "windows" {
		if _, err := os.Stat(script + programSuffix()); err == nil {
			return false
		}
		script, wanted = script+".cmd", "holdfast "+ShimCommand
	}
	file, err := os.Open(script)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 4096)) // What cannot be read is no shim.
	return strings.Contains(string(start), wanted) && IsExecutable(script)
}
