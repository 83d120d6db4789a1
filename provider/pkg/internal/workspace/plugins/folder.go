package plugins

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gofrs/flock"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/process"
	"github.com/holdfast-iac/holdfast/provider/pkg/internal/workspace/project"
)

const (
	folderPrefix = "holdfast-run-"
	manifestFile = "run.json"
	lockFile     = "lock"

	homeVariable = "PULUMI_HOME"

	// maxDepth ends the loop between our shim and a wrapper that calls the next `pulumi` on PATH.
	maxDepth = 16
)

// A manifest lets a nested run undo what its outer run did, and a later run clean up after it.
type manifest struct {
	RealHome string
	// Home and Overrides are what the two variables held before the run.
	Home, Overrides string
	NestingDepth    int
}

type folder struct {
	manifest
	path string
	lock *flock.Flock
	// ready is set for this process's own folder, once it is complete. Only there does a missing
	// link tell what the command did: an abandoned folder may have been half removed.
	ready         bool
	hasDownloaded atomic.Bool
}

func (f *folder) home() string  { return filepath.Join(f.path, "home") }
func (f *folder) cache() string { return filepath.Join(f.path, "plugins") }
func (f *folder) bin() string   { return filepath.Join(f.path, "bin") }

func newFolder(depth int) (*folder, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("more than %d runs are nested: does a `pulumi` on PATH call the next one on PATH?", maxDepth)
	}
	realHome, err := workspace.GetPulumiHomeDir()
	if err != nil {
		return nil, err
	}
	f := &folder{manifest: manifest{Home: os.Getenv(homeVariable), Overrides: os.Getenv(overridesVariable), NestingDepth: depth}}
	if f.RealHome, err = filepath.Abs(realHome); err != nil {
		return nil, err
	}
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return nil, err
	}
	if strings.ContainsRune(temp, os.PathListSeparator) {
		return nil, fmt.Errorf("the temporary folder %q cannot go on PATH, as it has a %q in its name", temp, os.PathListSeparator)
	}
	if f.path, err = os.MkdirTemp(temp, folderPrefix); err != nil {
		return nil, fmt.Errorf("cannot make the run's temporary folder: %w", err)
	}
	f.lock = flock.New(filepath.Join(f.path, lockFile))
	return f, nil
}

func (f *folder) prepare(call invocation, exempt project.Exemptions) error {
	for _, step := range []func() error{
		f.claim,
		f.linkHome,
		func() error { return f.mirrorCacheWithShims(exempt) },
		func() error { return f.shimPath(call.cli(), exempt) },
	} {
		if err := step(); err != nil {
			if runtime.GOOS == "windows" && errors.As(err, new(*os.LinkError)) {
				err = fmt.Errorf("%w (symbolic links need Developer Mode or an elevated prompt)", err)
			}
			return fmt.Errorf("cannot put the guard before the plugins in %q: %w", f.RealHome, err)
		}
	}
	f.ready = true
	return errors.Join(
		os.Setenv(homeVariable, f.home()),
		os.Setenv("PATH", f.bin()+string(os.PathListSeparator)+os.Getenv("PATH")),
	)
}

// claim marks the folder as in use for as long as this process lives. Where the file system has no locks, no other run
// can take it either.
func (f *folder) claim() error {
	_ = f.lock.Lock()
	data, _ := json.Marshal(f.manifest) // It holds only texts and a number.
	return os.WriteFile(filepath.Join(f.path, manifestFile), data, 0o600)
}

func openFolder(path string) (*folder, bool) {
	if !strings.HasPrefix(filepath.Base(path), folderPrefix) {
		return nil, false
	}
	f := &folder{path: path, lock: flock.New(filepath.Join(path, lockFile))}
	data, err := os.ReadFile(filepath.Join(path, manifestFile))
	return f, err == nil && json.Unmarshal(data, &f.manifest) == nil
}

func (f *folder) saveHomeAndRemove() error {
	err := f.saveHome()
	_ = f.lock.Close() // Nothing was written through it.
	if err != nil {
		return fmt.Errorf("what the command wrote to its Pulumi home is still in %q: %w", f.home(), err)
	}
	return os.RemoveAll(f.path)
}

func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir()) // A later run tries again.
	for _, entry := range entries {
		path := filepath.Join(os.TempDir(), entry.Name())
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || !process.IsOurs(info) {
			continue
		}
		if f, ok := openFolder(path); ok {
			if abandoned, _ := f.lock.TryLock(); abandoned {
				_ = f.saveHomeAndRemove()
			}
		}
	}
}

// leaveOuterRun undoes what an enclosing run did to the environment, and keeps what the command in
// between did, such as choosing a home of its own.
func leaveOuterRun() (manifest, error) {
	var outer manifest
	var errs []error
	dirs := filepath.SplitList(os.Getenv("PATH"))
	kept := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		f, ok := openFolder(filepath.Dir(dir))
		if ok {
			outer = f.manifest
		}
		return ok
	})
	if len(kept) < len(dirs) {
		errs = append(errs, os.Setenv("PATH", strings.Join(kept, string(os.PathListSeparator))))
	}
	if f, ok := openFolder(filepath.Dir(filepath.Clean(os.Getenv(homeVariable)))); ok {
		outer = f.manifest
		if f.Home != "" {
			f.Home = f.RealHome // It may have been relative to another folder.
		}
		errs = append(errs, restore(homeVariable, f.Home))
	}
	if strings.HasPrefix(os.Getenv(overridesVariable), overridePrefix) {
		errs = append(errs, restore(overridesVariable, outer.Overrides))
	}
	return outer, errors.Join(errs...)
}

func restore(variable, value string) error {
	if value == "" {
		return os.Unsetenv(variable)
	}
	return os.Setenv(variable, value)
}
