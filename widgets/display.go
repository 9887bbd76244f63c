package widgets

import (
	"encoding/gob"
	"fmt"
	"os"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/deepuq/deepuq/internal/progress"
	"github.com/deepuq/deepuq/internal/widgetprotocol"
	"github.com/deepuq/deepuq/internal/widgetprotocol/detach"
	"github.com/deepuq/deepuq/uqlib/figure"
)

// output is one block below a notebook cell, in the representations that a front end chooses from.
//
// A sanitized HTML export escapes all tags but a few (div, pre, span, strong and em among them), and prefers html to
// figure. An output that stays in the notebook therefore has html only if it has no figure, and uses only those tags.
type output struct {
	text       string
	html       string
	javascript string
	figure     *figure.Figure
	// modelID is the ID of a live explorer's ipywidgets model.
	modelID string
}

func newFigureOutput(f figure.Figure) output {
	return output{text: "Figure: " + f.AltText(), figure: &f}
}

// display is the destination of outputs.
type display interface {
	// show adds an output. If displayID is not empty and was used before, it replaces that output instead.
	show(displayID string, out output) error
	// supportsUpdates reports whether show can replace an output.
	supportsUpdates() bool
	// fail reports err, and ends the running cell or callback if there is one.
	fail(err error)
}

var currentDisplay display = terminalDisplay{}

func init() {
	if !gonbui.IsNotebook {
		return
	}
	gob.Register(map[string]any{})
	currentDisplay = notebookDisplay{}
	progress.Start = startProgressTask
	if hubSocketPath = os.Getenv(widgetprotocol.SocketVariable); hubSocketPath != "" {
		failOnError(detach.Supervise())
	}
}

func failOnError(err error) {
	if err != nil {
		currentDisplay.fail(err)
	}
}

func showOutputs(outputs ...output) error {
	for _, out := range outputs {
		if err := currentDisplay.show("", out); err != nil {
			return err
		}
	}
	return nil
}

// notebookDisplay sends outputs to GoNB.
type notebookDisplay struct{}

func (notebookDisplay) supportsUpdates() bool { return true }

func (notebookDisplay) fail(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

func (notebookDisplay) show(displayID string, out output) error {
	bundle, err := buildBundle(out)
	if err != nil {
		return err
	}
	bundle.DisplayID = displayID
	gonbui.SendData(bundle)
	gonbui.Sync() // GoNB discards what is still in the pipe when the cell ends.
	return nil
}

// buildBundle renders out as a MIME bundle. Figures become PNG, which untrusted notebooks display too.
func buildBundle(out output) (*protocol.DisplayData, error) {
	bundle := &protocol.DisplayData{Data: map[protocol.MIMEType]any{protocol.MIMETextPlain: out.text}}
	if out.html != "" {
		bundle.Data[protocol.MIMETextHTML] = out.html
	}
	if out.javascript != "" {
		bundle.Data["application/javascript"] = out.javascript
	}
	if out.modelID != "" {
		bundle.Data[widgetprotocol.ViewMIMEType] = map[string]any{
			"model_id": out.modelID, "version_major": 2, "version_minor": 0,
		}
	}
	if out.figure != nil {
		png, err := out.figure.PNG()
		if err != nil {
			return nil, err
		}
		width, _ := out.figure.Size()
		bundle.Data[protocol.MIMEImagePNG] = png
		bundle.Metadata = map[string]any{string(protocol.MIMEImagePNG): map[string]any{"width": width, "alt": out.text}}
	}
	return bundle, nil
}

// terminalDisplay prints the text of outputs.
type terminalDisplay struct{}

func (terminalDisplay) supportsUpdates() bool { return false }
func (terminalDisplay) fail(err error)        { fmt.Fprintln(os.Stderr, err) }

func (terminalDisplay) show(_ string, out output) error {
	if out.figure != nil && out.figure.Err() != nil {
		return out.figure.Err()
	}
	fmt.Println(out.text)
	return nil
}
