package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

func init() {
	addCommand[sweepCommand]("sweep", "Train a YAML grid of experiments over seeds, locally or on Slurm.")
}

type sweepCommand struct {
	File    string   `arg:"" help:"The grid; see docs/sweeps.md."`
	Sbatch  []string `arg:"" optional:"" sep:"none" help:"After --, options for sbatch, such as --partition=long."`
	Out     string   `placeholder:"DIR" help:"Directory for the report. For seeds.yaml, it defaults to seeds-results."`
	Store   string   `placeholder:"DIR" help:"Use only this store, and not the shipped weights."`
	Shipped bool     `help:"Use the shipped weights even with --store."`
	DryRun  bool     `help:"Print what would be trained and roughly how long it takes, and exit."`
	Collect bool     `xor:"mode" help:"Write the report from the finished runs, and train nothing."`
	Slurm   bool     `xor:"mode" help:"Submit a job array for the runs that are neither finished nor queued."`
	Status  bool     `xor:"mode" help:"Print the state of the submitted runs."`
	Parts   *int     `placeholder:"N" help:"With --slurm, the maximum number of tasks. By default each run has its own."`
	Task    bool     `xor:"mode" hidden:"" help:"Run one task of a job array."`
}

func (s *sweepCommand) Run(c *console) error {
	usesSlurm := s.Slurm || s.Status
	switch {
	case !usesSlurm && len(s.Sbatch) > 0:
		return fmt.Errorf("%q would go to sbatch: add --slurm, or give only one file", s.Sbatch[0])
	case s.Parts != nil && (*s.Parts < 1 || !usesSlurm):
		return fmt.Errorf("--parts is %d: give at least 1, together with --slurm", *s.Parts)
	}
	if s.Out == "" {
		s.Out = strings.TrimSuffix(filepath.Base(s.File), filepath.Ext(s.File)) + "-results"
	}
	bar := newProgressBar(c)
	defer bar.finish()
	return addStoreFlagHint(s.runMode(c, bar))
}

func (s *sweepCommand) runMode(c *console, bar *progressBar) error {
	runner := bar.runner(study.Runner{Store: s.Store, SkipShipped: s.Store != "" && !s.Shipped})
	if s.Task {
		return s.runArrayTask(c, runner)
	}
	grid, err := sweep.Read(s.File)
	if err != nil {
		return err
	}
	logWarnings(c, grid.Warnings)
	switch {
	case s.DryRun:
		return printRuntimeEstimate(c, runner, grid)
	case s.Status:
		return s.printStatus(c, runner, grid)
	}
	if err := createOutputDirectory(s.Out); err != nil {
		return err
	}
	if s.Slurm {
		return s.submitJobs(c, runner, grid)
	}
	computeOutcome := sweep.Run
	if s.Collect {
		computeOutcome = sweep.Collect
	}
	outcome, err := computeOutcome(c.ctx, runner, grid.Cells)
	if bar.finish(); err != nil {
		return err
	}
	return s.writeReport(c, outcome)
}

func printRuntimeEstimate(c *console, runner study.Runner, grid *sweep.Sweep) error {
	e, err := sweep.EstimateRuntime(c.ctx, runner, grid.Cells)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.out,
		"%s\nRuns finished: %d. Runs to train: %d, for about %v on one core, or %v on the %d here.\n",
		e.Table.Markdown(), e.FinishedCount, e.UnfinishedCount, e.CPUTime, e.WallTime, runtime.GOMAXPROCS(0))
	return err
}

func (s *sweepCommand) writeReport(c *console, outcome sweep.Outcome) error {
	failureCount := len(outcome.Failures)
	runCount := failureCount + len(outcome.Results)
	if failureCount == runCount { // An empty report must not replace an earlier one.
		return fmt.Errorf("none of the %d runs has a result; the first is %v", runCount, outcome.Failures[0])
	}
	warnings, err := sweep.WriteReport(s.Out, outcome)
	logWarnings(c, warnings)
	if err != nil {
		return err
	}
	c.logf("Runs trained now: %d of %d. The figures, the verdicts and results.csv are in %s",
		outcome.TrainedCount, runCount, s.Out)
	if failureCount > 0 {
		return fmt.Errorf("%d of the %d runs have no result, as %s lists; the first is %v",
			failureCount, runCount, filepath.Join(s.Out, sweep.FailuresFileName), outcome.Failures[0])
	}
	return nil
}
