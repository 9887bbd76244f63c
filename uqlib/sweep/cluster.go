package sweep

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/deepuq/deepuq/uqlib/internal/cluster"
	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
)

// Cluster runs sweeps on Slurm. The nodes must see OutputDirectory, the runner's store and the commands under the
// same paths.
type Cluster struct {
	Runner study.Runner
	// OutputDirectory is the absolute path of the report. Submissions are recorded in its subdirectory slurm.
	OutputDirectory string
	// MaxParts limits the tasks of an array. It defaults to the cluster's limit.
	MaxParts int
	// SbatchArguments are further options of sbatch; docs/sweeps.md lists those that are refused.
	SbatchArguments []string
	// PartCommand calls [TrainPart], and ReportCommand calls [Collect] and [WriteReport].
	// The path of a sweep file is appended to each.
	PartCommand, ReportCommand []string
}

// Submit queues an array for the runs that are neither finished nor queued, and a job that writes the report after
// all arrays have ended. It returns nil if the remaining runs and the report are already queued.
func (c Cluster) Submit(ctx context.Context, s *Sweep) (*cluster.Submission, error) {
	queue, err := c.newQueue(s)
	if err != nil {
		return nil, err
	}
	return queue.Submit(ctx)
}

// ReadStatus asks the store which runs are finished, and Slurm about the others.
func (c Cluster) ReadStatus(ctx context.Context, s *Sweep) (cluster.Status, error) {
	queue, err := c.newQueue(s)
	if err != nil {
		return cluster.Status{}, err
	}
	return queue.ReadStatus(ctx)
}

func (c Cluster) newQueue(s *Sweep) (queue cluster.Queue, err error) {
	queue = cluster.Queue{
		Directory:     filepath.Join(c.OutputDirectory, "slurm"),
		MaxParts:      c.MaxParts,
		SweepFile:     s.fileContent,
		PartCommand:   c.PartCommand,
		ReportCommand: c.ReportCommand,
		LookUpRuns: func(ctx context.Context) ([]cluster.Run, error) {
			statuses, err := c.Runner.LookUp(ctx, s.Cells)
			runs := make([]cluster.Run, len(statuses))
			for i, status := range statuses {
				runs[i] = cluster.Run(status)
			}
			return runs, err
		},
	}
	if queue.Options, err = cluster.ParseOptions(c.SbatchArguments); err != nil {
		return queue, err
	}
	queue.Store, err = store.Open(c.Runner.Store)
	return queue, err
}

var errSweepChanged = errors.New("deepuq or the job's copy of the sweep file changed after submission: submit it again")

// TrainPart trains the runs of one task of an array. sweepPath is the submission's copy of the sweep file.
func TrainPart(ctx context.Context, runner study.Runner, sweepPath string, partIndex int) (Outcome, error) {
	s, err := Read(sweepPath)
	if err != nil {
		return Outcome{}, err
	}
	part, err := cluster.ReadPart(sweepPath, partIndex)
	if err != nil {
		return Outcome{}, err
	}
	var cells []study.Cell
	for _, run := range part {
		if run.ExperimentIndex < 0 || run.ExperimentIndex >= len(s.Cells) {
			return Outcome{}, errSweepChanged
		}
		cell := s.Cells[run.ExperimentIndex]
		if key, err := cell.Key(); err != nil {
			return Outcome{}, err
		} else if key != run.Key {
			return Outcome{}, errSweepChanged
		}
		cells = append(cells, cell)
	}
	return runCells(ctx, runner, cells, trainOnly)
}
