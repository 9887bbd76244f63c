package cluster

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
)

// The states of a run in addition to Slurm's, such as "pending" and "running".
const (
	stateFinished     = "finished"
	stateFailed       = "failed"
	stateNotSubmitted = "not submitted"
)

// Run is the store's state of one experiment.
type Run struct {
	Key      string
	Finished bool
	// RemainingCost is proportional to the training time that the run still needs.
	RemainingCost float64
}

// RunStatus is a run with its state on the cluster.
type RunStatus struct {
	Run
	// State is "finished", "failed", "not submitted", or Slurm's state of its task in lower case.
	State string
	// TaskID, such as "123_4", and LogPath belong to the last task that the run was assigned to.
	TaskID, LogPath string
}

// HasFailed reports whether the run's task ended without finishing it.
func (r RunStatus) HasFailed() bool { return r.State == stateFailed }

// NeedsJob reports whether the run is neither finished nor queued.
func (r RunStatus) NeedsJob() bool { return r.HasFailed() || r.State == stateNotSubmitted }

// Job identifies an array or a report job.
type Job struct{ ID, ClusterName string }

// Status is the state of a sweep on the cluster.
type Status struct {
	// Runs has an entry for each experiment.
	Runs []RunStatus
	// QueuedJobs holds the arrays and report jobs that have not ended, oldest first.
	QueuedJobs []Job

	submissions []*Submission
	// isReportQueued reports that a report job is queued after every array.
	isReportQueued bool
}

// ReadStatus asks the store which runs are finished, and Slurm about the others. It writes nothing.
func (q Queue) ReadStatus(ctx context.Context) (status Status, err error) {
	if status.submissions, err = q.readSubmissions(); err != nil {
		return status, err
	}
	// The queues are read before the store: a task that ends in between has by then stored its runs.
	queues, err := q.readQueues(ctx, status.submissions)
	if err != nil {
		return status, err
	}
	runs, err := q.LookUpRuns(ctx)
	if err != nil {
		return status, err
	}
	assigned := map[string]RunStatus{}
	for _, s := range status.submissions {
		queue := queues[s.ClusterName]
		if queue[s.ArrayID] != nil {
			status.QueuedJobs = append(status.QueuedJobs, Job{s.ArrayID, s.ClusterName})
			status.isReportQueued = false
		}
		if queue[s.ReportID] != nil {
			status.QueuedJobs = append(status.QueuedJobs, Job{s.ReportID, s.ClusterName})
			status.isReportQueued = true
		}
		if s.ArrayID == "" {
			continue
		}
		for index, part := range s.Parts {
			taskID := fmt.Sprintf("%s_%d", s.ArrayID, index)
			for _, run := range part {
				assigned[run.Key] = RunStatus{
					State:   cmp.Or(queue[s.ArrayID][strconv.Itoa(index)], stateFailed),
					TaskID:  taskID,
					LogPath: filepath.Join(s.Directory, taskID+".log"),
				}
			}
		}
	}
	for _, run := range runs {
		runStatus := assigned[run.Key]
		runStatus.Run = run
		runStatus.State = cmp.Or(runStatus.State, stateNotSubmitted)
		if run.Finished {
			runStatus.State = stateFinished
		}
		status.Runs = append(status.Runs, runStatus)
	}
	return status, nil
}

// readQueues returns the queue of each cluster that the submissions use, and recovers their missing job IDs.
func (q Queue) readQueues(ctx context.Context, submissions []*Submission) (map[string]map[string]queuedJob, error) {
	var clusterNames []string
	for _, s := range submissions {
		if s.Store != q.Store.Dir() {
			return nil, fmt.Errorf("the jobs in %s use the store %s: use that store, or another output directory",
				q.Directory, s.Store)
		}
		// An ID is missing if sbatch failed or deepuq was killed. Slurm may have queued the job regardless.
		if s.ReportID == "" {
			arrayID, reportID, err := findJobsByDirectory(ctx, s.ClusterName, s.Directory)
			if err != nil {
				return nil, err
			}
			s.ArrayID, s.ReportID = cmp.Or(s.ArrayID, arrayID), reportID
		}
		clusterNames = append(clusterNames, s.ClusterName)
	}
	if clusterNames == nil { // A machine without Slurm gives an error before the first submission too.
		clusterNames = []string{q.Options.clusterName}
	}
	queues := map[string]map[string]queuedJob{}
	for _, name := range clusterNames {
		if queues[name] != nil {
			continue
		}
		queue, err := readQueue(ctx, name)
		if err != nil {
			return nil, err
		}
		queues[name] = queue
	}
	return queues, nil
}
