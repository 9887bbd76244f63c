// Package widgethub is the kernel's side of live widgets. It speaks the ipywidgets comm protocol to front ends, and
// [widgetprotocol] to the processes of notebook cells. It holds every widget's state, so a page reload restores it.
package widgethub

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"sync"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
)

const (
	// MaxLiveExplorers limits the live explorers of a kernel. One more stops the least recently used.
	MaxLiveExplorers = 32
	// maxExplorers limits the explorers, live or stopped, whose state is kept for a page reload.
	maxExplorers = 4 * MaxLiveExplorers
)

// Notices that replace the controls of a stopped explorer.
const (
	restartNotice = "Static image: the kernel has restarted. Run the cell again to use the controls."
	exitNotice    = "Static image: the cell's process has exited. Run the cell again to use the controls."
	limitNotice   = "Static image: at most %d explorers are live at once, and this was the least recently used. " +
		"Run the cell again to use the controls."
)

const extensionWarning = "If no controls appear, install jupyterlab_widgets beside JupyterLab and reload the page."

// Message is a message to publish on the iopub channel.
type Message struct {
	// Type is "comm_open", "comm_msg" or "comm_close".
	Type string
	// ParentHeader is the header of the request that caused the message, or nil for an empty parent header.
	ParentHeader json.RawMessage
	// Metadata and Content are to be encoded as JSON. Neither is nil.
	Metadata, Content map[string]any
	// Buffers are binary frames that follow the content frame and are not signed.
	Buffers [][]byte
}

// Options configure a [Hub].
type Options struct {
	// Directory is an existing directory that only the user can access. The socket is created there.
	Directory string
	// NotebookPath is the value of JPY_SESSION_NAME, and may be empty.
	NotebookPath string
	// Publish sends a message. It is called from several goroutines, one call at a time, and must not call the Hub.
	Publish func(Message)
}

// Cell describes an execute_request.
type Cell struct {
	// ID is the request's metadata.cellId, and may be empty.
	ID string
	// DeletedIDs is the request's metadata.deletedCells.
	DeletedIDs []string
	// Interactive is the request's allow_stdin. If it is false, as under nbconvert, explorers are static images.
	Interactive bool
}

// Hub serves the explorers of one kernel. Its methods are safe for concurrent use.
type Hub struct {
	options  Options
	listener net.Listener

	mutex sync.Mutex
	// cell is the running cell. Between cells it is the zero value, which is not interactive.
	cell Cell
	// explorers is ordered from least to most recently used.
	explorers []*explorer
	// controlCommIDs holds the open comms of target jupyter.widget.control.
	controlCommIDs map[string]bool
	// hasWidgetManager is true once a front end has shown that it supports ipywidgets.
	hasWidgetManager bool
}

// New returns a hub that listens on a Unix socket in options.Directory.
func New(options Options) (*Hub, error) {
	listener, err := net.Listen("unix", filepath.Join(options.Directory, "widgets"))
	if err != nil {
		return nil, fmt.Errorf("cannot create the widget socket: %w", err)
	}
	h := &Hub{options: options, listener: listener, controlCommIDs: map[string]bool{}}
	go h.acceptConnections()
	return h, nil
}

// Environ returns the variables, as NAME=value, that cells must inherit.
func (h *Hub) Environ() []string {
	return []string{widgetprotocol.SocketVariable + "=" + h.listener.Addr().String()}
}

// StartCell closes the explorers of the cell's previous execution and of deleted cells.
// Explorers that open before [Hub.EndCell] belong to cell.
func (h *Hub) StartCell(cell Cell) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.cell = cell
	h.explorers = slices.DeleteFunc(h.explorers, func(e *explorer) bool {
		obsolete := e.cellID != "" && (e.cellID == cell.ID || slices.Contains(cell.DeletedIDs, e.cellID))
		if obsolete {
			e.close()
		}
		return obsolete
	})
}

// EndCell records that no cell is running.
func (h *Hub) EndCell() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.cell = Cell{}
}

// Close stops every explorer, which makes its process exit, and removes the socket.
// It publishes messages, so call it before closing the iopub channel.
func (h *Hub) Close() error {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.cell = Cell{}
	for _, e := range h.explorers {
		e.stop(restartNotice)
	}
	return h.listener.Close()
}

func (h *Hub) acceptConnections() {
	for {
		conn, err := h.listener.Accept()
		if err != nil {
			return
		}
		go h.serveConnection(widgetprotocol.NewConn(conn))
	}
}

// serveConnection opens an explorer and applies its updates until either side closes conn.
func (h *Hub) serveConnection(conn *widgetprotocol.Conn) {
	defer func() { _ = conn.Close() }()
	var request widgetprotocol.OpenRequest
	if conn.Receive(&request) != nil {
		return
	}
	e := h.openExplorer(conn, request)
	for e != nil {
		var update widgetprotocol.Update
		err := conn.Receive(&update)
		h.mutex.Lock()
		if err == nil {
			e.applyUpdate(update)
		} else {
			e.stop(exitNotice)
			e = nil
		}
		h.mutex.Unlock()
	}
}

// openExplorer answers request. It returns nil if the running cell is not interactive.
func (h *Hub) openExplorer(conn *widgetprotocol.Conn, request widgetprotocol.OpenRequest) *explorer {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if !h.cell.Interactive {
		_ = conn.Send(widgetprotocol.OpenReply{}) // The connection closes in any case.
		return nil
	}
	h.enforceLimits()
	e := newExplorer(modelIDPrefix+rand.Text(), request)
	e.cellID = h.cell.ID
	e.conn = conn
	e.publish = h.options.Publish
	h.explorers = append(h.explorers, e)
	for _, m := range e.models {
		e.publish(m.newOpenMessage())
	}
	reply := widgetprotocol.OpenReply{Live: true, ModelID: e.root.id}
	if !h.hasWidgetManager {
		reply.Warning = extensionWarning
	}
	e.send(reply)
	return e
}

// enforceLimits makes room for one more explorer.
func (h *Hub) enforceLimits() {
	live := slices.DeleteFunc(slices.Clone(h.explorers), (*explorer).isStopped)
	if len(live) >= MaxLiveExplorers {
		live[0].stop(fmt.Sprintf(limitNotice, MaxLiveExplorers))
	}
	if len(h.explorers) >= maxExplorers {
		oldest := slices.IndexFunc(h.explorers, (*explorer).isStopped)
		h.explorers = slices.Delete(h.explorers, oldest, oldest+1)
	}
}

// CommInfo returns the entries that the hub adds to the "comms" field of a comm_info_reply.
// targetName is the request's target_name, and may be empty.
func (h *Hub) CommInfo(targetName string) map[string]any {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	comms := map[string]any{}
	if cmp.Or(targetName, widgetTarget) != widgetTarget {
		return comms
	}
	for _, e := range h.explorers {
		for _, m := range e.models {
			comms[m.id] = object{"target_name": widgetTarget}
		}
	}
	return comms
}
