package sweep

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/internal/group"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/train"
)

// RuntimeEstimate says which runs [Run] would train, and roughly for how long.
type RuntimeEstimate struct {
	// Table has a row for each experiment, over its seeds.
	Table                          figure.Table
	FinishedCount, UnfinishedCount int
	// CPUTime is the training time on one core of this machine, and WallTime that on all its cores.
	CPUTime, WallTime time.Duration
}

// runEstimate is the remaining training time of one run.
type runEstimate struct {
	experiment string
	finished   bool
	cpuSeconds float64
}

// EstimateRuntime looks up the runs, and times a fraction of a second of training on each kind of data.
// It stores nothing.
func EstimateRuntime(ctx context.Context, runner study.Runner, cells []study.Cell) (e RuntimeEstimate, err error) {
	statuses, err := runner.LookUp(ctx, cells)
	if err != nil {
		return e, err
	}
	runs := make([]runEstimate, len(cells))
	throughputs := map[string]float64{}
	var maxMemberSeconds float64
	for i, cell := range cells {
		runs[i] = runEstimate{experiment: describeWithoutSeed(cell), finished: statuses[i].Finished}
		if runs[i].finished {
			continue
		}
		// Training sets of one order of magnitude have about the same throughput.
		workload := fmt.Sprintln(cell.Name().Data, cell.Recipe, math.Floor(math.Log10(float64(cell.Spec().Train))))
		if _, measured := throughputs[workload]; !measured {
			if throughputs[workload], err = measureThroughput(ctx, runner, cell); err != nil {
				return e, err
			}
		}
		plan, _ := cell.Plan() // LookUp has validated it.
		runs[i].cpuSeconds = statuses[i].RemainingCost / throughputs[workload]
		maxMemberSeconds = max(maxMemberSeconds, runs[i].cpuSeconds/float64(plan.Members))
	}
	e.Table.Header = []string{"Experiment", "Finished", "To train", "Time on one core"}
	for _, seeds := range group.By(runs, func(r runEstimate) string { return r.experiment }) {
		finishedCount, cpuSeconds := sumEstimates(seeds)
		e.Table.Rows = append(e.Table.Rows, []string{
			seeds[0].experiment, strconv.Itoa(finishedCount), strconv.Itoa(len(seeds) - finishedCount),
			roundDuration(cpuSeconds).String(),
		})
	}
	finishedCount, cpuSeconds := sumEstimates(runs)
	e.FinishedCount, e.UnfinishedCount = finishedCount, len(runs)-finishedCount
	e.CPUTime = roundDuration(cpuSeconds)
	e.WallTime = roundDuration(max(maxMemberSeconds, cpuSeconds/float64(runtime.GOMAXPROCS(0))))
	return e, nil
}

func sumEstimates(runs []runEstimate) (finishedCount int, cpuSeconds float64) {
	for _, run := range runs {
		cpuSeconds += run.cpuSeconds
		if run.finished {
			finishedCount++
		}
	}
	return finishedCount, cpuSeconds
}

// roundDuration rounds to the second, or above ten minutes to the minute.
func roundDuration(seconds float64) time.Duration {
	const maxSeconds = 200 * 365 * 24 * 3600 // A Duration overflows at 292 years.
	d := time.Duration(min(seconds, maxSeconds) * float64(time.Second))
	if d > 10*time.Minute {
		return d.Round(time.Minute)
	}
	return d.Round(time.Second)
}

// The size of the training that measureThroughput times.
const (
	sampleEpochCost  = 0.1
	minSampleRows    = 200
	sampleEpochCount = 4
)

var errMeasurementComplete = errors.New("the measurement is complete")

// measureThroughput returns the units of [study.Cell.EstimateCost] per second, from short epochs of one member.
func measureThroughput(ctx context.Context, runner study.Runner, cell study.Cell) (float64, error) {
	cell.Members, cell.Epochs = 1, 1
	epochCost, err := cell.EstimateCost()
	if err != nil {
		return 0, err
	}
	spec := cell.Spec()
	fraction := min(1, max(sampleEpochCost/epochCost, minSampleRows/float64(spec.Train)))
	spec.Train = int(fraction * float64(spec.Train))
	spec.Validation = max(int(fraction*float64(spec.Validation)), 1)
	spec.Test = 1
	splits, err := spec.Splits()
	if err != nil {
		return 0, err
	}
	plan, _ := cell.Plan() // EstimateCost has validated it.
	plan.Epochs = sampleEpochCount + 1
	var durations []time.Duration
	epochStart := time.Now()
	_, err = train.Fit(ctx, train.Job{
		Method: cell.Method, Plan: &plan, Backend: runner.Backend,
		Train: splits.Train, Validation: splits.Validation, Symmetries: spec.Symmetries(),
		Observe: func(*train.Ensemble) error {
			durations = append(durations, time.Since(epochStart))
			epochStart = time.Now()
			if len(durations) == sampleEpochCount {
				return errMeasurementComplete
			}
			return nil
		},
	})
	if errors.Is(err, train.ErrFailed) {
		return 1, nil // The nominal throughput. The run itself will report the failure.
	} else if !errors.Is(err, errMeasurementComplete) {
		return 0, err
	}
	return epochCost * fraction / slices.Min(durations).Seconds(), nil // The first epoch includes compilation.
}
