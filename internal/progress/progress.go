// Package progress lets a library call report its progress to a display that it does not import.
// Package widgets installs the display when the program is a notebook cell. Elsewhere, reports are discarded.
package progress

// Task displays the progress of one call. Its methods are safe for concurrent use and do not block on the display.
type Task interface {
	// Update sets the completed fraction, from 0 to 1, and a description of the current stage.
	Update(fraction float64, stage string)
	// Finish ends the display. err is the call's result.
	Finish(err error)
}

// Start begins a task with a title such as "Fitting". Only package initialization may replace it.
var Start = func(title string) Task { return silentTask{} }

type silentTask struct{}

func (silentTask) Update(float64, string) {}
func (silentTask) Finish(error)           {}
