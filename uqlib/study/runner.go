package study

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/deepuq/deepuq/uqlib/backend"
)

// Runner loads or trains runs. The zero value uses the shipped runs, the default store and the default backend.
type Runner struct {
	// Store is the directory of stored runs. It defaults to $DEEPUQ_STORE, or one in the user's data directory.
	Store string
	// SkipShipped ignores the shipped weights, so that the paper's experiments are trained here.
	SkipShipped bool
	// Backend trains and predicts. It defaults to [backend.Default].
	Backend *backend.Backend
	// Progress, if set, is called whenever members finish an epoch.
	Progress func(Progress)
	// Log receives one-line warnings, such as of dead members. By default they go to standard error.
	// Calls of Log and Progress never overlap.
	Log func(string)
	// SaveEvery is the minimum interval between two saves of an unfinished run. It defaults to 3 s.
	SaveEvery time.Duration
}

// Train returns an experiment's run, which it trains unless it is shipped or stored.
func Train(cell Cell) (*Run, error) { return Runner{}.Train(context.Background(), cell) }

// TrainAll is [Train] for several experiments, which train concurrently.
func TrainAll(cells []Cell) ([]*Run, error) { return Runner{}.TrainAll(context.Background(), cells) }

// Train returns an experiment's run. If ctx is cancelled, it saves a checkpoint, from which the next call resumes.
func (r Runner) Train(ctx context.Context, cell Cell) (*Run, error) {
	runs, err := r.TrainAll(ctx, []Cell{cell})
	if err != nil {
		return nil, err
	}
	return runs[0], nil
}

// TrainAll returns the experiments' runs in order. It validates every experiment before it trains any.
// If one fails, checkpoints of the others are saved.
func (r Runner) TrainAll(ctx context.Context, cells []Cell) ([]*Run, error) {
	runs := make([]*Run, len(cells))
	err := r.ForEach(ctx, cells, func(i int, run *Run, err error) error {
		runs[i] = run
		return err
	})
	if err != nil {
		return nil, err
	}
	return runs, nil
}

// ForEach is [Runner.TrainAll] for more runs than fit in memory. It calls visit with each experiment's index and
// its run or error, concurrently and in any order, and retains no run. An error from visit cancels the rest.
func (r Runner) ForEach(ctx context.Context, cells []Cell, visit func(i int, run *Run, err error) error) error {
	b, err := r.newBatch(ctx, cells)
	if err != nil {
		return err
	}
	var unique, duplicates []*task
	seen := map[string]bool{}
	for _, t := range b.tasks {
		if seen[t.key] {
			duplicates = append(duplicates, t)
			t.cost = taskCost{}
		} else {
			unique = append(unique, t)
			seen[t.key] = true
		}
	}
	// Runs with the fewest members go first, so that the last ones can use every core.
	slices.SortStableFunc(unique, func(a, b *task) int { return cmp.Compare(a.plan.Members, b.plan.Members) })
	// Runs that another process has locked are waited for last, so that processes share the work.
	locked, err := b.runTasks(ctx, unique, skipIfLocked, visit)
	if err == nil {
		_, err = b.runTasks(ctx, locked, waitIfLocked, visit)
	}
	if err == nil {
		_, err = b.runTasks(ctx, duplicates, waitIfLocked, visit)
	}
	return err
}

// LoadCheckpoint returns an experiment's run as of its last saved epoch, or nil if none is saved. It trains nothing.
func (r Runner) LoadCheckpoint(ctx context.Context, cell Cell) (*Run, error) {
	b, err := r.newBatch(ctx, []Cell{cell})
	if err != nil {
		return nil, err
	}
	t := b.tasks[0]
	found, err := b.findCheckpoint(t)
	if err != nil || found.model == nil {
		return nil, t.wrapError(err)
	}
	return newRun(ctx, r.Backend, t, found)
}

// CacheStatus says whether an experiment's run is shipped or stored.
type CacheStatus struct {
	Key      string
	Finished bool
	// RemainingCost is the part of [Cell.EstimateCost] that is not trained yet.
	RemainingCost float64
}

// LookUp returns each experiment's status. It trains nothing.
func (r Runner) LookUp(ctx context.Context, cells []Cell) ([]CacheStatus, error) {
	b, err := r.newBatch(ctx, cells)
	if err != nil {
		return nil, err
	}
	statuses := make([]CacheStatus, len(cells))
	for i, t := range b.tasks {
		statuses[i] = CacheStatus{t.key, t.wasFinished, t.cost.remaining}
	}
	return statuses, nil
}
