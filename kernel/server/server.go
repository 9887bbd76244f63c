// Package server is the Jupyter kernel. It speaks Jupyter's protocol to front ends, and runs GoNB as a child process.
//
// It owns the execution queue, the notebook's declarations and variables, error messages, completion and widgets.
// GoNB runs the magics, builds and runs the program that the kernel generates, and relays that program's output.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/deepuq/deepuq/kernel/internal/cellimports"
	"github.com/deepuq/deepuq/kernel/internal/gonb"
	"github.com/deepuq/deepuq/kernel/internal/jupyter"
	"github.com/deepuq/deepuq/kernel/internal/session"
	"github.com/deepuq/deepuq/kernel/widgethub"
)

// Options configure [Serve]. The go command must be on PATH.
type Options struct {
	// ConnectionFile is the path that Jupyter gives a kernel.
	ConnectionFile string
	// GoNB is the path of the gonb executable.
	GoNB string
	// SourceDirectory is the root of the deepuq module that cells are built against.
	SourceDirectory string
	// XLAGoFlags replaces GOFLAGS for a cell that asks for XLA. If it is empty, no cell can link XLA.
	XLAGoFlags string
	// WaitForBuild, if not nil, blocks until GoNB exists, and writes to log what it waits for.
	WaitForBuild func(ctx context.Context, log io.Writer) error
}

// maxQueueLength limits the requests that wait for their turn. Beyond it, the shell channel is not read.
const maxQueueLength = 10_000

type kernel struct {
	options   Options
	channels  *jupyter.Channels
	workspace *gonb.Workspace
	hub       *widgethub.Hub
	shutDown  context.CancelFunc

	executeQueue chan *jupyter.Message
	editorQueue  chan *jupyter.Message
	// executionCount belongs to the goroutine that reads executeQueue.
	executionCount int

	// startMutex serializes the starts of GoNB.
	startMutex sync.Mutex
	client     atomic.Pointer[gonb.Client]

	// sessionMutex guards session and settings. It is free while a cell runs, so that completion still works.
	sessionMutex sync.Mutex
	session      *session.Session
	settings     settings

	// statusMutex guards running, and orders status messages.
	statusMutex sync.Mutex
	running     *execution
}

// Serve runs a kernel until Jupyter shuts it down or exits, or SIGTERM or SIGHUP arrives. SIGINT interrupts a cell.
func Serve(options Options) (err error) {
	connection, err := jupyter.ReadConnection(options.ConnectionFile)
	if err != nil {
		return err
	}
	defaultImports, err := cellimports.List(os.DirFS(options.SourceDirectory))
	if err != nil {
		return fmt.Errorf("the kernel's library in %s is unreadable: %w", options.SourceDirectory, err)
	}
	ctx, shutDown := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer shutDown()
	k := &kernel{
		options:      options,
		shutDown:     shutDown,
		executeQueue: make(chan *jupyter.Message, maxQueueLength),
		editorQueue:  make(chan *jupyter.Message, maxQueueLength),
		settings:     settings{env: map[string]string{}, autoGet: true},
	}

	if k.workspace, err = gonb.NewWorkspace(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, k.workspace.Close()) }()
	valuesDirectory := filepath.Join(k.workspace.Directory, "values")
	if err := os.Mkdir(valuesDirectory, 0o700); err != nil {
		return err
	}
	k.session = session.New(session.Options{ValuesDirectory: valuesDirectory, DefaultImports: defaultImports})

	if k.channels, err = jupyter.Listen(connection); err != nil {
		return err
	}
	defer k.channels.Close()
	k.hub, err = widgethub.New(widgethub.Options{
		Directory:    k.workspace.Directory,
		NotebookPath: os.Getenv("JPY_SESSION_NAME"),
		Publish:      k.publishWidgetMessage,
	})
	if err != nil {
		return err
	}
	k.run(ctx)
	err = k.hub.Close()
	// The iopub socket sends asynchronously, and has no flush.
	const flushDelay = 50 * time.Millisecond
	time.Sleep(flushDelay)
	return err
}

// run serves the channels until ctx ends.
func (k *kernel) run(ctx context.Context) {
	for _, socket := range []*jupyter.Socket{k.channels.Shell, k.channels.Control, k.channels.Stdin} {
		go func() {
			for message := range socket.Messages() {
				k.handleMessage(socket, message)
			}
		}()
	}
	go k.serveExecuteQueue(ctx)
	go k.serveEditorQueue(ctx)
	// If GoNB is not built yet, the first cell waits for it and reports any error.
	go func() { _, _ = k.startGoNB() }()

	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	parentID := os.Getppid()
	const parentPollInterval = time.Second
	parentPoll := time.Tick(parentPollInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-interrupts:
			k.interruptCell()
		case <-parentPoll:
			// Jupyter sets the variable for a kernel that must not outlive it.
			if os.Getenv("JPY_PARENT_PID") != "" && os.Getppid() != parentID {
				return
			}
		}
	}
}

