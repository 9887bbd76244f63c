package widgethub

import (
	_ "embed" // For styleSheet.
	"html"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

// sendTimeout limits a write to an explorer's process. It expires only if the process has stopped reading.
const sendTimeout = time.Second

//go:embed explorer.css
var styleSheet string

// explorer is a row of controls above a frame and a status line. The hub's mutex guards it.
type explorer struct {
	cellID  string
	conn    *widgetprotocol.Conn // nil once the explorer has stopped.
	publish func(Message)

	// models lists every model after those that it refers to.
	models                    []*model
	root, image, text, status *model
	layout                    *model
	controlModels             []*model
	controls                  []widgetprotocol.Control
}

// newExplorer builds the models of an explorer whose root model has the given ID.
func newExplorer(id string, request widgetprotocol.OpenRequest) *explorer {
	e := &explorer{controls: request.Controls}
	e.layout = newModel(id+"-layout", "Layout", object{})
	e.models = []*model{e.layout}
	var row []*model
	for i, control := range request.Controls {
		class, state := describeControl(control)
		e.controlModels = append(e.controlModels, e.addModel(id+"-control"+strconv.Itoa(i), class, state))
	}
	row = append(row, e.controlModels...)
	for i, label := range request.Buttons {
		row = append(row, e.addModel(id+"-button"+strconv.Itoa(i), "Button", object{"description": label}))
	}
	controlRow := e.addModel(id+"-controls", "HBox",
		object{"children": listReferences(row...), "_dom_classes": []string{"deepuq-controls"}})
	// The style sheet shows this notice when the front end loses the kernel, which then cannot send anything.
	notice := e.addModel(id+"-notice", "HTML", object{
		"value":        "<style>" + styleSheet + "</style>" + restartNotice,
		"_dom_classes": []string{"deepuq-disconnected-notice"},
	})
	e.image = e.addModel(id+"-image", "Image", newImageState(request.Frame.Image))
	e.text = e.addModel(id+"-text", "HTML",
		object{"value": request.Frame.HTML, "_dom_classes": []string{"deepuq-text"}})
	e.status = e.addModel(id+"-status", "HTML", object{"value": "", "_dom_classes": []string{"deepuq-status"}})
	e.root = e.addModel(id, "VBox", object{
		"children":     listReferences(controlRow, e.image, e.text, e.status, notice),
		"_dom_classes": []string{"deepuq-explorer"},
	})
	return e
}

// newPlaceholder returns a stopped explorer for an output that an earlier kernel displayed.
func newPlaceholder(id string, frame widgetprotocol.Frame) *explorer {
	e := newExplorer(id, widgetprotocol.OpenRequest{Frame: frame})
	e.publish = func(Message) {}
	e.showNotice(restartNotice)
	return e
}

func (e *explorer) addModel(id, class string, state object) *model {
	state["layout"] = e.layout.reference()
	m := newModel(id, class, state)
	e.models = append(e.models, m)
	return m
}

func (e *explorer) findModel(id string) *model {
	index := slices.IndexFunc(e.models, func(m *model) bool { return m.id == id })
	if index < 0 {
		return nil
	}
	return e.models[index]
}

// describeControl returns the ipywidgets class and the initial state of a control.
func describeControl(control widgetprotocol.Control) (class string, state object) {
	state = object{"description": control.LabelHTML, "description_allow_html": true}
	if control.Kind == widgetprotocol.Checkbox {
		state["value"] = control.Index == 1
		state["indent"] = false
		return "Checkbox", state
	}
	state["_options_labels"] = control.Options
	state["index"] = control.Index
	if control.Kind == widgetprotocol.Menu {
		return "Dropdown", state
	}
	return "SelectionSlider", state
}

func newImageState(image widgetprotocol.Image) object {
	if len(image.Data) == 0 {
		return object{"_dom_classes": []string{"deepuq-empty"}}
	}
	state := object{
		"value": image.Data, "format": image.Format, "_dom_classes": []string{},
		// An image view with a tooltip fails to render unless it has a description.
		"tooltip": image.AltText, "description": "",
	}
	if image.Width > 0 {
		state["width"] = strconv.Itoa(image.Width)
	}
	return state
}

func (e *explorer) isStopped() bool { return e.conn == nil }

// setState publishes those attributes in state that differ from m's.
func (e *explorer) setState(m *model, state object) {
	maps.DeleteFunc(state, func(key string, value any) bool { return reflect.DeepEqual(m.state[key], value) })
	if len(state) > 0 {
		maps.Copy(m.state, state)
		e.publish(m.newStateMessage("update", state))
	}
}

func (e *explorer) applyUpdate(update widgetprotocol.Update) {
	if e.isStopped() {
		return
	}
	if update.Frame != nil {
		e.setState(e.image, newImageState(update.Frame.Image))
		e.setState(e.text, object{"value": update.Frame.HTML})
	}
	e.setState(e.status, object{"value": html.EscapeString(update.Status)})
}

// handleMessage processes a front end's message to the model m.
func (e *explorer) handleMessage(m *model, data commData, header []byte) {
	switch data.Method {
	case "request_state":
		e.publish(m.newStateMessage("update", m.state).withParent(header))
	case "update":
		e.updateControl(m, data, header)
	case "custom":
		if label, _ := m.state["description"].(string); data.Content.Event == "click" {
			e.sendEvent(label)
		}
	}
}

// updateControl applies a change of the control with model m, and echoes it to other front ends.
func (e *explorer) updateControl(m *model, data commData, header []byte) {
	controlIndex := slices.Index(e.controlModels, m)
	if controlIndex < 0 {
		return
	}
	control := &e.controls[controlIndex]
	var change object
	switch index, checked := data.State.Index, data.State.Value; {
	case control.Kind == widgetprotocol.Checkbox && checked != nil:
		change = object{"value": *checked}
		control.Index = 0
		if *checked {
			control.Index = 1
		}
	case index != nil && *index >= 0 && *index < len(control.Options):
		change = object{"index": *index}
		control.Index = *index
	default:
		return
	}
	maps.Copy(m.state, change)
	e.sendEvent("")
	e.publish(m.newStateMessage("echo_update", change).withParent(header))
}

func (e *explorer) sendEvent(button string) {
	event := widgetprotocol.Event{Button: button}
	for _, control := range e.controls {
		event.Indices = append(event.Indices, control.Index)
	}
	e.send(event)
}

// send writes to the explorer's process, and stops the explorer if that fails.
func (e *explorer) send(message any) {
	if e.isStopped() {
		return
	}
	if e.conn.SetWriteDeadline(time.Now().Add(sendTimeout)) != nil || e.conn.Send(message) != nil {
		e.stop(exitNotice)
	}
}

// stop disconnects a live explorer, and replaces its controls with notice.
func (e *explorer) stop(notice string) {
	if !e.isStopped() {
		e.disconnect()
		e.showNotice(notice)
	}
}

func (e *explorer) disconnect() {
	if !e.isStopped() {
		_ = e.conn.Close() // It fails only if the connection is closed already.
		e.conn = nil
	}
}

func (e *explorer) showNotice(notice string) {
	e.setState(e.status, object{"value": html.EscapeString(notice)})
	e.setState(e.root, object{"_dom_classes": []string{"deepuq-explorer", "deepuq-stopped"}})
}

// close disconnects the explorer and deletes its models from the front ends.
func (e *explorer) close() {
	e.disconnect()
	for _, m := range slices.Backward(e.models) {
		e.publish(m.newCloseMessage())
	}
}
