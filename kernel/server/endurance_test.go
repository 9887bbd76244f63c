//go:build e2e

package server

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/kernel/internal/jupyter"
)

var anonymousMemoryPattern = regexp.MustCompile(`RssAnon:\s+(\d+) kB`)

// measureMemory returns the anonymous resident memory of the kernel's processes, in bytes.
func (k *testKernel) measureMemory() (total int) {
	for id := range k.listProcesses() {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", id))
		if match := anonymousMemoryPattern.FindSubmatch(status); match != nil {
			kibibytes, _ := strconv.Atoi(string(match[1]))
			total += kibibytes << 10
		}
	}
	return total
}

func (k *testKernel) listValuesFiles() []string {
	paths, err := filepath.Glob(filepath.Join(k.temporaryDirectory, "*", "values", "*"))
	require.NoError(k.t, err)
	return paths
}

func TestMixedCellsLeakNothing(t *testing.T) {
	requireProcFS(t)
	t.Parallel()
	k := startKernel(t)
	k.mustExecute("total := 0")
	const roundCount = 20 // Of 10 cells each.
	var memory []int
	for round := range roundCount {
		k.mustExecute(fmt.Sprintf("func getRound() int { return %d }", round))
		k.mustExecute("values := make([]float64, 1<<20)\ntotal += getRound()")
		assert.Equal(t, "error", k.execute("total = undefinedName").status)
		assert.Equal(t, "error", k.execute("total = -1\nvalues[len(values)]++").status)
		assert.Equal(t, "error", k.execute("for {").status)
		k.mustExecute("!true")

		running := k.submit("total = -1\nprintln(`ready`)\ntime.Sleep(time.Hour)")
		k.waitForText(running, "stream", "ready")
		k.interrupt()
		assert.Equal(t, "error", k.waitForResult(running).status)

		building := k.submit("total = -1\ntime.Sleep(time.Hour)")
		k.waitForMessage(building, "execute_input")
		k.interrupt()
		assert.Equal(t, "error", k.waitForResult(building).status)

		explorer := jupyter.NewMessage("execute_request", jupyter.Object{
			"code":        `widgets.Interact(func(x float64) string { return fmt.Sprint(x, total) }, widgets.Slider("x", 0, 1))`,
			"allow_stdin": true,
		})
		explorer.Metadata = jupyter.EncodeJSON(jupyter.Object{"cellId": fmt.Sprint("explorer", round%2)})
		k.channels.Shell.Send(explorer)
		result := k.waitForResult(explorer)
		require.Equal(t, "ok", result.status, result.text)
		k.mustExecute("%ls")
		memory = append(memory, k.measureMemory())
	}
	t.Log("memory in bytes after each round:", memory)

	assert.Equal(t, strconv.Itoa(roundCount*(roundCount-1)/2), k.mustExecute("total"))
	const processCount = 5 // The kernel, the watchdog, GoNB, and the last explorer of each of two cells.
	k.waitUntil("the replaced explorers to exit", func() bool { return len(k.listProcesses()) == processCount })
	assert.Len(t, k.listValuesFiles(), 2)
	const maxGrowthBytes = 48 << 20 // The garbage collectors alone vary by about half of this.
	assert.Less(t, memory[roundCount-1]-memory[roundCount/4], maxGrowthBytes)

	require.NoError(t, k.process.Process.Kill())
	k.waitForCleanup()
}

func TestUnmentionedValuesAreNeitherReadNorWritten(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	k.mustExecute("data := make([]float64, 1<<27)\ndata[len(data)-1] = 7")
	paths := k.listValuesFiles()
	require.Len(t, paths, 1)

	// A cell that touched the file would fail without it.
	hiddenPath := filepath.Join(k.temporaryDirectory, "hidden")
	require.NoError(t, os.Rename(paths[0], hiddenPath))
	assert.Equal(t, "3", k.mustExecute("func count(data []int) int { return len(data) }\ncount([]int{1, 2, 3})"))
	require.NoError(t, os.Rename(hiddenPath, paths[0]))

	assert.Equal(t, "7", k.mustExecute("data[len(data)-1]"))
	assert.True(t, strings.HasPrefix(k.mustExecute("%rm data"), "Removed"))
	assert.Empty(t, k.listValuesFiles())
}
