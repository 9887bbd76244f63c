package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/store"
)

const key = "0123456789abcdef01234567"

func openStore(t *testing.T, directory string) *store.Store {
	t.Helper()
	s, err := store.Open(directory)
	require.NoError(t, err)
	return s
}

func TestDefaultDirPrecedence(t *testing.T) {
	t.Setenv("DEEPUQ_STORE", "")
	t.Setenv("XDG_DATA_HOME", "")
	for _, step := range []struct{ variable, value, expected string }{
		{"HOME", "/h", "/h/.local/share/deepuq/store"},
		{"XDG_DATA_HOME", "/x", "/x/deepuq/store"},
		{"DEEPUQ_STORE", "/s", "/s"},
	} {
		t.Setenv(step.variable, step.value)
		assert.Equal(t, step.expected, openStore(t, "").Dir())
	}
}

func TestMissingDirectoryIsAnEmptyStore(t *testing.T) {
	s := openStore(t, filepath.Join(t.TempDir(), "store"))
	keys, err := s.ListKeys()
	require.NoError(t, err)
	assert.Empty(t, keys)
	content, err := s.Read(key)
	require.NoError(t, err)
	assert.Nil(t, content)
	assert.NoDirExists(t, s.Dir())
}

func TestStorePathThatIsAFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "thesis.tex")
	require.NoError(t, os.WriteFile(path, []byte("original"), 0o666))
	s := openStore(t, path)
	_, readErr := s.Read(key)
	_, listErr := s.ListKeys()
	_, lockErr := s.TryLock(key)
	for _, err := range []error{readErr, listErr, lockErr, s.CheckWritable()} {
		assert.ErrorIs(t, err, store.ErrUnusable)
		assert.ErrorContains(t, err, path+" (not a directory)")
	}
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "original", string(content))
}
