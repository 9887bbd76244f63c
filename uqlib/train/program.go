package train

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"golang.org/x/sync/semaphore"

	"github.com/deepuq/deepuq/uqlib/backend"
)

// cpuSlots is shared by all the process's trainings and predictions. Its queue is FIFO,
// so members alternate epoch by epoch and no core idles while any has work.
var cpuSlots = semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))

func runWithCPUSlot(ctx context.Context, work func() error) error {
	if err := cpuSlots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer cpuSlots.Release(1)
	return work()
}

// program is a graph that is compiled for each shape of input that it meets.
type program struct {
	backend *backend.Backend
	exec    *graph.Exec
	// isShared is true for a program in programCache.
	isShared bool
}

func newProgram(b *backend.Backend, build func([]*graph.Node) []*graph.Node) (program, error) {
	exec, err := graph.NewExec(b.Compute, build)
	if err != nil {
		return program{}, err
	}
	return program{backend: b, exec: exec.SetMaxCache(-1)}, nil
}

// close frees the compiled graphs. Those of a shared program are left to the garbage collector.
func (p program) close() {
	if p.exec != nil && !p.isShared {
		p.exec.Finalize()
	}
}

// donatedTensor marks a tensor that a call consumes, so that the backend may reuse its memory.
type donatedTensor struct{ *tensors.Tensor }

// newDonatedTensor returns values as a tensor for one call.
func newDonatedTensor[T float32 | int32](values []T, dims ...int) donatedTensor {
	return donatedTensor{tensors.FromFlatDataAndDimensions(values, dims...)}
}

// call runs the program on tensors, donated or not.
func (p program) call(arguments ...any) (results []*tensors.Tensor, err error) {
	for i, argument := range arguments {
		if t, ok := argument.(donatedTensor); ok {
			if arguments[i], err = graph.DonateTensorBuffer(t.Tensor, p.backend.Compute, 0); err != nil {
				return nil, err
			}
		}
	}
	if results, err = p.exec.Call(arguments...); err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("the %s backend failed: %s", p.backend.Label(), cause)
	}
	return results, nil
}

// callForValues runs a program with one result, and returns that.
func (p program) callForValues(arguments ...any) ([]float32, error) {
	results, err := p.call(arguments...)
	if err != nil {
		return nil, err
	}
	defer freeTensors(results...)
	return tensors.CopyFlatData[float32](results[0])
}

// uploadPersistentTensor returns rows of the given width as a tensor that stays on the device between calls.
func uploadPersistentTensor(b *backend.Backend, values []float32, width int) (*tensors.Tensor, error) {
	buffer, err := b.Compute.BufferFromFlatData(0, values, shapes.Make(dtypes.Float32, len(values)/width, width))
	if err != nil {
		return nil, err
	}
	return tensors.FromBuffer(buffer)
}

// downloadTensors returns the tensors' values and frees them.
func downloadTensors(results []*tensors.Tensor) (values [][]float32, err error) {
	values = make([][]float32, len(results))
	for i, t := range results {
		if values[i], err = tensors.CopyFlatData[float32](t); err != nil {
			return nil, err
		}
	}
	freeTensors(results...)
	return values, nil
}

// freeTensors releases device memory ahead of the garbage collector, which does not see its size.
func freeTensors(all ...*tensors.Tensor) {
	for _, t := range all {
		if t != nil {
			_ = t.FinalizeAll() // What fails to be freed now is left to the garbage collector.
		}
	}
}
