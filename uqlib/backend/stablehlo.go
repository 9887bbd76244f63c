package backend

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/gomlx/gomlx/core/graph"
	"k8s.io/klog/v2"
)

// go-xla exposes a program's text only in its log, at this verbosity and after this prefix.
const (
	stableHLOVerbosity = "2"
	stableHLOPrefix    = "StableHLO program:\n"
)

// logMutex guards the process-wide settings of klog.
var logMutex sync.Mutex

// StableHLO returns the program that XLA compiles for the graph of build, which it runs once on inputs. Those are
// tensors or Go values, as for [graph.Exec.Call]. b must be an XLA backend.
// No other goroutine may compile a graph during the call.
func (b *Backend) StableHLO(build func(inputs []*graph.Node) []*graph.Node, inputs ...any) (string, error) {
	if !strings.HasPrefix(b.label, "xla:") {
		return "", fmt.Errorf("the %s backend does not use StableHLO: open xla:cpu or xla:cuda", b.label)
	}
	exec, err := graph.NewExec(b.Compute, build)
	if err != nil {
		return "", err
	}
	defer exec.Finalize()

	log, err := captureVerboseLog(func() error {
		_, err := exec.WithName("program").Call(inputs...)
		return err
	})
	if err != nil {
		return "", errors.New(formatFirstLine(err))
	}
	const moduleEnd = "\n}"
	_, afterPrefix, _ := strings.Cut(log, stableHLOPrefix)
	module, _, found := strings.Cut(afterPrefix, moduleEnd)
	if !found {
		return "", errors.New("go-xla logged no StableHLO program")
	}
	return module + moduleEnd, nil
}

// captureVerboseLog returns what klog writes during run, and then restores its settings.
func captureVerboseLog(run func() error) (string, error) {
	logMutex.Lock()
	defer logMutex.Unlock()
	defer klog.CaptureState().Restore()

	var log strings.Builder
	klog.LogToStderr(false)
	klog.SetOutput(io.Discard)
	klog.SetOutputBySeverity("INFO", &log)
	if err := new(klog.Level).Set(stableHLOVerbosity); err != nil {
		return "", err
	}
	err := run()
	return log.String(), err
}
