package server

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func requireProcFS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test lists processes through /proc")
	}
}

// listProcesses returns the command lines, by process ID, of the kernel and of its descendants, adopted or not.
func (k *testKernel) listProcesses() map[int]string {
	processes := map[int]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		// A process that has exited has an empty or unreadable environment.
		environment, _ := os.ReadFile(filepath.Join(path, "environ"))
		if bytes.Contains(environment, []byte("TMPDIR="+k.temporaryDirectory)) {
			id, _ := strconv.Atoi(filepath.Base(path))
			commandLine, _ := os.ReadFile(filepath.Join(path, "cmdline"))
			processes[id] = strings.ReplaceAll(string(commandLine), "\x00", " ")
		}
	}
	return processes
}

func (k *testKernel) waitForCleanup() {
	k.t.Helper()
	k.waitUntil("every process and file to be gone", func() bool {
		entries, err := os.ReadDir(k.temporaryDirectory)
		return err == nil && len(entries) == 0 && len(k.listProcesses()) == 0
	})
}
