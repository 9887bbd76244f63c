package jupyter

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"iter"
	"log"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Socket sends and receives signed messages. It is safe for concurrent use.
type Socket struct {
	socket    zmq4.Socket
	key       []byte
	sendMutex sync.Mutex
}

// Send signs and sends a message. As in ZeroMQ, one whose peer has disconnected is dropped.
func (s *Socket) Send(message *Message) {
	s.sendMutex.Lock()
	defer s.sendMutex.Unlock()
	_ = s.socket.SendMulti(zmq4.NewMsgFrom(message.encodeFrames(s.key)...))
}

// Messages yields the received messages until the socket closes. It drops those that are malformed or wrongly signed.
func (s *Socket) Messages() iter.Seq[*Message] {
	return func(yield func(*Message) bool) {
		for {
			received, err := s.socket.Recv()
			if err != nil {
				return
			}
			message, err := decodeFrames(received.Frames, s.key)
			if err != nil {
				log.Print("deepuq kernel: dropped a message: ", err)
			} else if !yield(message) {
				return
			}
		}
	}
}

// Channels are the sockets of one end of a connection.
type Channels struct {
	Shell, Control, Stdin, IOPub *Socket

	sockets []zmq4.Socket
}

var discardLog = zmq4.WithLogger(log.New(io.Discard, "", 0))

func (c *Channels) addSocket(socket zmq4.Socket, connection Connection) *Socket {
	c.sockets = append(c.sockets, socket)
	return &Socket{socket: socket, key: []byte(connection.Key)}
}

// Listen opens the kernel's end of a connection, and answers its heartbeat until [Channels.Close].
func Listen(connection Connection) (*Channels, error) {
	ctx := context.Background()
	c := &Channels{}
	c.Shell = c.addSocket(zmq4.NewRouter(ctx, discardLog), connection)
	c.Control = c.addSocket(zmq4.NewRouter(ctx, discardLog), connection)
	c.Stdin = c.addSocket(zmq4.NewRouter(ctx, discardLog), connection)
	c.IOPub = c.addSocket(zmq4.NewPub(ctx, discardLog), connection)
	heartbeat := c.addSocket(zmq4.NewRouter(ctx, discardLog), connection).socket
	for index, port := range connection.listPorts() {
		if err := c.sockets[index].Listen(connection.formatEndpoint(port)); err != nil {
			c.Close()
			return nil, err
		}
	}
	go func() {
		for {
			ping, err := heartbeat.Recv()
			if err != nil {
				return
			}
			_ = heartbeat.SendMulti(ping) // It fails only if the peer has disconnected.
		}
	}()
	return c, nil
}

func (c Connection) listPorts() []int {
	return []int{c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort}
}

// Dial opens a client's end of a connection. It retries until the kernel listens or ctx ends, which also closes it.
func Dial(ctx context.Context, connection Connection) (*Channels, error) {
	const retryInterval = 5 * time.Millisecond
	options := []zmq4.Option{
		// A kernel routes an input request to the identity that sent the execute request.
		zmq4.WithID(zmq4.SocketIdentity(rand.Text())),
		zmq4.WithDialerRetry(retryInterval), zmq4.WithDialerMaxRetries(-1), discardLog,
	}
	c := &Channels{}
	c.Shell = c.addSocket(zmq4.NewDealer(ctx, options...), connection)
	c.Control = c.addSocket(zmq4.NewDealer(ctx, options...), connection)
	c.Stdin = c.addSocket(zmq4.NewDealer(ctx, options...), connection)
	c.IOPub = c.addSocket(zmq4.NewSub(ctx, options...), connection)
	var err error
	for index, socket := range c.sockets {
		err = errors.Join(err, socket.Dial(connection.formatEndpoint(connection.listPorts()[index])))
	}
	if err == nil {
		err = c.IOPub.socket.SetOption(zmq4.OptionSubscribe, "")
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the sockets.
func (c *Channels) Close() {
	for _, socket := range c.sockets {
		_ = socket.Close() // It reports connections that their peers have already closed.
	}
}
