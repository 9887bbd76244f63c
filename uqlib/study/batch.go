package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/train"
)

// task is one experiment of a batch.
type task struct {
	index int
	cell  Cell
	plan  train.Plan
	key   string
	// wasFinished reports that the run was shipped or stored when the batch was created.
	wasFinished bool
	cost        taskCost
}

// wrapError adds the experiment's name.
func (t *task) wrapError(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%v: %w", t.cell, err)
}

// batch is the state of one call of a Runner.
type batch struct {
	Runner
	store     *store.Store
	tasks     []*task
	startTime time.Time

	mutex              sync.Mutex // Guards Log, Progress and the tasks' costs.
	performanceWarning sync.Once
}

// newBatch validates the experiments and looks up their runs.
func (r Runner) newBatch(ctx context.Context, cells []Cell) (b *batch, err error) {
	b = &batch{Runner: r, tasks: make([]*task, len(cells))}
	if b.Log == nil {
		b.Log = func(line string) { fmt.Fprintln(os.Stderr, line) }
	}
	if b.store, err = store.Open(r.Store); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, len(cells))
	for i, cell := range cells {
		b.tasks[i] = &task{index: i, cell: cell.WithDefaults()}
		group.Go(func() error {
			if errs[i] = ctx.Err(); errs[i] == nil {
				errs[i] = b.resolveTask(b.tasks[i])
			}
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return nil, cmp.Or(errs...) // The lowest index, so that the error does not depend on scheduling.
	}
	b.startTime = time.Now()
	return b, nil
}

// resolveTask fills in t from its experiment and its checkpoint.
func (b *batch) resolveTask(t *task) (err error) {
	if t.cell, err = t.cell.withoutClosure(); err != nil {
		return err
	}
	if t.key, err = t.cell.Key(); err != nil {
		return err
	}
	if t.plan, err = t.cell.Plan(); err != nil {
		return err
	}
	found, err := b.findCheckpoint(t)
	if err != nil {
		return t.wrapError(err)
	}
	t.wasFinished = found.finished
	if found.origin != Shipped {
		remaining := estimateRemainingCost(t.cell, t.plan, found.model)
		t.cost = taskCost{total: estimateRemainingCost(t.cell, t.plan, nil), atStart: remaining, remaining: remaining}
	}
	return nil
}

// lockPolicy says what to do with a run that another process has locked.
type lockPolicy int

const (
	skipIfLocked lockPolicy = iota
	waitIfLocked
)

// runTasks calls visit for each task, and returns the tasks that it skipped because they were locked.
func (b *batch) runTasks(
	ctx context.Context, tasks []*task, policy lockPolicy, visit func(int, *Run, error) error,
) (locked []*task, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, len(tasks))
	for i, t := range tasks {
		group.Go(func() error {
			run, err := b.loadOrTrainRun(ctx, t, policy)
			if errors.Is(err, store.ErrLocked) {
				errs[i] = err
				return nil
			}
			if err == nil || !errors.Is(err, ctx.Err()) {
				b.completeProgress(t)
				err = visit(t.index, run, t.wrapError(err))
			}
			errs[i] = err
			return err
		})
	}
	err = group.Wait()
	for i, taskErr := range errs {
		if errors.Is(taskErr, store.ErrLocked) {
			locked = append(locked, tasks[i])
		} else if taskErr != nil && !errors.Is(taskErr, ctx.Err()) {
			return nil, taskErr // Such as a failed save, which a cancellation must not hide.
		}
	}
	return locked, err
}

func (b *batch) loadOrTrainRun(ctx context.Context, t *task, policy lockPolicy) (*Run, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	found, err := b.findCheckpoint(t)
	if err == nil && !found.finished {
		found, err = b.lockAndTrain(ctx, t, policy)
	}
	if err != nil {
		return nil, err
	}
	return newRun(ctx, b.Backend, t, found)
}

func (b *batch) logf(t *task, format string, args ...any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.Log(t.cell.String() + ": " + fmt.Sprintf(format, args...))
}
