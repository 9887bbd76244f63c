// Package widgetprotocol defines the messages between a notebook cell's process and the kernel's widget hub.
//
// Each explorer has one connection to the hub's Unix socket, which carries gob-encoded values. The cell sends an
// [OpenRequest] and receives an [OpenReply]. It then receives an [Event] for each user action, and sends an [Update]
// whenever the display changes. Either side stops the explorer by closing the connection.
package widgetprotocol

import (
	"encoding/gob"
	"net"
)

// SocketVariable is the environment variable that holds the path of the hub's socket.
const SocketVariable = "DEEPUQ_WIDGET_SOCKET"

// ViewMIMEType is the MIME type of a notebook output that refers to an ipywidgets model.
const ViewMIMEType = "application/vnd.jupyter.widget-view+json"

// ControlKind selects the appearance of a [Control].
type ControlKind string

// The kinds of control.
const (
	Slider   ControlKind = "slider"
	Menu     ControlKind = "menu"
	Checkbox ControlKind = "checkbox" // Index 0 is unchecked and index 1 is checked.
)

// Control selects one of a fixed list of options. Only indices are transmitted, so values are never rounded.
type Control struct {
	Kind ControlKind `json:"kind"`
	// LabelHTML is the escaped label.
	LabelHTML string `json:"labelHTML"`
	// Options are plain text.
	Options []string `json:"options"`
	Index   int      `json:"index"`
}

// Image is an encoded image.
type Image struct {
	Data []byte
	// Format is the MIME subtype: "png" or "svg+xml".
	Format string
	// Width is in CSS pixels.
	Width   int
	AltText string
}

// Frame is what an explorer displays for one setting of its controls. Either field may be empty.
type Frame struct {
	Image Image
	HTML  string
}

// OpenRequest creates an explorer that belongs to the running cell.
type OpenRequest struct {
	Controls []Control
	// Buttons are the labels of the buttons.
	Buttons []string
	Frame   Frame
}

// OpenReply answers an [OpenRequest].
type OpenReply struct {
	// Live is false if the client is not interactive. The hub then closes the connection.
	Live bool
	// ModelID identifies the explorer in an output of type [ViewMIMEType].
	ModelID string
	// Warning, if not empty, is text to display with the explorer.
	Warning string
}

// Event is a user action.
type Event struct {
	// Indices holds the selected option of each control.
	Indices []int
	// Button is the label of the clicked button, or empty if a control changed.
	Button string
}

// Update changes an explorer's display.
type Update struct {
	// Frame replaces the current frame unless it is nil.
	Frame *Frame
	// Status is plain text below the frame.
	Status string
}

// Conn is one explorer's connection. Send and Receive may run concurrently with each other, but not with themselves.
type Conn struct {
	net.Conn
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// NewConn wraps a socket connection.
func NewConn(conn net.Conn) *Conn {
	return &Conn{Conn: conn, encoder: gob.NewEncoder(conn), decoder: gob.NewDecoder(conn)}
}

// Send writes one message.
func (c *Conn) Send(message any) error { return c.encoder.Encode(message) }

// Receive reads the next message into the value that message points to.
func (c *Conn) Receive(message any) error { return c.decoder.Decode(message) }
