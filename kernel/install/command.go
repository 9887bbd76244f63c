package install

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// terminationTimeout is the time between the SIGTERM and the SIGKILL of a cancelled command.
const terminationTimeout = 15 * time.Second

// newCommand prepares a program that is terminated when ctx ends. env adds to this process's environment.
func newCommand(ctx context.Context, directory string, env []string, program string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir = directory
	command.Env = append(os.Environ(), env...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = terminationTimeout
	return command
}

// runCommand returns a program's standard output. A failure's error ends with the last lines of its standard error.
func runCommand(
	ctx context.Context,
	directory string,
	env []string,
	program string,
	arguments ...string,
) (string, error) {
	var stderr bytes.Buffer
	command := newCommand(ctx, directory, env, program, arguments...)
	command.Stderr = &stderr
	output, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		const maxLineCount = 4
		lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
		lastLines := strings.Join(lines[max(0, len(lines)-maxLineCount):], "; ")
		return "", fmt.Errorf("%s %s: %s", filepath.Base(program), arguments[0], cmp.Or(lastLines, err.Error()))
	}
	return strings.TrimSpace(string(output)), nil
}
