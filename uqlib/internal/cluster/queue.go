// Package cluster runs a sweep as job arrays on Slurm, through sbatch, squeue and scontrol, and records each
// submission in a directory.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/store"
)

// Queue holds the jobs of one sweep. The nodes must see Directory, Store and the commands under the same paths.
type Queue struct {
	// Directory is the absolute path of the directory that holds the submissions.
	Directory string
	Store     *store.Store
	Options   Options
	// MaxParts limits the tasks of an array. It defaults to the cluster's limit.
	MaxParts int
	// SweepFile is copied into each submission. The copy's path is appended to PartCommand and ReportCommand.
	SweepFile                  []byte
	PartCommand, ReportCommand []string
	// LookUpRuns returns the state of each experiment of the sweep.
	LookUpRuns func(context.Context) ([]Run, error)
}

// Submit queues an array for the runs that are neither finished nor queued, and a job that writes the report after
// all arrays have ended. It returns nil if the remaining runs and the report are already queued.
func (q Queue) Submit(ctx context.Context) (*Submission, error) {
	if strings.Contains(q.Directory, `\`) {
		return nil, fmt.Errorf("a backslash in %s prevents Slurm from writing logs: choose another path", q.Directory)
	}
	if err := os.MkdirAll(q.Directory, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(q.Directory, "lock"),
		flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another process is submitting to %s: retry when it has ended", q.Directory))
	}
	defer func() { _ = lock.Close() }() // Closing the descriptor releases the lock even on an error.

	status, err := q.ReadStatus(ctx)
	if err != nil {
		return nil, err
	}
	if status.isReportQueued && !slices.ContainsFunc(status.Runs, RunStatus.NeedsJob) {
		return nil, nil
	}
	var dependencies []string
	for _, queued := range status.QueuedJobs {
		if queued.ClusterName != q.Options.clusterName { // A job cannot depend on one of another cluster.
			return nil, fmt.Errorf("job %s of this sweep is queued on %s: submit to that cluster, or cancel the job",
				queued.ID, describeCluster(queued.ClusterName))
		}
		dependencies = append(dependencies, queued.ID)
	}
	submission, err := q.createSubmission(ctx, status)
	if err != nil {
		return nil, err
	}
	return submission, q.submitJobs(ctx, submission, dependencies)
}

func describeCluster(name string) string {
	if name == "" {
		return "the default cluster"
	}
	return fmt.Sprintf("the cluster %q", name)
}

// createSubmission writes the files that the jobs read, after checking that the jobs can store their runs.
func (q Queue) createSubmission(ctx context.Context, status Status) (*Submission, error) {
	maxSize, err := readMaxArraySize(ctx, q.Options.clusterName)
	if err != nil {
		return nil, err
	}
	s := &Submission{
		Directory:   q.submissionDirectory(len(status.submissions)),
		Store:       q.Store.Dir(),
		Parts:       partitionRuns(status.Runs, min(maxSize, cmp.Or(q.MaxParts, maxSize))),
		ClusterName: q.Options.clusterName,
	}
	if len(s.Parts) > 0 {
		if err := q.Store.CheckWritable(); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(s.Directory, 0o777); err != nil {
		return nil, err
	}
	if err := atomicfile.WriteBytes(filepath.Join(s.Directory, sweepFileName), q.SweepFile); err != nil {
		return nil, err
	}
	return s, s.writeFile()
}

// submitJobs records each job's ID as soon as sbatch returns it. The directory is kept after an error,
// since Slurm may have queued the job regardless.
func (q Queue) submitJobs(ctx context.Context, s *Submission, dependencies []string) error {
	submitAndRecord := func(j job, id *string) error {
		j.directory = s.Directory
		j.command = append(slices.Clip(j.command), filepath.Join(s.Directory, sweepFileName))
		options := q.Options
		options.clusterName = s.ClusterName
		jobID, clusterName, err := submitJob(ctx, j, options)
		if err != nil {
			return err
		}
		*id, s.ClusterName = jobID, clusterName
		return s.writeFile()
	}
	if len(s.Parts) > 0 {
		array := job{name: "deepuq", command: q.PartCommand, isArray: true, taskCount: len(s.Parts)}
		if err := submitAndRecord(array, &s.ArrayID); err != nil {
			return err
		}
		dependencies = append(dependencies, s.ArrayID)
	}
	err := submitAndRecord(job{name: "deepuq-report", command: q.ReportCommand, dependencies: dependencies}, &s.ReportID)
	if err != nil && s.ArrayID != "" {
		return fmt.Errorf("job array %s is queued; submit again to queue its report: %w", s.ArrayID, err)
	}
	return err
}

// partitionRuns assigns the runs that need a job to at most maxParts parts, round-robin by descending cost.
func partitionRuns(runs []RunStatus, maxParts int) [][]RunAssignment {
	var assignments []RunAssignment
	for i, run := range runs {
		if run.NeedsJob() {
			assignments = append(assignments, RunAssignment{i, run.Key})
		}
	}
	slices.SortStableFunc(assignments, func(a, b RunAssignment) int {
		return cmp.Compare(runs[b.ExperimentIndex].RemainingCost, runs[a.ExperimentIndex].RemainingCost)
	})
	parts := make([][]RunAssignment, min(maxParts, len(assignments)))
	for i, assignment := range assignments {
		parts[i%maxParts] = append(parts[i%maxParts], assignment)
	}
	return parts
}
