package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

func writeArchives(version string) error {
	if err := os.MkdirAll("dist", 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, program := range programs {
		binary := filepath.Join(stageOf(program), program)
		if runtime.GOOS == "windows" {
			binary += ".exe"
		}
		if _, err := goTool(runtime.GOOS, "build", "-ldflags=-s -w", "-o", binary, packageOf(program)); err != nil {
			return err
		}
		archive, err := pack(binary, "LICENSE", "NOTICE", filepath.Join(stageOf(program), noticesFile))
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%s-v%s-%s-%s.tar.gz", program, version, runtime.GOOS, runtime.GOARCH)
		if err := os.WriteFile(filepath.Join("dist", name), archive, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join("dist", name))
	}
	return os.WriteFile(filepath.Join("dist", "checksums.txt"), checksums.Bytes(), 0o644)
}

// pack returns a tar.gz with the files at its top level, where Pulumi looks for a plugin.
func pack(paths ...string) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, path := range paths {
		if err := add(files, path); err != nil {
			return nil, err
		}
	}
	err := errors.Join(files.Close(), zipped.Close())
	return archive.Bytes(), err
}

func add(files *tar.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	header := &tar.Header{Name: info.Name(), Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}
	if err := files.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.Copy(files, file)
	return err
}

func goTool(goos string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+runtime.GOARCH)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return out, nil
}
