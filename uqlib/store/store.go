// Package store keeps trained runs in a directory, one file for each key.
//
// Files are replaced atomically and carry a checksum, so a reader gets a complete file or an error.
// Any number of processes may share a store. Reading takes no lock and writes nothing.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/deepuq/deepuq/internal/xdg"
	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
)

// Extension is the suffix of each run's file name.
const Extension = ".run"

// ErrDamaged is wrapped by the error for a stored file that is truncated or corrupt.
var ErrDamaged = fileformat.ErrDamaged

// ErrUnusable is wrapped by the error for a store that cannot be read or written.
var ErrUnusable = errors.New("check its permissions and free space, or choose another with DEEPUQ_STORE")

// Store is a directory of runs.
type Store struct{ directory string }

// DefaultDir returns $DEEPUQ_STORE, or else deepuq/store in the user's data directory.
func DefaultDir() (string, error) {
	if directory := os.Getenv("DEEPUQ_STORE"); directory != "" {
		return directory, nil
	}
	dataHome, err := xdg.DataHome()
	if err != nil {
		return "", fmt.Errorf("the store has no default directory (%w): set DEEPUQ_STORE", err)
	}
	return filepath.Join(dataHome, "deepuq", "store"), nil
}

// Open returns the store in directory, which defaults to [DefaultDir]. The first write creates the directory.
func Open(directory string) (s *Store, err error) {
	if directory == "" {
		if directory, err = DefaultDir(); err != nil {
			return nil, err
		}
	}
	directory, err = filepath.Abs(directory)
	return &Store{directory}, err
}

// Dir returns the absolute path of the store's directory.
func (s *Store) Dir() string { return s.directory }

// Path returns the path of key's file.
func (s *Store) Path(key string) string { return filepath.Join(s.directory, key+Extension) }

// wrapError reduces a file system error to its root cause, and adds the store's directory and [ErrUnusable].
func (s *Store) wrapError(action string, err error) error {
	if err == nil {
		return nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("cannot %s the store %s (%w): %w", action, s.directory, err, ErrUnusable)
}

// CheckWritable creates the directory, and writes and removes a temporary file in it.
func (s *Store) CheckWritable() error {
	if err := os.MkdirAll(s.directory, 0o777); err != nil {
		return s.wrapError("write to", err)
	}
	file, err := os.CreateTemp(s.directory, ".check")
	if err != nil {
		return s.wrapError("write to", err)
	}
	_, err = file.WriteString("deepuq")
	return s.wrapError("write to", cmp.Or(err, file.Close(), os.Remove(file.Name())))
}

// Read returns the content of key's file, or nil if there is none.
func (s *Store) Read(key string) ([]byte, error) {
	content, err := os.ReadFile(s.Path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, s.wrapError("read "+key+Extension+" in", err)
}

// Keys are hexadecimal hashes. Files with other names are never listed, and so never removed.
var (
	runFilePattern         = regexp.MustCompile(`^([0-9a-f]{16,})\.run$`)
	quarantinedFilePattern = regexp.MustCompile(`^([0-9a-f]{16,}\.run\.\d+\.damaged)$`)
)

// ListKeys returns the keys of the stored runs, sorted.
func (s *Store) ListKeys() ([]string, error) { return s.listMatches(runFilePattern) }

// ListQuarantinedFiles returns the names of the files that [Lock.QuarantineFile] has renamed.
func (s *Store) ListQuarantinedFiles() ([]string, error) {
	return s.listMatches(quarantinedFilePattern)
}

// listMatches returns the first submatch of pattern in each file name that it matches.
func (s *Store) listMatches(pattern *regexp.Regexp) (matches []string, err error) {
	entries, err := os.ReadDir(s.directory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if match := pattern.FindStringSubmatch(entry.Name()); match != nil {
			matches = append(matches, match[1])
		}
	}
	return matches, s.wrapError("read", err)
}
