// Package gonb runs the stock GoNB kernel as a child process, over Unix sockets in a private directory.
package gonb

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

// ErrExited means that the GoNB process has ended.
var ErrExited = errors.New("GoNB exited unexpectedly")

// Options configure [Start].
type Options struct {
	// Executable is the path of gonb.
	Executable string
	// SourceDirectory is the module that cells are built against.
	SourceDirectory string
	// ConnectionFilename is the base name of Jupyter's connection file, from which GoNB takes the kernel's ID.
	ConnectionFilename string
	// Env is added to this process's environment.
	Env []string
	// OnComm receives the messages of GoNB's own comms.
	OnComm func(*jupyter.Message)
}

// Client is a running GoNB.
type Client struct {
	// BuildDirectory is the root of the module in which GoNB builds cells.
	BuildDirectory string
	// TemporaryDirectory is GoNB's TMPDIR.
	TemporaryDirectory string
	// ProcessGroup has GoNB, and the compilers and cells that it starts.
	ProcessGroup int

	channels *jupyter.Channels
	// running ends when the process does.
	running context.Context
	current atomic.Pointer[exchange]
}

// exchange is a request whose responses are awaited.
type exchange struct {
	requestID string
	responses chan *jupyter.Message
	done      chan struct{}
}

// Start starts GoNB in workspace, and returns when it is ready. Only one client of a workspace may run at a time.
func Start(workspace *Workspace, options Options) (*Client, error) {
	directory, err := os.MkdirTemp(workspace.Directory, "")
	if err != nil {
		return nil, err
	}
	connection := jupyter.NewIPCConnection(filepath.Join(directory, "ipc"), rand.Text())
	connectionPath := filepath.Join(directory, options.ConnectionFilename)
	stubDirectory := filepath.Join(directory, "bin")
	if err := errors.Join(connection.Write(connectionPath), writeToolStubs(stubDirectory)); err != nil {
		return nil, err
	}
	command := exec.Command(options.Executable, "--kernel", connectionPath, "--go_work="+options.SourceDirectory,
		// Only fatal errors reach Jupyter's terminal.
		"--raw_error", "--logtostderr=false", "--log_file="+os.DevNull, "--stderrthreshold=FATAL")
	command.Env = append(command.Environ(), "TMPDIR="+directory, "PATH="+stubDirectory+":"+os.Getenv("PATH"))
	command.Env = append(command.Env, options.Env...)
	command.Stderr = os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return nil, err
	}

	running, stop := context.WithCancel(context.Background())
	c := &Client{TemporaryDirectory: directory, ProcessGroup: command.Process.Pid, running: running}
	err = workspace.watchProcessGroup(strconv.Itoa(c.ProcessGroup))
	go func() {
		_ = command.Wait() // ErrExited reports any exit.
		c.SignalProcesses(syscall.SIGKILL)
		_ = workspace.watchProcessGroup("") // It fails once the workspace is closed.
		stop()
	}()
	if err == nil {
		err = c.connect(connection, options.OnComm)
	}
	if err != nil {
		c.SignalProcesses(syscall.SIGKILL)
		<-running.Done()
		return nil, fmt.Errorf("cannot start GoNB: %w", err)
	}
	return c, nil
}

// writeToolStubs gives GoNB a goimports and a gopls that do nothing. The kernel resolves imports and completes code
// itself, but GoNB refuses to build without the one, and would start the other outside its process group.
func writeToolStubs(directory string) error {
	err := os.Mkdir(directory, 0o700)
	for _, name := range []string{"goimports", "gopls"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(directory, name), []byte("#!/bin/sh\n"), 0o700))
	}
	return err
}

