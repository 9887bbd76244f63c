package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func createFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "result.txt")
	require.NoError(t, os.WriteFile(path, []byte("previous"), 0o600))
	return path
}

// assertOnlyFile checks the content of path, and that its directory has no other entry.
func assertOnlyFile(t *testing.T, path, expected string) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, expected, string(content))
	entries, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestFailedWritePreservesPreviousFile(t *testing.T) {
	path, failure := createFile(t), errors.New("disk full")
	err := Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "partial")
		return errors.Join(err, failure)
	})
	require.ErrorIs(t, err, failure)
	assertOnlyFile(t, path, "previous")
}

func TestWriteFollowsLinkAndPreservesPermissions(t *testing.T) {
	path, link := createFile(t), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(path, link))
	require.NoError(t, WriteBytes(link, []byte("new")))
	assertOnlyFile(t, path, "new")
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestResolveRejectsInputsAndDirectories(t *testing.T) {
	path := createFile(t)
	_, err := Resolve(path, path)
	assert.ErrorContains(t, err, "would replace an input")
	_, err = Resolve(filepath.Dir(path))
	assert.ErrorContains(t, err, "is a directory")
	_, err = Resolve(filepath.Join(path+".missing", "file"))
	assert.ErrorContains(t, err, "create it")
}

func TestAbortAllRemovesTemporaryFiles(t *testing.T) {
	path := createFile(t)
	t.Cleanup(func() { pending.aborted = false })
	err := Write(path, func(io.Writer) error {
		AbortAll()
		assertOnlyFile(t, path, "previous")
		return nil
	})
	require.Error(t, err)
	assert.ErrorContains(t, WriteBytes(path, nil), "exiting")
}
