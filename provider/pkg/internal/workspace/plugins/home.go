package plugins

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

const (
	credentialsFile = "credentials.json"
	configFile      = "config.json"
	schemaDir       = "schemas"
)

// linkHome links all that the real home holds, except plugins. What the CLI shares with others
// while it runs is linked even if it does not exist yet.
func (f *folder) linkHome() error {
	for _, name := range []string{workspace.WorkspaceDir, schemaDir} {
		// A home that cannot be written to is no reason to stop: the CLI may need neither folder.
		_ = os.MkdirAll(filepath.Join(f.RealHome, name), 0o700)
	}
	if err := linkEntries(f.home(), f.RealHome, workspace.PluginDir, credentialsFile, configFile); err != nil {
		return err
	}
	return errors.Join(
		os.Symlink(filepath.Join(f.RealHome, configFile), filepath.Join(f.home(), configFile)),
		os.Symlink(filepath.Join(f.RealHome, credentialsFile), filepath.Join(f.home(), credentialsFile)),
	)
}

func linkEntries(dir, source string, except ...string) error {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(source)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if slices.Contains(except, entry.Name()) {
			continue
		}
		if err := os.Symlink(filepath.Join(source, entry.Name()), filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// saveHome carries over to the real home what did not get there through a link: new files, files
// that were renamed over their link, and a logout, which removes the link to the credentials.
func (f *folder) saveHome() error {
	info, err := os.Stat(f.home())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	entries, err := os.ReadDir(f.home())
	if err != nil {
		return err
	}

	var errs []error
	loggedOut := f.ready
	for _, entry := range entries {
		from, to := filepath.Join(f.home(), entry.Name()), filepath.Join(f.RealHome, entry.Name())
		loggedOut = loggedOut && entry.Name() != credentialsFile
		if target, _ := os.Readlink(from); target != to && entry.Name() != workspace.PluginDir {
			errs = append(errs, copyNewerFiles(from, to))
		}
	}
	// A home that was emptied altogether says nothing about logging out.
	if credentials := filepath.Join(f.RealHome, credentialsFile); loggedOut && len(entries) > 0 {
		if stored, err := os.Stat(credentials); err == nil && !stored.ModTime().After(info.ModTime()) {
			errs = append(errs, os.Remove(credentials))
		}
	}
	return errors.Join(errs...)
}

func copyNewerFiles(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		entries, err := os.ReadDir(from)
		errs := []error{err, os.MkdirAll(to, info.Mode().Perm()|0o700)}
		for _, entry := range entries {
			errs = append(errs, copyNewerFiles(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
		return errors.Join(errs...)
	}
	existing, err := os.Lstat(to)
	if err == nil && existing.ModTime().After(info.ModTime()) {
		return nil
	}
	if target, err := os.Readlink(from); err == nil {
		_ = os.Remove(to) // Symlink reports what is still in the way.
		return os.Symlink(target, to)
	}
	if !info.Mode().IsRegular() {
		return nil // A socket or a pipe holds nothing.
	}
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	return errors.Join(atomic.WriteFile(to, file), file.Close(), os.Chmod(to, info.Mode().Perm()))
}
