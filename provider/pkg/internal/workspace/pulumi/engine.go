package pulumi

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	system "github.com/shirou/gopsutil/v4/process"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
)

// An Engine is the CLI that started this plugin, in one preview or update. The protocol says neither which project it
// runs nor where the stack's state is.
type Engine struct {
	PID int32
	// Address is where it serves its plugins. A preview and the update that follows it each have their own.
	Address string
	// Executable, Words and Env are as the CLI was started, or empty if the system does not say.
	Executable string
	Words, Env []string
	Started    time.Time
	// Dir is the CLI's working folder, or empty if the system does not say. A plugin's own is that of the
	// program, which a project's `main` may put anywhere.
	Dir string

	args Args
}

// FindEngine returns nil if no engine started this process, as when it waits to be attached to.
var FindEngine = sync.OnceValue(func() *Engine {
	address := os.Args[len(os.Args)-1]
	if _, err := netip.ParseAddrPort(address); err != nil {
		return nil
	}
	parent := &system.Process{Pid: int32(os.Getppid())}
	// The proxy, and a script that starts a plugin, were given the same address.
	for args, _ := parent.CmdlineSlice(); slices.Contains(args, address); args, _ = parent.CmdlineSlice() {
		pid, err := parent.Ppid()
		if err != nil {
			break
		}
		parent = &system.Process{Pid: pid}
	}
	e := &Engine{PID: parent.Pid, Address: address}
	if started, err := parent.CreateTime(); err == nil {
		e.Started = time.UnixMilli(started)
	}
	e.Executable, _ = parent.Exe()
	e.Words, _ = parent.CmdlineSlice()
	e.Env, _ = parent.Environ()
	e.Dir, _ = parent.Cwd()
	// Like any Go program, the CLI goes by PWD, and so finds its project above a link and not above the link's target.
	for _, variable := range e.Env {
		if dir, ok := strings.CutPrefix(variable, "PWD="); ok && filepath.IsAbs(dir) && sameFile(dir, e.Dir) {
			e.Dir = dir
		}
	}
	e.args = ParseArgs(e.Words[min(1, len(e.Words)):], e.Env)
	return e
})

func (e *Engine) Args() Args {
	if e == nil {
		return Args{}
	}
	return e.args
}

// Export is [CLI.Export] by the CLI that the engine is, in its folder and with its variables. A plugin's own may hold the
// credentials of the stack's cloud in place of those for the backend.
func (e *Engine) Export(stack string, showSecrets bool) ([]byte, error) {
	path := e.Executable
	if !strings.Contains(strings.ToLower(filepath.Base(path)), Name) {
		path = ""
	}
	c := New(path, e.Dir)
	if len(e.Env) > 0 {
		c.env = forOwnCommands(e.Env)
	}
	return c.Export(stack, showSecrets)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

const folderPattern = "holdfast-engine-%d-%d-"

// Folder returns the private folder in which the plugins of this preview or update find each other. The first to ask
// makes it. It is "" for an engine that was not found.
func (e *Engine) Folder() (string, error) {
	_, port, unknown := net.SplitHostPort(e.Address)
	if unknown != nil {
		return "", nil
	}
	dir := filepath.Join(os.TempDir(), fmt.Sprintf(folderPattern, e.PID, e.Started.UnixMilli())+port)
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		RemoveEndedFolders()
	} else if !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || !process.IsOurs(info)) {
		err = fmt.Errorf("%s is not a folder of this user's", dir)
	}
	return dir, err
}

// RemoveEndedFolders cleans up after the engines that have exited. No plugin can know that it is the last of its run.
func RemoveEndedFolders() {
	entries, _ := os.ReadDir(os.TempDir()) // A later run tries again.
	for _, entry := range entries {
		var pid, started int64
		if _, err := fmt.Sscanf(entry.Name(), folderPattern, &pid, &started); err != nil {
			continue
		}
		if alive, err := system.PidExists(int32(pid)); err == nil && !alive {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name())) // It may be another user's.
		}
	}
}
