package widgets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/deepuq/deepuq/internal/widgetprotocol/detach"
	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/train"
)

// The playground's buttons.
const (
	startButton = "Start"
	stopButton  = "Stop"
)

// playgroundRuns holds the runs that the running cell's live playgrounds have returned and will fill in.
var playgroundRuns sync.Map

// isPendingPlaygroundRun reports whether a playground of the running cell has returned run but not yet filled it in.
func isPendingPlaygroundRun(run *study.Run) bool {
	_, isPlaygroundRun := playgroundRuns.Load(run)
	return isPlaygroundRun && run.Model == nil
}

// Playground trains an experiment in the background while it plots the validation loss and σ_al by epoch. Sliders set
// σ_y, the member count and the epoch count for the next Start. Stop keeps the finished epochs, and Start resumes.
//
// The notebook cell ends at once, so use the result in a later cell:
//
//	run := widgets.Playground(study.Cell{Sigma: 0.1})
//
// There, run is the playground's latest run. A cell that uses run waits until training finishes or is stopped.
// Without the deepuq kernel and an interactive front end, Playground trains before it returns.
func Playground(cell study.Cell) *study.Run {
	run, err := openPlayground(cell)
	failOnError(err)
	return run
}

// playground is the state of a live [Playground].
type playground struct {
	baseCell study.Cell
	controls []boundControl
	// run is the value that Playground returned. It is overwritten after each training.
	run *study.Run
	// variables are the notebook variables that hold run, and locks are their lock files.
	variables []detach.SavedVariable
	locks     []*flock.Flock
}

func openPlayground(cell study.Cell) (*study.Run, error) {
	if isInCallback() {
		return nil, errNestedExplorer
	}
	if _, err := cell.Key(); err != nil {
		return nil, err
	}
	plan, err := cell.Plan()
	if err != nil {
		return nil, err
	}
	p := &playground{baseCell: cell, run: &study.Run{Cell: cell.WithDefaults()}}
	bound, err := bindFunction(p.configureCell, []Control{
		newSliderIncluding("σ_y", cell.Sigma, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5),
		newSliderIncluding("Members", plan.Members, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10),
		newSliderIncluding("Epochs", plan.Epochs, 1, 2, 5, 10, 20, 30, 50, 100, 200, 500, 1000),
	})
	if err != nil {
		return nil, err
	}
	p.controls = bound.controls
	// The first frame is also the notebook's static image, so it shows what the store has. Training reports any error.
	initial := &train.Ensemble{Plan: plan}
	if checkpoint, _ := (study.Runner{}).LoadCheckpoint(context.Background(), cell); checkpoint != nil {
		initial = checkpoint.Model
	}
	s, err := openSession(p.controls, []string{startButton, stopButton}, plotConvergence(cell, initial), p.serve)
	if err != nil {
		return nil, err
	}
	if s != nil {
		playgroundRuns.Store(p.run, true)
		detach.ObserveSaves(p.trackVariable)
		return p.run, nil
	}
	run, err := Train(cell)
	if err != nil {
		return nil, err
	}
	return run, showStatic(p.controls, append(plotConvergence(cell, run.Model), output{text: run.String()}))
}

// configureCell returns the base experiment with the sliders' values, which take precedence over its Adjust.
func (p *playground) configureCell(sigmaY float64, memberCount, epochCount int) study.Cell {
	cell := p.baseCell
	cell.Sigma = sigmaY
	cell.Members = memberCount
	cell.Epochs = epochCount
	if adjust := cell.Adjust; adjust != nil {
		cell.Adjust = func(plan *train.Plan) {
			adjust(plan)
			plan.Members, plan.Epochs = memberCount, epochCount
		}
	}
	return cell
}

// trackVariable records variable if it holds the playground's run, and locks it for the first training.
func (p *playground) trackVariable(variable detach.SavedVariable) {
	if run, _ := variable.Value.(*study.Run); run == p.run {
		p.variables = append(p.variables, variable)
		p.locks = append(p.locks, flock.New(variable.LockPath))
		failOnError(p.lockVariables())
	}
}

func (p *playground) lockVariables() (err error) {
	for _, lock := range p.locks {
		err = errors.Join(err, lock.Lock())
	}
	return err
}

