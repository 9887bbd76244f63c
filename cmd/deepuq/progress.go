package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/deepuq/deepuq/uqlib/study"
)

// progressBar shows the progress of training and the remaining time. Without a terminal it logs a line periodically.
type progressBar struct {
	console    *console
	bar        *progressbar.ProgressBar // Nil until there is progress, and without a terminal.
	isTerminal bool
	lastUpdate time.Time
}

const (
	progressSteps  = 1000
	logInterval    = 15 * time.Second
	redrawInterval = 200 * time.Millisecond
)

func newProgressBar(c *console) *progressBar {
	file, ok := c.log.(*os.File)
	return &progressBar{console: c, isTerminal: ok && term.IsTerminal(int(file.Fd()))}
}

// runner returns r with its progress and messages sent here.
func (p *progressBar) runner(r study.Runner) study.Runner {
	r.Log = p.logLine
	r.Progress = func(now study.Progress) { p.show(now.Cell.String(), now.Fraction, now.Remaining) }
	return r
}

func (p *progressBar) show(description string, fraction float64, remaining time.Duration) {
	interval := logInterval
	if p.isTerminal {
		interval = redrawInterval
	}
	if time.Since(p.lastUpdate) < interval && fraction < 1 {
		return
	}
	p.lastUpdate = time.Now()
	remainingText := fmt.Sprintf("%v left", remaining.Round(time.Second))
	if !p.isTerminal {
		p.console.logf("%3.0f%%  %s  %s", 100*fraction, remainingText, description)
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(progressSteps,
			progressbar.OptionSetWriter(p.console.log), progressbar.OptionSetWidth(24), progressbar.OptionSetPredictTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	p.bar.Describe(remainingText + "  " + description)
	_ = p.bar.Set(int(fraction * progressSteps)) // A closed terminal is no reason to stop work.
}

func (p *progressBar) logLine(line string) {
	p.finish()
	p.console.logf("%s", line)
}

// finish clears the bar's line.
func (p *progressBar) finish() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
