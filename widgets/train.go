package widgets

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/deepuq/deepuq/uqlib/study"
)

// Train is [study.Train] with a progress bar, live loss curves and the runner's log below the notebook cell.
// An interrupt saves the finished epochs and ends the cell.
func Train(cell study.Cell) (*study.Run, error) {
	runs, err := TrainAll([]study.Cell{cell})
	if err != nil {
		return nil, err
	}
	return runs[0], nil
}

// TrainAll is [Train] for several experiments, which share the cores and one progress bar.
func TrainAll(cells []study.Cell) ([]*study.Run, error) { return TrainWith(study.Runner{}, cells...) }

// TrainWith is [TrainAll] with the given runner. For example, study.Runner{SkipShipped: true} trains the paper's
// experiments instead of loading them. runner.Progress and runner.Log are still called.
func TrainWith(runner study.Runner, cells ...study.Cell) (runs []*study.Run, err error) {
	err = runInterruptible(func(ctx context.Context) (err error) {
		displayID := rand.Text()
		isShown := false
		var final trainingStatus
		runs, final, err = trainWithStatus(ctx, runner, cells, func(status trainingStatus) {
			if currentDisplay.supportsUpdates() {
				isShown = true
				_ = currentDisplay.show(displayID, status.buildProgressOutput()) // Only an output with a figure can fail.
			}
		})
		var summary string
		switch {
		case final.Model != nil && err == nil:
			summary = fmt.Sprintf("Trained in %.1f s.", final.Elapsed.Seconds())
		case final.Model != nil:
			summary = fmt.Sprintf("Stopped at %.0f%%.", 100*final.Fraction)
		}
		if text := final.appendToLog(summary); text != "" || isShown {
			_ = currentDisplay.show(displayID, output{text: text})
		}
		if final.Model != nil && ctx.Err() != nil {
			_ = showOutputs(newFigureOutput(study.LossCurves(final.Model))) // The interrupt is the error to report.
		}
		return err
	})
	return runs, err
}

// trainingStatus is the latest state of a training. Its Model is nil before the first epoch ends.
type trainingStatus struct {
	study.Progress
	logLines []string
}

// trainWithStatus trains cells. It calls report from another goroutine, at most once in each progressInterval.
func trainWithStatus(
	ctx context.Context, runner study.Runner, cells []study.Cell, report func(trainingStatus),
) ([]*study.Run, trainingStatus, error) {
	statuses := startThrottle(progressInterval, report)
	observed := runner
	observed.Progress = func(progress study.Progress) {
		if runner.Progress != nil {
			runner.Progress(progress)
		}
		statuses.update(func(status *trainingStatus) { status.Progress = progress })
	}
	observed.Log = func(line string) {
		if runner.Log != nil {
			runner.Log(line)
		}
		statuses.update(func(status *trainingStatus) { status.logLines = append(status.logLines, line) })
	}
	runs, err := observed.TrainAll(ctx, cells)
	return runs, statuses.stop(), err
}

// appendToLog returns the log followed by line, which may be empty.
func (s trainingStatus) appendToLog(line string) string {
	return strings.TrimSpace(strings.Join(append(slices.Clone(s.logLines), line), "\n"))
}

func (s trainingStatus) formatProgress() string {
	if s.Model == nil {
		return ""
	}
	return fmt.Sprintf("%.0f%%, %v left: %v", 100*s.Fraction, s.Remaining.Round(time.Second), s.Cell)
}

// buildProgressOutput returns the log, a progress bar and the loss curves. Plain text replaces it after training.
func (s trainingStatus) buildProgressOutput() output {
	out := output{text: s.appendToLog(s.formatProgress())}
	if s.Model == nil {
		return out
	}
	for _, line := range s.logLines {
		out.html += fmt.Sprintf(`<div class="%s">%s</div>`, noMathClasses, html.EscapeString(line))
	}
	out.html += formatProgressBar(s.Fraction, s.formatProgress())
	curves := study.LossCurves(s.Model)
	if png, err := curves.PNG(); err == nil { // Curves that cannot be drawn must not stop the training.
		width, _ := curves.Size()
		out.html += fmt.Sprintf(`<img width="%d" alt="%s" src="data:image/png;base64,%s">`,
			width, html.EscapeString(curves.AltText()), base64.StdEncoding.EncodeToString(png))
	}
	return out
}
