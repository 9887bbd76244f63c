package widgethub

import (
	"encoding/json"
	"slices"
	"strings"
)

// The comm targets of ipywidgets.
const (
	widgetTarget  = "jupyter.widget"
	controlTarget = "jupyter.widget.control"
)

// commContent is the content of a comm_open, comm_msg or comm_close message.
type commContent struct {
	CommID     string `json:"comm_id"`
	TargetName string `json:"target_name"`
	// Data is decoded only for the hub's own comms.
	Data json.RawMessage `json:"data"`
}

// commData is the data field of a front end's comm_msg.
type commData struct {
	Method string `json:"method"`
	State  struct {
		Index *int  `json:"index"`
		Value *bool `json:"value"`
	} `json:"state"`
	Content struct {
		Event string `json:"event"`
	} `json:"content"`
}

// OwnsComm reports whether a comm_open, comm_msg or comm_close message with the given content is for
// [Hub.HandleComm]. Other comm messages belong to GoNB.
func (h *Hub) OwnsComm(content []byte) bool {
	var comm commContent
	if json.Unmarshal(content, &comm) != nil {
		return false
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return comm.TargetName == controlTarget || comm.TargetName == widgetTarget ||
		h.controlCommIDs[comm.CommID] || strings.HasPrefix(comm.CommID, modelIDPrefix)
}

// HandleComm processes a message of the given type, header and content. It never waits for a cell or a callback, so
// call it at once, even while a cell runs. The caller publishes the busy and idle statuses around it, without which
// a front end sends no further changes. Malformed messages are ignored.
func (h *Hub) HandleComm(messageType string, header, content []byte) {
	var comm commContent
	if json.Unmarshal(content, &comm) != nil {
		return
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	switch messageType {
	case "comm_open":
		if comm.TargetName == controlTarget {
			h.controlCommIDs[comm.CommID] = true
			h.hasWidgetManager = true
		}
	case "comm_close":
		delete(h.controlCommIDs, comm.CommID)
	case "comm_msg":
		var data commData
		if json.Unmarshal(comm.Data, &data) != nil {
			return
		}
		if h.controlCommIDs[comm.CommID] && data.Method == "request_states" {
			h.options.Publish(newStatesMessage(comm.CommID, h.listModels()).withParent(header))
			return
		}
		h.dispatchModelMessage(comm.CommID, data, header)
	}
}

// dispatchModelMessage passes data to the explorer that has the model, and marks that explorer most recently used.
func (h *Hub) dispatchModelMessage(modelID string, data commData, header []byte) {
	for index, e := range h.explorers {
		if m := e.findModel(modelID); m != nil {
			h.explorers = append(slices.Delete(h.explorers, index, index+1), e)
			e.handleMessage(m, data, header)
			return
		}
	}
}

// listModels returns the models of all explorers, and placeholders for those that only the saved notebook has.
func (h *Hub) listModels() []*model {
	var models []*model
	known := map[string]bool{}
	for _, e := range h.explorers {
		models = append(models, e.models...)
		known[e.root.id] = true
	}
	for modelID, frame := range readSavedFrames(h.options.NotebookPath) {
		if !known[modelID] {
			models = append(models, newPlaceholder(modelID, frame).models...)
		}
	}
	return models
}

func (m Message) withParent(header []byte) Message {
	m.ParentHeader = header
	return m
}
