package server

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const interruptedText = "Interrupted: the cell was interrupted"

func TestInterruptStopsACellAndAbortsTheQueue(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	k.mustExecute("x := 1")
	for _, code := range []string{
		"x = 2\nfmt.Println(`ready`)\ntime.Sleep(time.Hour)",
		"!echo ready; sleep 1000\nx = 3",
		// A program that handles the signal and then succeeds is interrupted too.
		"ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt)\nx = 4\nfmt.Println(`ready`)\n<-ctx.Done()",
	} {
		running, queued := k.submit(code), k.submit("x = 5")
		k.waitForText(running, "stream", "ready")
		k.interrupt()
		result := k.waitForResult(running)
		assert.Equal(t, "error", result.status, code)
		assert.Regexp(t, "(?s)^ready\n.*"+interruptedText+"$", result.text, code)
		assert.Equal(t, "aborted", k.waitForResult(queued).status)
	}
	assert.Equal(t, "1", k.mustExecute("x"))
}

func TestInterruptStopsABuild(t *testing.T) {
	t.Parallel()
	k := startKernel(t)
	directory := t.TempDir()
	wrapper, marker := filepath.Join(directory, "wrapper"), filepath.Join(directory, "linking")
	script := "#!/bin/sh\ncase \"$1 $2\" in *link\\ -o) touch " + marker + "; exec sleep 1000;; esac\nexec \"$@\"\n"
	require.NoError(t, os.WriteFile(wrapper, []byte(script), 0o700))
	k.mustExecute("%goflags -toolexec=" + wrapper)

	request := k.submit("println(`ran`)")
	k.waitUntil("the linker", func() bool {
		_, err := os.Stat(marker)
		return err == nil
	})
	require.NoError(t, k.process.Process.Signal(os.Interrupt))
	assert.Equal(t, cellResult{"error", interruptedText}, k.waitForResult(request))
	assert.Contains(t, k.mustExecute("%goflags \"\"\nprintln(`ran`)"), "ran")
}
