package widgets

import (
	"crypto/rand"
	"fmt"
	"html"
	"sync"
	"time"

	"github.com/deepuq/deepuq/internal/progress"
)

// progressInterval is the time between updates of a progress display.
const progressInterval = 500 * time.Millisecond

// throttle passes the latest of many states to a slow consumer, so that the consumer never delays the producer.
type throttle[State any] struct {
	mutex   sync.Mutex
	state   State
	changed bool

	stopRequested chan struct{}
	stopped       chan struct{}
}

// startThrottle calls consume once in each interval in which the state has changed, until stop is called.
func startThrottle[State any](interval time.Duration, consume func(State)) *throttle[State] {
	t := &throttle[State]{stopRequested: make(chan struct{}), stopped: make(chan struct{})}
	go func() {
		defer close(t.stopped)
		for {
			select {
			case <-t.stopRequested:
				return
			case <-time.After(interval):
			}
			t.mutex.Lock()
			state, changed := t.state, t.changed
			t.changed = false
			t.mutex.Unlock()
			if changed {
				consume(state)
			}
		}
	}()
	return t
}

func (t *throttle[State]) update(modify func(*State)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	modify(&t.state)
	t.changed = true
}

// stop waits for a running call of consume, and returns the final state.
func (t *throttle[State]) stop() State {
	close(t.stopRequested)
	<-t.stopped
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.state
}

// formatProgressBar returns the HTML of a bar with a caption.
func formatProgressBar(fraction float64, caption string) string {
	return fmt.Sprintf(`<div class="%s">`+
		`<span style="display:inline-block;width:160px;height:8px;margin-right:8px;background-color:rgba(128,128,128,0.3)">`+
		`<span style="display:block;width:%.1f%%;height:8px;background-color:#0072b2"></span></span>%s</div>`,
		noMathClasses, 100*fraction, html.EscapeString(caption))
}

// progressTask displays the progress of a library call, such as model.Fit.
type progressTask struct {
	display   display
	displayID string
	title     string
	started   time.Time
	throttle  *throttle[taskState]
	// isShown belongs to the throttle's goroutine until that stops.
	isShown bool
}

type taskState struct {
	fraction float64
	stage    string
}

func startProgressTask(title string) progress.Task {
	t := &progressTask{display: currentDisplay, displayID: rand.Text(), title: title, started: time.Now()}
	t.throttle = startThrottle(progressInterval, func(state taskState) {
		if !t.display.supportsUpdates() {
			return
		}
		caption := fmt.Sprintf("%s: %.0f%%, %s", title, 100*state.fraction, state.stage)
		t.show(output{text: caption, html: formatProgressBar(state.fraction, caption)})
	})
	return t
}

func (t *progressTask) show(out output) {
	t.isShown = true
	_ = t.display.show(t.displayID, out) // Only an output with a figure can fail.
}

func (t *progressTask) Update(fraction float64, stage string) {
	t.throttle.update(func(state *taskState) { *state = taskState{fraction: fraction, stage: stage} })
}

func (t *progressTask) Finish(err error) {
	state := t.throttle.stop()
	switch {
	case !t.isShown:
	case err != nil:
		t.show(output{text: fmt.Sprintf("%s stopped at %.0f%%.", t.title, 100*state.fraction)})
	default:
		t.show(output{text: fmt.Sprintf("%s took %.1f s.", t.title, time.Since(t.started).Seconds())})
	}
}
