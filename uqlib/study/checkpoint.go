package study

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/train"
	"github.com/deepuq/deepuq/weights"
)

// checkpoint is the saved state of a task's run. Its model is nil if nothing is saved.
type checkpoint struct {
	model    *train.Ensemble
	finished bool
	origin   Origin
}

// findCheckpoint searches the shipped runs, then the store. A damaged stored file counts as absent here,
// and is quarantined once its key is locked.
func (b *batch) findCheckpoint(t *task) (checkpoint, error) {
	if !b.SkipShipped {
		if found, err := t.readShippedCheckpoint(); !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	found, err := b.readStoredCheckpoint(t)
	if errors.Is(err, store.ErrDamaged) {
		return checkpoint{}, nil
	}
	return found, err
}

func (t *task) readShippedCheckpoint() (checkpoint, error) {
	files, err := weights.Open()
	if err != nil {
		return checkpoint{}, err
	}
	content, err := fs.ReadFile(files, t.key+store.Extension)
	if err != nil {
		return checkpoint{}, err
	}
	found, err := t.decodeCheckpoint(t.key, content, Shipped)
	if err != nil {
		return found, fmt.Errorf("the shipped run %s is %w: install deepuq again", t.key, err)
	}
	return found, nil
}

// readStoredCheckpoint falls back to the legacy key. A run that resumes from there is saved under the current key.
func (b *batch) readStoredCheckpoint(t *task) (checkpoint, error) {
	if found, err := b.readStoredFile(t, t.key); err != nil || found.model != nil {
		return found, err
	}
	legacyKey, differs, err := t.cell.computeLegacyKey(t.plan)
	if err != nil || !differs {
		return checkpoint{}, err
	}
	found, err := b.readStoredFile(t, legacyKey)
	if errors.Is(err, store.ErrDamaged) { // Only the current key's file is quarantined.
		return checkpoint{}, nil
	}
	return found, err
}

func (b *batch) readStoredFile(t *task, key string) (checkpoint, error) {
	content, err := b.store.Read(key)
	if err != nil || content == nil {
		return checkpoint{}, err
	}
	found, err := t.decodeCheckpoint(key, content, Stored)
	if err != nil {
		return found, fmt.Errorf("the stored run %s is %w", b.store.Path(key), err)
	}
	return found, nil
}

func (t *task) decodeCheckpoint(key string, content []byte, origin Origin) (checkpoint, error) {
	record, err := ReadRecord(key, content)
	if err == nil {
		err = record.Restore(t.cell.Method)
	}
	if err != nil {
		return checkpoint{}, err
	}
	return checkpoint{record.Model, record.Finished, origin}, nil
}

func (t *task) saveCheckpoint(lock *store.Lock, c checkpoint) error {
	record := Record{Key: t.key, Name: t.cell.Name(), TrainRows: t.cell.Spec().Train, Finished: c.finished, Model: c.model}
	content, err := runFormat.Encode(record, c.model.Arrays())
	if err != nil {
		return err
	}
	return lock.WriteFile(content)
}
