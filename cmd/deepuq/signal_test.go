package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	ossignal "os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/atomicfile"
)

const signalTestVariable = "DEEPUQ_TEST_BLOCKED_OUTPUT"

// TestBlockedProcess blocks while it writes a file, as a command does on a stalled pipe.
func TestBlockedProcess(t *testing.T) {
	path := os.Getenv(signalTestVariable)
	if path == "" {
		t.Skip("only TestSignalStopsABlockedCommand runs this")
	}
	err := runUntilSignal(func(context.Context) error {
		return atomicfile.Write(path, func(io.Writer) error {
			_, _ = os.Stdout.WriteString("blocked")
			select {}
		})
	})
	require.ErrorIs(t, err, context.Canceled)
}

func TestSignalStopsABlockedCommand(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			// A child inherits an ignored SIGHUP, as under nohup, but not a handled one.
			_, stop := ossignal.NotifyContext(t.Context(), signal)
			defer stop()
			directory := t.TempDir()
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestBlockedProcess$", "-test.timeout=1m")
			child.Env = append(os.Environ(), signalTestVariable+"="+filepath.Join(directory, "output.csv"))
			output, err := child.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, child.Start())
			_, err = output.Read(make([]byte, 1))
			require.NoError(t, err)
			require.NoError(t, child.Process.Signal(signal))
			require.NoError(t, child.Wait())
			entries, err := os.ReadDir(directory)
			require.NoError(t, err)
			assert.Empty(t, entries)
		})
	}
}

func TestCommandThatIgnoresASignalStillFails(t *testing.T) {
	err := runUntilSignal(func(ctx context.Context) error {
		assert.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
		<-ctx.Done()
		return nil
	})
	assert.ErrorIs(t, err, context.Canceled)
}