func (c *Client) connect(connection jupyter.Connection, onComm func(*jupyter.Message)) (err error) {
	// The directory's name is part of the sockets' paths, whose length is limited.
	if c.channels, err = jupyter.Dial(c.running, connection); err != nil {
		return fmt.Errorf("%w: check that TMPDIR is short and allows execution", ErrExited)
	}
	context.AfterFunc(c.running, c.channels.Close)
	for _, socket := range []*jupyter.Socket{c.channels.Shell, c.channels.Control, c.channels.Stdin, c.channels.IOPub} {
		go c.dispatchMessages(socket, onComm)
	}

	// A subscription takes effect asynchronously, so the first status messages may be lost.
	for {
		const replyTimeout = 200 * time.Millisecond
		ctx, cancel := context.WithTimeout(c.running, replyTimeout)
		_, err := c.sendRequest(ctx, jupyter.NewMessage("kernel_info_request", jupyter.Object{}), nil)
		cancel()
		if err == nil {
			break
		}
		if c.HasExited() {
			return ErrExited
		}
	}
	if _, err := c.Execute("%noautoget", false, nil); err != nil {
		return err
	}
	entries, err := os.ReadDir(c.TemporaryDirectory)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), "gonb_") {
			c.BuildDirectory = filepath.Join(c.TemporaryDirectory, entry.Name())
		}
	}
	return err
}

func (c *Client) dispatchMessages(socket *jupyter.Socket, onComm func(*jupyter.Message)) {
	for message := range socket.Messages() {
		if current := c.current.Load(); current != nil && message.ParentID == current.requestID {
			select {
			case current.responses <- message:
			case <-current.done:
			}
		} else if strings.HasPrefix(message.Type, "comm_") {
			onComm(message)
		}
	}
}

// sendRequest returns the reply to request once GoNB is idle. onOutput, which may be nil, receives the other responses.
func (c *Client) sendRequest(
	ctx context.Context, request *jupyter.Message, onOutput func(*jupyter.Message),
) (reply *jupyter.Message, err error) {
	current := &exchange{request.ID, make(chan *jupyter.Message), make(chan struct{})}
	defer close(current.done)
	c.current.Store(current)
	c.channels.Shell.Send(request)
	for isIdle := false; reply == nil || !isIdle; {
		select {
		case <-ctx.Done():
			return nil, ErrExited
		case message := <-current.responses:
			switch {
			case strings.HasSuffix(message.Type, "_reply"):
				reply = message
			case message.Type == "status":
				isIdle = strings.Contains(string(message.Content), `"idle"`)
			case message.Type != "execute_input" && message.Type != "error" && onOutput != nil:
				onOutput(message)
			}
		}
	}
	return reply, nil
}

// Execute runs code, and returns GoNB's error message, which is empty on success. onOutput, which may be nil, receives
// the outputs and input requests. Calls must not overlap.
func (c *Client) Execute(code string, allowInput bool, onOutput func(*jupyter.Message)) (failure string, err error) {
	reply, err := c.sendRequest(c.running, jupyter.NewMessage("execute_request", jupyter.Object{
		"code": code, "silent": false, "store_history": false, "allow_stdin": allowInput,
	}), onOutput)
	if err != nil {
		return "", err
	}
	var content struct {
		Message string `json:"evalue"`
	}
	err = json.Unmarshal(reply.Content, &content)
	return content.Message, err
}

// HasExited reports whether the process has ended.
func (c *Client) HasExited() bool { return c.running.Err() != nil }

// ForwardComm passes a front end's comm message to GoNB.
func (c *Client) ForwardComm(message *jupyter.Message) {
	forwarded := *message
	forwarded.Identities = nil
	c.channels.Shell.Send(&forwarded)
}

// SendInput answers the pending input request.
func (c *Client) SendInput(value string) {
	c.channels.Stdin.Send(jupyter.NewMessage("input_reply", jupyter.Object{"value": value}))
}

// InterruptProgram makes GoNB send SIGINT to the running program, and SIGKILL 5 seconds later.
func (c *Client) InterruptProgram() {
	c.channels.Control.Send(jupyter.NewMessage("interrupt_request", jupyter.Object{}))
}

// SignalProcesses signals GoNB and its descendants. GoNB itself survives SIGINT.
func (c *Client) SignalProcesses(signal syscall.Signal) {
	if !c.HasExited() {
		_ = syscall.Kill(-c.ProcessGroup, signal) // It fails only if the group is empty.
	}
}
