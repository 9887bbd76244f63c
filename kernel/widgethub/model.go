package widgethub

import "maps"

type object = map[string]any

const (
	// modelIDPrefix starts the ID of every model of the hub, so that IDs from before a restart are recognized.
	modelIDPrefix = "deepuq-"

	protocolVersion = "2.1.0"
	moduleVersion   = "2.0.0"
	controlsModule  = "@jupyter-widgets/controls"
	baseModule      = "@jupyter-widgets/base"
)

// model is the state of one ipywidgets model. Its ID is also the ID of its comm.
// A state value of type []byte is transmitted as a binary buffer.
type model struct {
	id    string
	state object
}

// newModel returns a model of a class such as "Dropdown". Front ends supply defaults for attributes not in state.
func newModel(id, class string, state object) *model {
	module := controlsModule
	if class == "Layout" {
		module = baseModule
	}
	maps.Copy(state, object{
		"_model_name": class + "Model", "_model_module": module, "_model_module_version": moduleVersion,
		"_view_name": class + "View", "_view_module": module, "_view_module_version": moduleVersion,
	})
	return &model{id: id, state: state}
}

// reference returns the value by which another model's state refers to m.
func (m *model) reference() string { return "IPY_MODEL_" + m.id }

func listReferences(models ...*model) []string {
	references := make([]string, len(models))
	for i, m := range models {
		references[i] = m.reference()
	}
	return references
}

// bufferList collects the binary values of a message.
type bufferList struct {
	paths   [][]string
	buffers [][]byte
}

// extract moves the binary values of state to the list, under the path prefix, and returns the other values.
func (l *bufferList) extract(state object, prefix ...string) object {
	remainder := object{}
	for key, value := range state {
		if buffer, isBinary := value.([]byte); isBinary {
			l.paths = append(l.paths, append(prefix[:len(prefix):len(prefix)], key))
			l.buffers = append(l.buffers, buffer)
		} else {
			remainder[key] = value
		}
	}
	return remainder
}

// newMessage returns a comm message with data and the list's buffers.
func (l *bufferList) newMessage(messageType, commID string, data object) Message {
	data["buffer_paths"] = append([][]string{}, l.paths...)
	return Message{
		Type:     messageType,
		Metadata: object{},
		Content:  object{"comm_id": commID, "data": data},
		Buffers:  l.buffers,
	}
}

func (m *model) newOpenMessage() Message {
	var list bufferList
	message := list.newMessage("comm_open", m.id, object{"state": list.extract(m.state)})
	message.Content["target_name"] = widgetTarget
	message.Metadata["version"] = protocolVersion
	return message
}

func (m *model) newCloseMessage() Message {
	return Message{Type: "comm_close", Metadata: object{}, Content: object{"comm_id": m.id, "data": object{}}}
}

// newStateMessage returns a message that sets attributes of m. method is "update" or "echo_update".
func (m *model) newStateMessage(method string, state object) Message {
	var list bufferList
	return list.newMessage("comm_msg", m.id, object{"method": method, "state": list.extract(state)})
}

// newStatesMessage returns the reply to request_states.
func newStatesMessage(controlCommID string, models []*model) Message {
	var list bufferList
	states := object{}
	for _, m := range models {
		states[m.id] = object{
			"model_name":           m.state["_model_name"],
			"model_module":         m.state["_model_module"],
			"model_module_version": moduleVersion,
			"state":                list.extract(m.state, m.id, "state"),
		}
	}
	return list.newMessage("comm_msg", controlCommID, object{"method": "update_states", "states": states})
}
