package study

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/synth"
	"github.com/deepuq/deepuq/uqlib/train"
)

const defaultSaveInterval = 3 * time.Second

// lockAndTrain returns t's finished run, which it trains unless another process has done so.
func (b *batch) lockAndTrain(ctx context.Context, t *task, policy lockPolicy) (checkpoint, error) {
	lock, err := b.store.TryLock(t.key)
	if policy == waitIfLocked && errors.Is(err, store.ErrLocked) {
		b.logf(t, "waiting for another process that is training this run")
		lock, err = b.store.Lock(ctx, t.key)
	}
	if err != nil {
		return checkpoint{}, err
	}
	defer lock.Unlock()
	stored, err := b.readStoredCheckpoint(t)
	if errors.Is(err, store.ErrDamaged) {
		path, quarantineErr := lock.QuarantineFile()
		if quarantineErr != nil {
			return checkpoint{}, quarantineErr
		}
		b.logf(t, "%v; training it again, and keeping that file as %s", err, filepath.Base(path))
	} else if err != nil || stored.finished {
		return stored, err
	}
	return b.trainAndSave(ctx, t, lock, stored.model)
}

// trainAndSave trains from resume, or from scratch if that is nil, and saves periodically and at the end.
func (b *batch) trainAndSave(
	ctx context.Context,
	t *task,
	lock *store.Lock,
	resume *train.Ensemble,
) (checkpoint, error) {
	job, err := b.newJob(t, resume)
	if err != nil {
		return checkpoint{}, err
	}
	lastSave := time.Now()
	job.Observe = func(model *train.Ensemble) error {
		b.updateProgress(t, model)
		if time.Since(lastSave) < cmp.Or(b.SaveEvery, defaultSaveInterval) {
			return nil
		}
		defer func() { lastSave = time.Now() }()
		return t.saveCheckpoint(lock, checkpoint{model: model})
	}
	model, fitErr := train.Fit(ctx, job)
	if model == nil {
		if errors.Is(fitErr, train.ErrFailed) { // Resuming from a saved epoch would fail again.
			_ = lock.RemoveFile()
		}
		return checkpoint{}, fitErr
	}
	if done, _ := model.Epochs(); done == 0 {
		return checkpoint{}, fitErr
	}
	trained := checkpoint{model: model, finished: fitErr == nil, origin: Trained}
	if err := cmp.Or(t.saveCheckpoint(lock, trained), fitErr); err != nil {
		return checkpoint{}, err
	}
	if count := model.Replaced(); count > 0 {
		b.logf(t, "dead networks replaced with new ones: %d", count)
	}
	return trained, nil
}

// newJob generates t's data, after checking that the result can be stored.
func (b *batch) newJob(t *task, resume *train.Ensemble) (job train.Job, err error) {
	if err := b.store.CheckWritable(); err != nil {
		return job, err
	}
	spec := t.cell.Spec()
	job = train.Job{Method: t.cell.Method, Plan: &t.plan, Symmetries: spec.Symmetries(), Resume: resume}
	if job.Backend, err = backend.OrDefault(b.Backend); err != nil {
		return job, err
	}
	if warning := job.Backend.PerformanceWarning(); warning != "" {
		b.performanceWarning.Do(func() { b.logf(t, "%s", warning) })
	}
	if resume != nil {
		done, total := resume.Epochs()
		b.logf(t, "resuming with %d of the members' %d epochs done", done, total)
	}
	if job.Train, err = spec.Draw(synth.Train); err != nil {
		return job, err
	}
	job.Validation, err = spec.Draw(synth.Validation)
	return job, err
}
