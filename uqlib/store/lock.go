package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/deepuq/deepuq/internal/atomicfile"
)

const lockPollInterval = 100 * time.Millisecond

// ErrLocked is the error of [Store.TryLock] for a key that is already locked.
var ErrLocked = errors.New("another process is training it")

// Lock is the exclusive right to change one key's file. The operating system releases it when its process exits.
type Lock struct {
	store    *Store
	key      string
	fileLock *flock.Flock
}

// Lock waits until it has locked key, or ctx is done.
func (s *Store) Lock(ctx context.Context, key string) (*Lock, error) {
	lock, err := s.acquireLock(key, func(f *flock.Flock) (bool, error) { return f.TryLockContext(ctx, lockPollInterval) })
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return lock, err
}

// TryLock is [Store.Lock], but returns [ErrLocked] instead of waiting.
func (s *Store) TryLock(key string) (*Lock, error) { return s.acquireLock(key, (*flock.Flock).TryLock) }

func (s *Store) acquireLock(key string, tryLock func(*flock.Flock) (bool, error)) (*Lock, error) {
	// Lock files are never removed: two processes could then lock different files of one name.
	lockDirectory := filepath.Join(s.directory, "locks")
	if err := os.MkdirAll(lockDirectory, 0o777); err != nil {
		return nil, s.wrapError("write to", err)
	}
	fileLock := flock.New(filepath.Join(lockDirectory, key),
		flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if locked, err := tryLock(fileLock); err != nil {
		return nil, s.wrapError("lock a run in", err)
	} else if !locked {
		return nil, ErrLocked
	}
	// A process that was killed during a write leaves its temporary file.
	temporaryNames, _ := fs.Glob(os.DirFS(s.directory), "."+key+Extension+"*")
	for _, name := range temporaryNames {
		_ = os.Remove(filepath.Join(s.directory, name))
	}
	return &Lock{s, key, fileLock}, nil
}

// WriteFile replaces the key's file atomically.
func (l *Lock) WriteFile(content []byte) error {
	return l.store.wrapError("write to", atomicfile.WriteBytes(l.store.Path(l.key), content))
}

// QuarantineFile renames the key's file, so that a damaged one is kept but no longer read, and returns its new path.
func (l *Lock) QuarantineFile() (string, error) {
	path := fmt.Sprintf("%s.%d.damaged", l.store.Path(l.key), time.Now().UnixMilli())
	return path, l.store.wrapError("write to", os.Rename(l.store.Path(l.key), path))
}

// RemoveFile deletes the key's file.
func (l *Lock) RemoveFile() error {
	return l.store.wrapError("remove from", os.Remove(l.store.Path(l.key)))
}

// Unlock releases the lock.
func (l *Lock) Unlock() { _ = l.fileLock.Close() } // Closing the descriptor releases the lock even on an error.
