package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

// newCluster returns a cluster whose jobs run this program with absolute paths.
func (s *sweepCommand) newCluster(runner study.Runner) (sweep.Cluster, error) {
	program, programErr := os.Executable()
	outputDirectory, outputErr := filepath.Abs(s.Out)
	runStore, storeErr := store.Open(s.Store)
	if err := errors.Join(programErr, outputErr, storeErr); err != nil {
		return sweep.Cluster{}, err
	}
	buildCommand := func(modeFlag string) []string {
		return []string{
			program, "sweep", modeFlag,
			"--out=" + outputDirectory, "--store=" + runStore.Dir(), fmt.Sprint("--shipped=", !runner.SkipShipped),
		}
	}
	cluster := sweep.Cluster{
		Runner:          runner,
		OutputDirectory: outputDirectory,
		SbatchArguments: s.Sbatch,
		PartCommand:     buildCommand("--task"),
		ReportCommand:   buildCommand("--collect"),
	}
	if s.Parts != nil {
		cluster.MaxParts = *s.Parts
	}
	return cluster, nil
}

func (s *sweepCommand) submitJobs(c *console, runner study.Runner, grid *sweep.Sweep) error {
	cluster, err := s.newCluster(runner)
	if err != nil {
		return err
	}
	submission, err := cluster.Submit(c.ctx, grid)
	switch {
	case err != nil:
		return err
	case submission == nil:
		c.logf("Nothing to submit: every run is finished or in the queue.")
		return nil
	case len(submission.Parts) == 0:
		c.logf("Every run is finished or in the queue.")
	default:
		c.logf("Submitted job array %s. Runs: %d. Parts: %d. The logs are in %s",
			submission.ArrayID, len(slices.Concat(submission.Parts...)), len(submission.Parts), submission.Directory)
	}
	c.logf("Job %s will write the report to %s. For the jobs' state, use --status instead of --slurm.",
		submission.ReportID, s.Out)
	return nil
}

func (s *sweepCommand) printStatus(c *console, runner study.Runner, grid *sweep.Sweep) error {
	cluster, err := s.newCluster(runner)
	if err != nil {
		return err
	}
	status, err := cluster.ReadStatus(c.ctx, grid)
	if err != nil {
		return err
	}
	stateCounts, needsSubmission := map[string]int{}, false
	for i, run := range status.Runs {
		stateCounts[run.State]++
		needsSubmission = needsSubmission || run.NeedsJob()
		if run.HasFailed() {
			fmt.Fprintf(c.out, "Part %s ended without %s: see %s\n", run.TaskID, sweep.Describe(grid.Cells[i]), run.LogPath)
		}
	}
	for _, state := range slices.Sorted(maps.Keys(stateCounts)) {
		fmt.Fprintf(c.out, "%s: %d of %d runs\n", state, stateCounts[state], len(status.Runs))
	}
	fmt.Fprintf(c.out, "jobs in the queue: %d\n", len(status.QueuedJobs))
	if needsSubmission {
		c.logf("--slurm submits the runs that are neither finished nor in the queue.")
	}
	return nil
}

func (s *sweepCommand) runArrayTask(c *console, runner study.Runner) error {
	partIndex, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil {
		return errors.New("--task is for the jobs that --slurm submits")
	}
	outcome, err := sweep.TrainPart(c.ctx, runner, s.File, partIndex)
	if err != nil {
		return err
	}
	for _, failure := range outcome.Failures {
		c.logf("%v", failure)
	}
	if len(outcome.Failures) > 0 {
		return fmt.Errorf("runs that failed in this part: %d", len(outcome.Failures))
	}
	c.logf("This part is finished. Runs trained now: %d", outcome.TrainedCount)
	return nil
}
