// Package atomicfile replaces files atomically: a reader sees the previous content or the new content, never a part.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// pending holds the temporary files of the writes in progress, for [AbortAll].
var pending struct {
	sync.Mutex
	paths   map[string]bool
	aborted bool
}

// WriteBytes replaces the file at path with content; see [Write].
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Write replaces the file at path with the output of write. On an error the previous file is unchanged.
// It follows a symbolic link and preserves permissions. The temporary file is ".NAME" plus digits, beside the target.
func Write(path string, write func(io.Writer) error) error {
	path, err := Resolve(path)
	if err != nil {
		return err
	}
	file, err := createTemporaryFile(path)
	if err != nil {
		return err
	}
	defer removeTemporaryFile(file)
	if err = write(file); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == file.Name() {
		return &fs.PathError{Op: pathErr.Op, Path: path, Err: pathErr.Err}
	}
	return err
}

// Resolve returns the file that a write to path would replace. It fails if that is not a regular file in a writable
// directory, or is one of inputPaths. Call it before a long computation to fail early.
func Resolve(path string, inputPaths ...string) (string, error) {
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return "", fmt.Errorf("cannot write to %s, which is a directory or a device: name a file", path)
		}
		for _, inputPath := range inputPaths {
			if inputInfo, err := os.Stat(inputPath); err == nil && os.SameFile(info, inputInfo) {
				return "", fmt.Errorf("the output %s would replace an input: name another file", path)
			}
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return "", err
		}
	}
	if err := unix.Access(filepath.Dir(path), unix.W_OK); err != nil {
		return "", fmt.Errorf("cannot write to the directory of %s (%w): create it, or name another file", path, err)
	}
	return path, nil
}

// AbortAll removes the temporary files of all writes in progress, and fails later writes.
// A program calls it before it exits without waiting for its goroutines.
func AbortAll() {
	pending.Lock()
	defer pending.Unlock()
	pending.aborted = true
	for path := range pending.paths {
		_ = os.Remove(path) // It is absent if the write has just been renamed.
	}
}

func createTemporaryFile(path string) (*renameio.PendingFile, error) {
	pending.Lock()
	defer pending.Unlock()
	if pending.aborted {
		return nil, fmt.Errorf("cannot write to %s: the program is exiting", path)
	}
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, err
	}
	if pending.paths == nil {
		pending.paths = map[string]bool{}
	}
	pending.paths[file.Name()] = true
	return file, nil
}

func removeTemporaryFile(file *renameio.PendingFile) {
	_ = file.Cleanup() // A no-op after the rename; otherwise the write's own error is reported.
	pending.Lock()
	defer pending.Unlock()
	delete(pending.paths, file.Name())
}
