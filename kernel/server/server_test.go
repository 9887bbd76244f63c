package server

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

func TestKernelLeavesNothingBehind(t *testing.T) {
	requireProcFS(t)
	for name, stop := range map[string]func(*testKernel){
		"shutdown": func(k *testKernel) {
			request := k.send(k.channels.Control, "shutdown_request", jupyter.Object{"restart": true})
			assert.JSONEq(k.t, `{"status": "ok", "restart": true}`, string(k.waitForMessage(request, "shutdown_reply").Content))
		},
		"SIGTERM": func(k *testKernel) { require.NoError(k.t, k.process.Process.Signal(syscall.SIGTERM)) },
		"SIGKILL": func(k *testKernel) { require.NoError(k.t, k.process.Process.Kill()) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := startKernel(t)
			k.mustExecute(`secret := "saved"`)
			running := k.submit("check(exec.Command(`sleep`, `1000`).Start())\nprintln(secret)\ntime.Sleep(time.Hour)")
			k.waitForText(running, "stream", "saved")
			const processCount = 5 // The kernel, the watchdog, GoNB, the cell and its child.
			assert.Len(t, k.listProcesses(), processCount)
			stop(k)
			k.waitForCleanup()
		})
	}
}

func TestKernelIsPrivateAndChecksSignatures(t *testing.T) {
	requireProcFS(t)
	t.Parallel()
	k := startKernel(t)
	forged := k.connection
	forged.Key = "another key"
	forgedRequest := k.send(k.dial(forged).Shell, "execute_request", jupyter.Object{"code": "forged := 1"})
	assert.Equal(t, "var    x int", k.mustExecute("x := 1")+k.mustExecute("%ls"))
	assert.Empty(t, k.listResponses(forgedRequest))

	entries, err := os.ReadDir(k.temporaryDirectory)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	info, err := entries[0].Info()
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm())

	// The connection is over IPC, so every socket of every process must be a Unix socket.
	unixSockets, err := os.ReadFile("/proc/net/unix")
	require.NoError(t, err)
	for id := range k.listProcesses() {
		for _, inode := range listSocketInodes(id) {
			assert.Contains(t, string(unixSockets), " "+inode)
		}
	}
	assert.NotEmpty(t, listSocketInodes(k.process.Process.Pid))
}

func listSocketInodes(processID int) (inodes []string) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", processID))
	for _, path := range paths {
		target, _ := os.Readlink(path)
		if inode, isSocket := strings.CutPrefix(target, "socket:["); isSocket {
			inodes = append(inodes, strings.TrimSuffix(inode, "]"))
		}
	}
	return inodes
}

func TestSessionSurvivesACrashOfGoNB(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	k.mustExecute("%env GREETING hello\nx := 1")
	result := k.execute("!kill -KILL $PPID; sleep 1000")
	assert.Equal(t, "error", result.status)
	assert.Contains(t, result.text, "GoNB exited unexpectedly")
	assert.Equal(t, `"hello1"`, k.mustExecute(`os.Getenv("GREETING") + strconv.Itoa(x)`))
}

func TestRequestsAreAnsweredWhileACellRuns(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	running := k.submit("println(`ready`)\ntime.Sleep(time.Hour)")
	k.waitForText(running, "stream", "ready")
	for messageType, expected := range map[string]string{
		"kernel_info": `"name":"go"`, "comm_info": `"comms"`, "complete": `"Sqrt"`, "inspect": `"found":false`,
		"history": `"history":[]`, "is_complete": `"complete"`, "debug": "unsupported message type",
	} {
		request := k.send(k.channels.Shell, messageType+"_request", jupyter.Object{"code": "math.Sq", "cursor_pos": 7})
		assert.Contains(t, string(k.waitForMessage(request, messageType+"_reply").Content), expected)
	}
	k.interrupt()
	k.waitForResult(running)
}
