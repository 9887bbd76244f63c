package detach

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The variables that make the test binary act as a notebook cell.
const (
	scenarioVariable = "DETACH_TEST_SCENARIO"
	fifoVariable     = "DETACH_TEST_FIFO"
)

func TestMain(m *testing.M) {
	scenario := os.Getenv(scenarioVariable)
	if scenario == "" {
		os.Exit(m.Run())
	}
	if err := Supervise(); err != nil {
		panic(err)
	}
	fmt.Println("started")
	switch scenario {
	case "fail":
		os.Exit(3)
	case "block":
		time.Sleep(time.Minute)
		fmt.Println("survived")
	case "serve":
		SetServer(func() {
			fmt.Println("discarded")
			// Opening the FIFO blocks until the test has seen the cell end.
			_ = os.WriteFile(os.Getenv(fifoVariable), []byte("served"), 0)
		})
	}
	AfterMain()
}

func newCellCommand(t *testing.T, scenario string) *exec.Cmd {
	t.Setenv(scenarioVariable, scenario)
	executable, err := os.Executable()
	require.NoError(t, err)
	return exec.CommandContext(t.Context(), executable)
}

func TestParentMirrorsExitStatus(t *testing.T) {
	for scenario, expected := range map[string]int{"succeed": 0, "fail": 3} {
		command := newCellCommand(t, scenario)
		stdout, _ := command.Output()
		assert.Equal(t, "started\n", string(stdout))
		assert.Equal(t, expected, command.ProcessState.ExitCode())
	}
}

func TestSignalToParentEndsChild(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		command := newCellCommand(t, "block")
		pipe, err := command.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, command.Start())
		stdout := bufio.NewReader(pipe)
		_, err = stdout.ReadString('\n')
		require.NoError(t, err)

		require.NoError(t, command.Process.Signal(signal))
		remainder, err := io.ReadAll(stdout)
		require.NoError(t, err)
		assert.Empty(t, remainder)
		assert.EqualError(t, command.Wait(), "signal: "+signal.String())
	}
}

func TestServerOutlivesTheCell(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	t.Setenv(fifoVariable, fifo)
	stdout, err := newCellCommand(t, "serve").CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, "started\n", string(stdout))

	served, err := os.ReadFile(fifo)
	require.NoError(t, err)
	assert.Equal(t, "served", string(served))
}
