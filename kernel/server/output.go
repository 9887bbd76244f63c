package server

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

func (e *execution) publishOutput(messageType string, content jupyter.Object) {
	e.forwardOutput(jupyter.NewMessage(messageType, content))
}

// forwardOutput sends one of the cell's outputs, or its request for input, to the front end.
func (e *execution) forwardOutput(message *jupyter.Message) {
	switch {
	case message.Type == "input_request" && e.AllowStdin:
		e.kernel.channels.Stdin.Send(message.WithParent(e.request))
	case message.Type == "input_request":
		e.printText("stderr", "This front end cannot prompt for input, so the cell reads an empty line.\n")
		e.client.SendInput("")
	case !e.Silent:
		e.kernel.publish(e.request, message)
	}
}

func (e *execution) printText(stream, text string) {
	e.publishOutput("stream", jupyter.Object{"name": stream, "text": text})
}

func (e *execution) printWarnings(warnings []string) {
	for _, warning := range warnings {
		e.printText("stderr", warning+"\n")
	}
}

// streamWriter writes to a cell's standard error.
type streamWriter struct{ execution *execution }

func (w streamWriter) Write(text []byte) (int, error) {
	w.execution.printText("stderr", string(text))
	return len(text), nil
}

// exitPattern matches GoNB's text for a program that exited with a failure.
var exitPattern = regexp.MustCompile(`^(\^C\n)?(exit status \d+|signal: [\w ()]+)\n?$`)

// outputFilter drops the exit status that GoNB prints last, since the kernel reports the cause.
type outputFilter struct {
	*execution
	// withheld looks like an exit status, but is the program's own text if anything follows it.
	withheld *jupyter.Message
	// lastErrorLine is the program's last line on standard error, or the first line of a crash report.
	lastErrorLine string
	hasCrashed    bool
}

var crashPattern = regexp.MustCompile(`(?m)^(panic|fatal error): .*$`)

func (f *outputFilter) forwardOutput(message *jupyter.Message) {
	f.flush()
	var stream struct{ Name, Text string }
	if message.Type == "stream" && json.Unmarshal(message.Content, &stream) == nil && stream.Name == "stderr" {
		if exitPattern.MatchString(stream.Text) {
			f.withheld = message
			return
		}
		f.recordErrorText(stream.Text)
	}
	f.execution.forwardOutput(message)
}

func (f *outputFilter) recordErrorText(text string) {
	text = strings.TrimSpace(text)
	if f.hasCrashed || text == "" {
		return
	}
	f.lastErrorLine = text[strings.LastIndex(text, "\n")+1:]
	if line := crashPattern.FindString(text); line != "" {
		f.lastErrorLine, f.hasCrashed = line, true
	}
}

func (f *outputFilter) flush() {
	if f.withheld != nil {
		f.execution.forwardOutput(f.withheld)
		f.withheld = nil
	}
}
