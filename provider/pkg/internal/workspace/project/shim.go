package project

import (
	_ "embed"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

const (
	ShimFolder = ".holdfast"
	// ShimCommand is the argument with which a shim starts holdfast. Projects have it in their repositories.
	ShimCommand = "shim"

	serverFile = "server"

	// programFolder holds the program's shim. No provider can have this name.
	programFolder = "_program"

	// With Git's autocrlf, a checkout would otherwise get a script that no shell can start.
	gitAttributes = "* text eol=lf linguist-generated\n"
)

type File struct {
	Path, Text string
	Executable bool
}

func shimDir(p Plugin) string { return ShimFolder + "/" + p.String() }

type Shims struct {
	Runtime   string
	Providers []Plugin
}

type shimEntry struct {
	Plugin
	path string
}

func (s Shims) providers() []shimEntry {
	return slice.Map(s.Providers, func(p Plugin) shimEntry { return shimEntry{p, shimDir(p)} })
}

func (s Shims) languages() []shimEntry {
	if s.Runtime == "" {
		return nil
	}
	return []shimEntry{{Plugin{Name: s.Runtime}, ShimFolder + "/" + programFolder}}
}

func (p *Project) ShimFiles(folder string, shims Shims) []File {
	files := []File{{Path: folder + ShimFolder + "/.gitattributes", Text: gitAttributes}}
	for _, e := range shims.languages() {
		files = append(files, scripts(folder+e.path+"/"+LanguageHostPrefix+e.Name, p.virtualenv)...)
	}
	for _, e := range shims.providers() {
		files = append(files, scripts(folder+e.path+"/"+ProviderProgramPrefix+e.Name, p.virtualenv)...)
		// A password or a token in the address stays out of the repository.
		if u, err := url.Parse(e.Server); err == nil && e.Server != "" && u.User == nil && u.RawQuery == "" {
			files = append(files, File{Path: folder + e.path + "/" + serverFile, Text: e.Server + "\n"})
		}
	}
	return files
}

func ReadShim(dir string) (Plugin, error) {
	p, err := ParseNameAtVersion(filepath.Base(dir))
	server, _ := os.ReadFile(filepath.Join(dir, serverFile)) // Most plugins come from the default server.
	p.Server = strings.TrimSpace(string(server))
	return p, err
}

func (p *Project) ListedShims() []Plugin {
	var plugins []Plugin
	for _, e := range p.Entries {
		if shimmed, err := ReadShim(e.Dir); err == nil && e.NamesShim() {
			plugins = append(plugins, shimmed)
		}
	}
	return plugins
}

func (e Entry) NamesShim() bool {
	return e.Dir == filepath.Join(filepath.Dir(e.File), shimDir(e.Plugin))
}

func (e Entry) HasShim() bool {
	return e.NamesShim() && isShim(filepath.Join(e.Dir, ProviderProgramPrefix+e.Name))
}

func (e Entry) NamesProgramShim() bool {
	return e.Dir == filepath.Join(filepath.Dir(e.File), ShimFolder, programFolder)
}

func (p *Project) ListsProgramShim() bool {
	at := slices.IndexFunc(p.Languages, func(e Entry) bool { return e.Name == p.Runtime })
	return at >= 0 && p.Languages[at].NamesProgramShim()
}

func (p *Project) HasProgramShim() bool {
	return p.ListsProgramShim() && isShim(filepath.Join(p.Root(), ShimFolder, programFolder, LanguageHostPrefix+p.Runtime))
}

func (p *Project) ShimsOnDisk(folder string) Shims {
	var shims Shims
	root := p.resolve(folder + ShimFolder)
	dirs, _ := os.ReadDir(root) // With no folder there are none.
	for _, dir := range dirs {
		if shimmed, err := ReadShim(filepath.Join(root, dir.Name())); err == nil && dir.IsDir() {
			shims.Providers = append(shims.Providers, shimmed)
		}
	}
	if files, _ := os.ReadDir(filepath.Join(root, programFolder)); len(files) > 0 {
		shims.Runtime, _ = RuntimeOf(files[len(files)-1].Name())
	}
	return shims
}

func RuntimeOf(script string) (string, bool) {
	return strings.CutPrefix(strings.TrimSuffix(filepath.Base(script), ".cmd"), LanguageHostPrefix)
}

func IsExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (runtime.GOOS == "windows" || info.Mode()&0o100 != 0)
}

// The project's own copy of the command comes first, as its lock file pins that. Workspaces keep it further up.
var (
	//go:embed shim.sh
	unixScript string
	//go:embed shim.cmd
	windowsScript string
)

// plainFolder is a relative path that means the same to every shell, between double quotes.
var plainFolder = regexp.MustCompile(`^[\w.][\w./ -]*$`)

func possibleVirtualenvs(named string) []string {
	usual := []string{".venv", "venv"}
	named = path.Clean(named)
	if named == "." || !plainFolder.MatchString(named) || slices.Contains(usual, named) {
		return usual
	}
	return append([]string{named}, usual...)
}

func scripts(name, virtualenv string) []File {
	unix, windows := `node_modules/.bin`, `node_modules\.bin\holdfast.cmd`
	for _, dir := range possibleVirtualenvs(virtualenv) {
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
		for _, env := range possibleVirtualenvs(p.virtualenv) {
			candidates = append(candidates, filepath.Join(dir, env, "bin", "holdfast"), filepath.Join(dir, env, "Scripts", "holdfast"))
		}
		if exists(dir, ".git") || dir == filepath.Dir(dir) {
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
	return path != "" || os.Getenv("UV_PROJECT_ENVIRONMENT") != "" || exists(p.Root(), "poetry.lock")
}

// isShim reports whether what Pulumi would start for that path is a shim, of this release or an earlier one.
func isShim(script string) bool {
	wanted := `exec holdfast ` + ShimCommand + ` "$0" "$@"` + "\n"
	if runtime.GOOS == "windows" {
		if _, err := os.Stat(script + ".exe"); err == nil {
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
