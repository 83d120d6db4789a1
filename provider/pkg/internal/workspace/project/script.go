package project

import (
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

const (
	notInstalled = "This project is guarded by Holdfast, and the holdfast command is not installed. " +
		"To get it, see https://github.com/holdfast-iac/holdfast/blob/main/docs/install.md"

	handOver = `exec holdfast ` + ShimCommand + ` "$0" "$@"`

	// The project's own copy of the command comes first, as its lock file pins that. Workspaces keep it further up.
	unixScript = `#!/bin/sh
# Written by "holdfast init". Pulumi starts this in place of its plugin.
dir=${0%/` + ShimFolder + `/*}
while :; do
  for bin in FOLDERS; do
    [ -x "$dir/$bin/holdfast" ] && exec "$dir/$bin/holdfast" ` + ShimCommand + ` "$0" "$@"
  done
  # uv and Poetry may keep their environment elsewhere.
  env=
  [ -f "$dir/uv.lock" ] && env=$(cd "$dir" && cd "${UV_PROJECT_ENVIRONMENT:-.}" 2>/dev/null && pwd)
  [ -f "$dir/poetry.lock" ] && grep -q '^name = "holdfast-iac"' "$dir/poetry.lock" && env=$(cd "$dir" && poetry env info --path 2>/dev/null)
  [ -n "$env" ] && [ -x "$env/bin/holdfast" ] && exec "$env/bin/holdfast" ` + ShimCommand + ` "$0" "$@"
  [ -e "$dir/.git" ] || [ "$dir" = "${dir%/*}" ] && break
  dir=${dir%/*}
done
command -v holdfast >/dev/null && ` + handOver + `
# "pulumi install" runs no program, and may be what brings holdfast. So it gets Pulumi's own language host.
cli=$({ tr ' \0' '_ ' <"/proc/$PPID/cmdline" || ps -o args= -p "$PPID"; } 2>/dev/null)
words=$(printf %s " ${cli#*pulumi } " | sed -E 's/ (-C|--cwd|--color|-v|--verbose) [^ ]+//g; s/ -[^ ]*//g')
case "${0##*/}$words" in
  "pulumi-language-${0##*/pulumi-language-} install "*)
    PATH=$PATH:$(dirname "$(readlink -f "$(command -v pulumi)")") exec "${0##*/}" "$@" ;;
esac
missing='` + notInstalled + `'
# Pulumi shows a plugin's words late, and under "always a bug in the provider". So they go to its own output too.
{ echo "$missing" >>"/proc/$PPID/fd/2" || echo "$missing" >/dev/tty; } 2>/dev/null
printf %s "$missing"
exit 127
`
	windowsScript = `@echo off
rem Written by "holdfast init". Pulumi starts this in place of its plugin.
setlocal
set "dir=%~dp0..\.."
:look
for %%d in ("%dir%") do set "dir=%%~fd"
for %%p in (FOLDERS) do if exist "%dir%\%%~p" (set "found=%dir%\%%~p" & goto run)
if exist "%dir%\uv.lock" if exist "%UV_PROJECT_ENVIRONMENT%\Scripts\holdfast.exe" (set "found=%UV_PROJECT_ENVIRONMENT%\Scripts\holdfast.exe" & goto run)
if exist "%dir%\poetry.lock" for /f "delims=" %%e in ('poetry -C "%dir%" env info --path 2^>nul') do if exist "%%e\Scripts\holdfast.exe" (set "found=%%e\Scripts\holdfast.exe" & goto run)
if exist "%dir%\.git" goto path
for %%d in ("%dir%\..") do if not "%%~fd"=="%dir%" (set "dir=%%~fd" & goto look)
:path
set "found=holdfast"
where /q holdfast || (<nul set /p "=` + notInstalled + `" & exit /b 127)
:run
rem Runs holdfast ` + ShimCommand + `, with the environment as it was.
endlocal & "%found%" ` + ShimCommand + ` "%~f0" %*
`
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

// scripts returns a shim for each system.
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
	wanted := handOver + "\n"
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
