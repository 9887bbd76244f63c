package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

const (
	// gonbVariable makes the test binary run as a kernel, with the connection file as its argument.
	gonbVariable = "DEEPUQ_TEST_GONB"
	// responseTimeout allows for compiling the library on a loaded machine.
	responseTimeout = 8 * time.Minute
	pollInterval    = 10 * time.Millisecond
	testGoFlags     = "-buildvcs=false -tags=externalweights,noxla '-ldflags=-s -w'"
	testXLAGoFlags  = "-buildvcs=false -tags=externalweights,noxla '-ldflags=-s -w -X=main.linkMode=xla'"
)

var sourceDirectory, binDirectory string

func TestMain(m *testing.M) {
	if err := runMain(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runMain(m *testing.M) (err error) {
	if gonb := os.Getenv(gonbVariable); gonb != "" {
		return Serve(Options{
			ConnectionFile: os.Args[1], GoNB: gonb, SourceDirectory: os.Getenv("DEEPUQ_SOURCE"), XLAGoFlags: testXLAGoFlags,
		})
	}
	if sourceDirectory, err = filepath.Abs("../.."); err != nil {
		return err
	}
	if binDirectory, err = os.MkdirTemp("", "gonb"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(binDirectory) }()
	m.Run()
	return nil
}

var buildGoNB = sync.OnceValues(func() ([]byte, error) {
	command := exec.Command("go", "build", "-o", binDirectory, "github.com/janpfeifer/gonb")
	command.Env = append(os.Environ(), "GOFLAGS="+testGoFlags)
	return command.CombinedOutput()
})

// newKernelEnvironment returns the variables that make the test binary a kernel whose files are in temporaryDirectory.
func newKernelEnvironment(t *testing.T, temporaryDirectory string) []string {
	output, err := buildGoNB()
	require.NoError(t, err, "%s", output)
	return append(os.Environ(),
		gonbVariable+"="+filepath.Join(binDirectory, "gonb"), "DEEPUQ_SOURCE="+sourceDirectory, "GOFLAGS="+testGoFlags,
		"TMPDIR="+temporaryDirectory, "DEEPUQ_STORE="+t.TempDir(), "GOPROXY=off", "GOMLX_BACKEND=", "GOMLX_NO_AUTO_INSTALL=1")
}

// makeShortDirectory returns a directory whose path, unlike that of t.TempDir, leaves room for the name of a socket.
func makeShortDirectory(t *testing.T) string {
	directory, err := os.MkdirTemp("", "k") //nolint:usetesting // See above.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(directory) })
	return directory
}

// testKernel is a kernel process and a front end.
type testKernel struct {
	t          *testing.T
	process    *exec.Cmd
	connection jupyter.Connection
	channels   *jupyter.Channels
	// temporaryDirectory is the kernel's TMPDIR.
	temporaryDirectory string

	mutex sync.Mutex
	// responses holds the received messages by the ID of their parent.
	responses map[string][]*jupyter.Message
}

func startKernel(t *testing.T) *testKernel {
	connectionDirectory := makeShortDirectory(t)
	k := &testKernel{
		t:                  t,
		connection:         jupyter.NewIPCConnection(filepath.Join(connectionDirectory, "ipc"), "secret"),
		temporaryDirectory: makeShortDirectory(t),
		responses:          map[string][]*jupyter.Message{},
	}
	connectionFile := filepath.Join(connectionDirectory, "kernel-0.json")
	require.NoError(t, k.connection.Write(connectionFile))
	executable, err := os.Executable()
	require.NoError(t, err)
	k.process = exec.Command(executable, connectionFile)
	k.process.Env = newKernelEnvironment(t, k.temporaryDirectory)
	k.process.Dir = t.TempDir()
	k.process.Stderr = os.Stderr
	require.NoError(t, k.process.Start())
	t.Cleanup(func() {
		if k.process.Process.Signal(syscall.SIGTERM) == nil {
			_ = k.process.Wait()
		}
	})

	k.channels = k.dial(k.connection)
	for isSubscribed := false; !isSubscribed; {
		request := k.send(k.channels.Shell, "kernel_info_request", jupyter.Object{})
		k.waitForMessage(request, "kernel_info_reply")
		time.Sleep(pollInterval)
		isSubscribed = k.findMessage(request, "status", "idle") != nil
	}
	return k
}

func (k *testKernel) dial(connection jupyter.Connection) *jupyter.Channels {
	ctx, cancel := context.WithCancel(context.Background())
	k.t.Cleanup(cancel)
	channels, err := jupyter.Dial(ctx, connection)
	require.NoError(k.t, err)
	k.t.Cleanup(channels.Close)
	for _, socket := range []*jupyter.Socket{channels.Shell, channels.Control, channels.Stdin, channels.IOPub} {
		go func() {
			for message := range socket.Messages() {
				k.mutex.Lock()
				k.responses[message.ParentID] = append(k.responses[message.ParentID], message)
				k.mutex.Unlock()
			}
		}()
	}
	return channels
}

func (k *testKernel) send(socket *jupyter.Socket, messageType string, content jupyter.Object) *jupyter.Message {
	request := jupyter.NewMessage(messageType, content)
	socket.Send(request)
	return request
}

func (k *testKernel) listResponses(request *jupyter.Message) []*jupyter.Message {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.responses[request.ID]
}

// findMessage returns the first response to request that has messageType and whose content contains text, or nil.
func (k *testKernel) findMessage(request *jupyter.Message, messageType, text string) *jupyter.Message {
	for _, message := range k.listResponses(request) {
		if message.Type == messageType && strings.Contains(string(message.Content), text) {
			return message
		}
	}
	return nil
}

func (k *testKernel) waitUntil(description string, condition func() bool) {
	k.t.Helper()
	for deadline := time.Now().Add(responseTimeout); !condition(); time.Sleep(pollInterval) {
		require.True(k.t, time.Now().Before(deadline), "timed out waiting for %s", description)
	}
}

func (k *testKernel) waitForText(request *jupyter.Message, messageType, text string) *jupyter.Message {
	k.t.Helper()
	k.waitUntil(messageType+" "+text, func() bool { return k.findMessage(request, messageType, text) != nil })
	return k.findMessage(request, messageType, text)
}

func (k *testKernel) waitForMessage(request *jupyter.Message, messageType string) *jupyter.Message {
	k.t.Helper()
	return k.waitForText(request, messageType, "")
}

func (k *testKernel) submit(code string) *jupyter.Message {
	return k.send(k.channels.Shell, "execute_request", jupyter.Object{"code": code, "allow_stdin": true})
}

func (k *testKernel) interrupt() {
	k.waitForMessage(k.send(k.channels.Control, "interrupt_request", jupyter.Object{}), "interrupt_reply")
}

// cellResult is what a front end shows for a cell.
type cellResult struct {
	status string
	// text has the streams, the result, the MIME types and text of displays, and the traceback, without colors.
	text string
}

func (k *testKernel) waitForResult(request *jupyter.Message) (result cellResult) {
	k.t.Helper()
	k.waitForMessage(request, "execute_reply")
	k.waitForText(request, "status", "idle")
	for _, message := range k.listResponses(request) {
		var content struct {
			Status, Text string
			Traceback    []string
			Data         map[string]any
		}
		require.NoError(k.t, json.Unmarshal(message.Content, &content))
		switch message.Type {
		case "execute_reply":
			result.status = content.Status
		case "stream":
			result.text += content.Text
		case "execute_result", "display_data":
			if content.Data["image/png"] != nil {
				result.text += "<image/png>"
			}
			result.text += fmt.Sprintln(
				cmp.Or(content.Data["text/plain"], content.Data["text/html"], content.Data["text/markdown"]),
			)
		case "error":
			result.text += strings.NewReplacer("\x1b[31m", "", "\x1b[0m", "").Replace(strings.Join(content.Traceback, "\n"))
		}
	}
	result.text = strings.TrimSpace(result.text)
	return result
}

func (k *testKernel) execute(code string) cellResult {
	k.t.Helper()
	return k.waitForResult(k.submit(code))
}

// mustExecute returns the text of a cell that must succeed.
func (k *testKernel) mustExecute(code string) string {
	k.t.Helper()
	result := k.execute(code)
	require.Equal(k.t, "ok", result.status, "%s\n%s", code, result.text)
	return result.text
}