// publishRun stores run, unless it is nil, in the notebook's variables, and unlocks them.
func (p *playground) publishRun(run *study.Run) (err error) {
	if run != nil {
		callbackMutex.Lock()
		defer callbackMutex.Unlock()
		*p.run = *run
		for _, variable := range p.variables {
			err = errors.Join(err, variable.Save())
		}
	}
	for _, lock := range p.locks {
		err = errors.Join(err, lock.Unlock())
	}
	return err
}

// serve starts the first training, and handles the buttons until the session ends.
func (p *playground) serve(s *session) {
	stopTraining := p.startTraining(s, listIndices(p.controls))
	for event := range s.events() {
		switch event.Button {
		case startButton:
			stopTraining()
			stopTraining = p.startTraining(s, event.Indices)
		case stopButton:
			stopTraining()
		}
	}
	stopTraining()
}

// startTraining trains with the slider values at indices. stop cancels the training and waits for its checkpoint.
func (p *playground) startTraining(s *session, indices []int) (stop func()) {
	sliderValue := func(control int) any { return p.controls[control].values[indices[control]].Interface() }
	cell := p.configureCell(sliderValue(0).(float64), sliderValue(1).(int), sliderValue(2).(int))
	lockErr := p.lockVariables()
	s.sendStatus(fmt.Sprintf("Training %v…", cell))
	ctx, cancel := context.WithCancel(s.ctx)
	var training sync.WaitGroup
	training.Go(func() {
		run, status, err := trainUntilStopped(ctx, s, cell)
		err = errors.Join(err, lockErr, p.publishRun(run))
		if err == nil && run != nil {
			err = s.sendOutputs(plotConvergence(cell, run.Model), status)
		}
		if err != nil {
			s.sendStatus("Error: " + err.Error())
		} else if run == nil {
			s.sendStatus(status)
		}
	})
	return func() {
		cancel()
		training.Wait()
	}
}

// trainUntilStopped trains cell while it sends curves to s. It returns the run as far as it was trained, or nil if no
// epoch finished, and the status to display.
func trainUntilStopped(ctx context.Context, s *session, cell study.Cell) (*study.Run, string, error) {
	var runner study.Runner
	runs, final, err := trainWithStatus(ctx, runner, []study.Cell{cell}, func(status trainingStatus) {
		text := status.appendToLog(status.formatProgress())
		// Curves that cannot be drawn must not stop the training.
		if status.Model == nil || s.sendOutputs(plotConvergence(cell, status.Model), text) != nil {
			s.sendStatus(text)
		}
	})
	if err == nil {
		return runs[0], final.appendToLog(runs[0].String()), nil
	}
	if !errors.Is(err, context.Canceled) {
		return nil, "", err
	}
	run, err := runner.LoadCheckpoint(s.ctx, cell)
	if run == nil {
		return nil, "Stopped before the first epoch.", err
	}
	return run, fmt.Sprintf("Stopped and saved. Start resumes from here: %v", run), err
}

// plotConvergence plots each member's validation loss and mean σ_al, on axes that span all of the planned epochs.
func plotConvergence(cell study.Cell, ensemble *train.Ensemble) []output {
	losses := study.Curves(ensemble, "Members", func(e train.Epoch) float32 { return e.ValidationLoss })
	sigmas := study.Curves(ensemble, "Members", func(e train.Epoch) float32 { return e.SigmaAleatoric })
	for _, curves := range [][]figure.Series{losses, sigmas} {
		for i := range curves {
			curves[i].Color = figure.Blue
			if len(curves[i].Y) == 1 {
				curves[i].Style = figure.Points
			}
		}
	}
	if losses == nil {
		losses = []figure.Series{figure.VLine("Not trained yet", 0).In(figure.Grey)}
	}
	lastEpoch := float64(ensemble.Plan.Epochs)
	injected := figure.HLine(fmt.Sprintf("Injected σ_y = %v", cell.Sigma), cell.Sigma).In(figure.Black)
	return []output{newFigureOutput(figure.Grid(2,
		figure.Lines(figure.Axes{X: "Epoch", Y: "Validation loss", XMax: lastEpoch}, losses...),
		figure.Lines(figure.Axes{X: "Epoch", Y: "Mean σ_al", XMax: lastEpoch, LogY: cell.Sigma > 0},
			append(slices.Clip(sigmas), injected)...),
	).Sized(9.3, 3.3))}
}
