package store_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/store"
)

func TestLockWritesAndQuarantinesAFile(t *testing.T) {
	s := openStore(t, filepath.Join(t.TempDir(), "a [new]*", "store"))
	require.NoError(t, s.CheckWritable())
	temporaryName := "." + key + ".run12345"
	for _, name := range []string{temporaryName, "installer.run", "._" + key + ".run", "notes.damaged"} {
		require.NoError(t, os.WriteFile(filepath.Join(s.Dir(), name), nil, 0o666))
	}
	lock, err := s.TryLock(key)
	require.NoError(t, err)
	defer lock.Unlock()
	assert.NoFileExists(t, filepath.Join(s.Dir(), temporaryName))

	require.NoError(t, lock.WriteFile([]byte("old")))
	require.NoError(t, lock.WriteFile([]byte("new")))
	content, err := s.Read(key)
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
	keys, err := s.ListKeys()
	require.NoError(t, err)
	assert.Equal(t, []string{key}, keys)

	path, err := lock.QuarantineFile()
	require.NoError(t, err)
	keys, err = s.ListKeys()
	require.NoError(t, err)
	assert.Empty(t, keys)
	names, err := s.ListQuarantinedFiles()
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Base(path)}, names)
}

func TestLockIsExclusive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openStore(t, t.TempDir())
		first, err := s.TryLock(key)
		require.NoError(t, err)
		_, err = s.TryLock(key)
		assert.ErrorIs(t, err, store.ErrLocked)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = s.Lock(ctx, key)
		assert.Equal(t, context.DeadlineExceeded, err)

		time.AfterFunc(time.Second, first.Unlock)
		second, err := s.Lock(t.Context(), key)
		require.NoError(t, err)
		second.Unlock()
	})
}
