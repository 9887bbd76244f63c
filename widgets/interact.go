package widgets

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

// busyStatusDelay is how long a callback runs before its explorer says that it is computing.
const busyStatusDelay = 300 * time.Millisecond

// Interact shows controls above the result of function, and calls function again whenever a control changes.
// function has one parameter for each control, in order:
//
//	widgets.Interact(func(sigma float64, noise synth.Noise) figure.Figure { … },
//		widgets.Slider("σ", 0.01, 0.2), widgets.Menu("Noise", synth.Noises()...))
//
// The explorer displays what function prints, passes to [Show] and returns. If the first call panics or returns an
// error, the cell fails. Later errors appear below the last result. Calls never overlap, and all but the first happen
// after the cell has ended. They see that cell's variables, and their assignments are not visible to other cells.
//
// Without the deepuq kernel and an interactive front end, Interact shows the first result only.
func Interact(function any, controls ...Control) {
	_, err := interact(function, controls...)
	failOnError(err)
}

// interact implements [Interact], and reports whether function may be called again.
func interact(function any, controls ...Control) (isLive bool, err error) {
	if isInCallback() {
		return false, errNestedExplorer
	}
	bound, err := bindFunction(function, controls)
	if err != nil {
		return false, fmt.Errorf("widgets.Interact: %w", err)
	}
	outputs, err := bound.call(listIndices(bound.controls))
	if err != nil {
		return false, fmt.Errorf("%s: %w", describeSettings(bound.controls), err)
	}
	s, err := openSession(bound.controls, nil, outputs, bound.serve)
	if err == nil && s == nil {
		err = showStatic(bound.controls, outputs)
	}
	return s != nil, err
}

var errNestedExplorer = errors.New("an explorer cannot be created inside the function of widgets.Interact")

// boundFunction is a function with a control for each parameter.
type boundFunction struct {
	function reflect.Value
	controls []boundControl
}

func bindFunction(function any, controls []Control) (*boundFunction, error) {
	value := reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() {
		return nil, fmt.Errorf("the first argument must be a non-nil function, not a value of type %T", function)
	}
	if parameterCount := value.Type().NumIn(); parameterCount != len(controls) || len(controls) == 0 {
		return nil, fmt.Errorf("the function has %s for %s: give one control, such as widgets.Slider, for each parameter",
			formatCount(parameterCount, "parameter"), formatCount(len(controls), "control"))
	}
	if value.Type().IsVariadic() {
		return nil, errors.New("the function must not be variadic")
	}
	bound := &boundFunction{function: value}
	for i, control := range controls {
		result, err := control.bind(value.Type().In(i))
		if err != nil {
			return nil, fmt.Errorf("control %q: %w", control.label, err)
		}
		bound.controls = append(bound.controls, result)
	}
	return bound, nil
}

// call runs the function with the options at the given indices, and returns its outputs.
func (f *boundFunction) call(indices []int) ([]output, error) {
	arguments := make([]reflect.Value, len(indices))
	for i, index := range indices {
		arguments[i] = f.controls[i].values[index]
	}
	return runCallback(func() {
		var results []any
		for _, result := range f.function.Call(arguments) {
			results = append(results, result.Interface())
		}
		Show(results...)
	})
}

// callRecovering is call, but returns a panic as an error. The first call does not recover, so that the kernel reports
// the line of the panic.
func (f *boundFunction) callRecovering(indices []int) (outputs []output, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = cause
		default:
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return f.call(indices)
}

// serve redraws the explorer after each event, until the session ends.
func (f *boundFunction) serve(s *session) {
	for event := range s.events() {
		var busyStatusDone sync.WaitGroup
		busyStatusDone.Add(1)
		timer := time.AfterFunc(busyStatusDelay, func() {
			defer busyStatusDone.Done()
			s.sendStatus("Computing…")
		})
		outputs, err := f.callRecovering(event.Indices)
		if !timer.Stop() {
			busyStatusDone.Wait()
		}
		if err == nil {
			err = s.sendOutputs(outputs, "")
		}
		if err != nil {
			s.sendStatus("Error: " + err.Error() + "\nThe result above is for earlier settings.")
		}
	}
}

// showStatic shows outputs with the initial settings of controls, in place of a live explorer.
func showStatic(controls []boundControl, outputs []output) error {
	caption := "Static output for " + describeSettings(controls) +
		". Run this cell in JupyterLab with the deepuq kernel to use the controls."
	return showOutputs(append(outputs, output{text: caption})...)
}

// describeSettings returns the initial settings of controls, as in "σ = 0.1, Noise = input".
func describeSettings(controls []boundControl) string {
	settings := make([]string, len(controls))
	for i, control := range controls {
		settings[i] = control.label + " = " + control.Options[control.Index]
	}
	return strings.Join(settings, ", ")
}

func listIndices(controls []boundControl) []int {
	indices := make([]int, len(controls))
	for i, control := range controls {
		indices[i] = control.Index
	}
	return indices
}

func listProtocolControls(controls []boundControl) []widgetprotocol.Control {
	list := make([]widgetprotocol.Control, len(controls))
	for i, control := range controls {
		list[i] = control.Control
	}
	return list
}