// handleMessage queues a request or, if it does not depend on the session, answers it at once.
func (k *kernel) handleMessage(socket *jupyter.Socket, message *jupyter.Message) {
	switch message.Type {
	case "execute_request":
		k.executeQueue <- message
	case "complete_request", "inspect_request":
		k.editorQueue <- message
	case "input_reply":
		var content struct{ Value string }
		if client := k.client.Load(); client != nil && json.Unmarshal(message.Content, &content) == nil {
			client.SendInput(content.Value)
		}
	case "comm_open", "comm_msg", "comm_close":
		k.reportBusy(message, func() {
			if k.hub.OwnsComm(message.Content) {
				k.hub.HandleComm(message.Type, message.Header, message.Content)
			} else if client := k.client.Load(); client != nil {
				client.ForwardComm(message)
			}
		})
	case "shutdown_request":
		var content struct{ Restart bool }
		_ = json.Unmarshal(message.Content, &content) // The field is optional.
		k.reportBusy(message, func() { sendReply(socket, message, jupyter.Object{"restart": content.Restart}) })
		k.shutDown()
	default:
		k.reportBusy(message, func() { sendReply(socket, message, k.answerRequest(message)) })
	}
}

func (k *kernel) answerRequest(request *jupyter.Message) jupyter.Object {
	var content struct {
		Code       string
		TargetName string `json:"target_name"`
	}
	if err := json.Unmarshal(request.Content, &content); err != nil {
		return newErrorContent(err, nil)
	}
	switch request.Type {
	case "kernel_info_request":
		return describeKernel()
	case "interrupt_request":
		k.interruptCell()
		return jupyter.Object{}
	case "comm_info_request":
		return jupyter.Object{"comms": k.hub.CommInfo(content.TargetName)}
	case "is_complete_request":
		return checkCompleteness(content.Code)
	case "history_request":
		return jupyter.Object{"history": []any{}}
	}
	return newErrorContent(fmt.Errorf("unsupported message type %q", request.Type), nil)
}

func describeKernel() jupyter.Object {
	goVersion, _, _ := strings.Cut(strings.TrimPrefix(runtime.Version(), "go"), "-")
	return jupyter.Object{
		"protocol_version":       jupyter.ProtocolVersion,
		"implementation":         "deepuq",
		"implementation_version": goVersion,
		"banner":                 "Go (deepuq), on GoNB. %help lists the magics.",
		"help_links":             []jupyter.Object{{"text": "Go", "url": "https://go.dev/doc/"}},
		"language_info": jupyter.Object{
			"name": "go", "version": goVersion, "mimetype": "text/x-go", "file_extension": ".go",
		},
	}
}

// sendReply answers request. The status defaults to "ok".
func sendReply(socket *jupyter.Socket, request *jupyter.Message, content jupyter.Object) {
	if content["status"] == nil {
		content["status"] = "ok"
	}
	socket.Send(jupyter.NewMessage(strings.TrimSuffix(request.Type, "_request")+"_reply", content).WithParent(request))
}

// publish sends message on the iopub channel as a response to parent, which may be nil.
func (k *kernel) publish(parent, message *jupyter.Message) {
	if parent != nil {
		message = message.WithParent(parent)
	}
	message.Identities = [][]byte{[]byte(message.Type)} // The topic.
	k.channels.IOPub.Send(message)
}

func (k *kernel) publishWidgetMessage(widgetMessage widgethub.Message) {
	message := jupyter.NewMessage(widgetMessage.Type, widgetMessage.Content)
	message.Metadata = jupyter.EncodeJSON(widgetMessage.Metadata)
	message.Buffers = widgetMessage.Buffers
	if widgetMessage.ParentHeader != nil {
		message.ParentHeader = widgetMessage.ParentHeader
	}
	k.publish(nil, message)
}

// reportBusy calls handle between the busy and idle statuses of request.
func (k *kernel) reportBusy(request *jupyter.Message, handle func()) {
	publishStatus := func(parent *jupyter.Message, state string) {
		k.publish(parent, jupyter.NewMessage("status", jupyter.Object{"execution_state": state}))
	}
	publishStatus(request, "busy")
	handle()
	k.statusMutex.Lock()
	defer k.statusMutex.Unlock()
	publishStatus(request, "idle")
	if k.running != nil {
		// Front ends show the latest status, whatever its parent.
		publishStatus(k.running.request, "busy")
	}
}

// startGoNB returns the running GoNB, and starts it if there is none.
func (k *kernel) startGoNB() (*gonb.Client, error) {
	k.startMutex.Lock()
	defer k.startMutex.Unlock()
	if client := k.client.Load(); client != nil && !client.HasExited() {
		return client, nil
	}
	client, err := gonb.Start(k.workspace, gonb.Options{
		Executable:         k.options.GoNB,
		SourceDirectory:    k.options.SourceDirectory,
		ConnectionFilename: filepath.Base(k.options.ConnectionFile),
		Env:                k.hub.Environ(),
		OnComm:             func(message *jupyter.Message) { k.publish(nil, message) },
	})
	if err != nil {
		return nil, err
	}
	k.sessionMutex.Lock()
	replayedMagics := strings.Join(k.settings.magics, "\n")
	k.sessionMutex.Unlock()
	if _, err := client.Execute(replayedMagics, false, nil); err != nil {
		return nil, err
	}
	k.client.Store(client)
	return client, nil
}
