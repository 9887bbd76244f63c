package widgets

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

// maxPrintedBytes limits the standard output of one callback that an explorer displays.
const maxPrintedBytes = 20_000

// callbackMutex serializes the callbacks of a cell's explorers, which may share variables.
var callbackMutex sync.Mutex

// callbackDisplay collects the outputs of a callback.
type callbackDisplay struct {
	mutex   sync.Mutex
	outputs []output
}

func (*callbackDisplay) supportsUpdates() bool { return false }

// callbackError is the panic value with which a failing call of this package ends a callback.
type callbackError struct{ error }

func (*callbackDisplay) fail(err error) { panic(callbackError{err}) }

func (d *callbackDisplay) show(_ string, out output) error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.outputs = append(d.outputs, out)
	return nil
}

func isInCallback() bool {
	_, inCallback := currentDisplay.(*callbackDisplay)
	return inCallback
}

// runCallback calls callback and returns what it printed to standard output, followed by what it passed to [Show].
// The error is that of a failing call of this package. Other panics propagate.
func runCallback(callback func()) ([]output, error) {
	callbackMutex.Lock()
	defer callbackMutex.Unlock()
	collector := &callbackDisplay{}
	previous := currentDisplay
	currentDisplay = collector
	defer func() { currentDisplay = previous }()

	printed, err := captureStdout(callback)
	if err != nil {
		return nil, err
	}
	if printed == "" {
		return collector.outputs, nil
	}
	return append([]output{{text: strings.TrimSuffix(printed, "\n")}}, collector.outputs...), nil
}

// captureStdout calls callback with os.Stdout redirected, and returns at most maxPrintedBytes of the text.
// It recovers a callbackError.
func captureStdout(callback func()) (text string, err error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	printed := make(chan string)
	go func() {
		// Reading a pipe fails only once it is closed.
		text, _ := io.ReadAll(io.LimitReader(reader, maxPrintedBytes))
		if omitted, _ := io.Copy(io.Discard, reader); omitted > 0 {
			text = fmt.Appendf(text, "… (%d more bytes)", omitted)
		}
		printed <- strings.ToValidUTF8(string(text), "")
	}()
	previous := os.Stdout
	os.Stdout = writer
	defer func() {
		os.Stdout = previous
		err = writer.Close()
		text = <-printed
		err = errors.Join(err, reader.Close())
		switch cause := recover().(type) {
		case nil:
		case callbackError:
			err = cause.error
		default:
			fmt.Print(text)
			panic(cause)
		}
	}()
	callback()
	return text, err
}
