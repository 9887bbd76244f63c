package widgets

import (
	"context"
	"fmt"
	"html"
	"iter"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/deepuq/deepuq/internal/widgetprotocol"
	"github.com/deepuq/deepuq/internal/widgetprotocol/detach"
	"github.com/deepuq/deepuq/uqlib/figure"
)

// shutdownTimeout is how long the process waits for callbacks to return after its last explorer has stopped.
const shutdownTimeout = time.Second

var (
	// hubSocketPath is empty unless the program is a cell of the deepuq kernel.
	hubSocketPath string

	sessionsMutex sync.Mutex
	// sessions holds the live explorers that the cell has opened.
	sessions []*session
)

// session is the connection of one live explorer to the kernel.
type session struct {
	conn *widgetprotocol.Conn
	// serve handles the session's events once the cell has ended.
	serve func(*session)
	// ctx is canceled when the kernel stops the explorer.
	ctx context.Context

	sendMutex sync.Mutex

	queueMutex sync.Mutex
	queue      []widgetprotocol.Event
	queued     chan struct{}
}

// openSession displays a live explorer whose first frame consists of outputs. If there is no deepuq kernel or its
// client is not interactive, it displays nothing and returns nil.
func openSession(controls []boundControl, buttons []string, outputs []output, serve func(*session)) (*session, error) {
	if hubSocketPath == "" {
		return nil, nil
	}
	merged := mergeOutputs(outputs)
	frame, err := renderFrame(merged)
	if err != nil {
		return nil, err
	}
	request := widgetprotocol.OpenRequest{Controls: listProtocolControls(controls), Buttons: buttons, Frame: frame}
	conn, reply, err := connectToHub(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the kernel's widget hub (%w): restart the kernel", err)
	}
	if !reply.Live {
		return nil, conn.Close()
	}

	ctx, cancel := context.WithCancel(context.Background())
	s := &session{conn: conn, serve: serve, ctx: ctx, queued: make(chan struct{}, 1)}
	go func() {
		defer cancel()
		s.receiveEvents()
	}()
	sessionsMutex.Lock()
	sessions = append(sessions, s)
	detach.SetServer(serveSessions)
	sessionsMutex.Unlock()

	// Front ends without the model show the other representations. HTML would take precedence over the figure.
	merged.modelID = reply.ModelID
	if merged.figure != nil {
		merged.html = ""
	}
	if err := showOutputs(merged); err != nil || reply.Warning == "" {
		return s, err
	}
	return s, showOutputs(output{text: reply.Warning})
}

func connectToHub(
	request widgetprotocol.OpenRequest,
) (_ *widgetprotocol.Conn, reply widgetprotocol.OpenReply, _ error) {
	socket, err := net.Dial("unix", hubSocketPath)
	if err != nil {
		return nil, reply, err
	}
	conn := widgetprotocol.NewConn(socket)
	if err = conn.Send(request); err == nil {
		err = conn.Receive(&reply)
	}
	if err != nil {
		_ = conn.Close() // The first error is the informative one.
	}
	return conn, reply, err
}

// serveSessions runs after the cell has ended, and returns when the kernel has stopped all of the cell's explorers.
func serveSessions() {
	sessionsMutex.Lock()
	opened := sessions
	sessions = nil
	sessionsMutex.Unlock()

	currentDisplay = terminalDisplay{} // GoNB's pipes closed with the cell.
	var servers sync.WaitGroup
	for _, s := range opened {
		servers.Go(func() { s.serve(s) })
	}
	for _, s := range opened {
		<-s.ctx.Done()
	}
	finished := make(chan struct{})
	go func() {
		servers.Wait()
		close(finished)
	}()
	select {
	case <-finished:
	case <-time.After(shutdownTimeout):
	}
}

// receiveEvents queues events until the connection closes. A change of the controls replaces one that is still queued.
func (s *session) receiveEvents() {
	defer func() { _ = s.conn.Close() }()
	for {
		var event widgetprotocol.Event
		if s.conn.Receive(&event) != nil {
			return
		}
		s.queueMutex.Lock()
		if last := len(s.queue) - 1; last >= 0 && s.queue[last].Button == "" {
			s.queue = s.queue[:last]
		}
		s.queue = append(s.queue, event)
		s.queueMutex.Unlock()
		select {
		case s.queued <- struct{}{}:
		default:
		}
	}
}

// events yields the user's actions until the kernel stops the explorer.
func (s *session) events() iter.Seq[widgetprotocol.Event] {
	return func(yield func(widgetprotocol.Event) bool) {
		for {
			select {
			case <-s.ctx.Done():
				return
			case <-s.queued:
			}
			s.queueMutex.Lock()
			events := s.queue
			s.queue = nil
			s.queueMutex.Unlock()
			for _, event := range events {
				if !yield(event) {
					return
				}
			}
		}
	}
}

// sendOutputs replaces the explorer's frame and status. It fails only if a figure is invalid.
func (s *session) sendOutputs(outputs []output, status string) error {
	frame, err := renderFrame(mergeOutputs(outputs))
	if err == nil {
		s.sendUpdate(widgetprotocol.Update{Frame: &frame, Status: status})
	}
	return err
}

func (s *session) sendStatus(status string) { s.sendUpdate(widgetprotocol.Update{Status: status}) }

func (s *session) sendUpdate(update widgetprotocol.Update) {
	s.sendMutex.Lock()
	defer s.sendMutex.Unlock()
	_ = s.conn.Send(update) // If the connection has closed, receiveEvents ends the session.
}

// mergeOutputs returns one output whose figure stacks the figures of outputs, and whose html holds everything else.
func mergeOutputs(outputs []output) (merged output) {
	var figures []figure.Figure
	var texts []string
	for _, out := range outputs {
		texts = append(texts, out.text)
		switch {
		case out.figure != nil:
			figures = append(figures, *out.figure)
		case out.html != "":
			merged.html += out.html
		default:
			merged.html += "<pre>" + html.EscapeString(out.text) + "</pre>"
		}
	}
	merged.text = strings.Join(texts, "\n")
	if len(figures) == 1 {
		merged.figure = &figures[0]
	} else if len(figures) > 1 {
		merged.figure = new(figure.Grid(1, figures...))
	}
	return merged
}

// renderFrame encodes the figure of out as SVG, which renders several times faster than PNG.
func renderFrame(out output) (widgetprotocol.Frame, error) {
	frame := widgetprotocol.Frame{HTML: out.html}
	if out.figure == nil {
		return frame, nil
	}
	svg, err := out.figure.SVG()
	width, _ := out.figure.Size()
	frame.Image = widgetprotocol.Image{Data: svg, Format: "svg+xml", Width: width, AltText: out.figure.AltText()}
	return frame, err
}
