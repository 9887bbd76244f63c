package simdbackend

import (
	"fmt"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
)

// executable is a compiled graph. Each concurrent execution has its own frame.
type executable struct {
	backend      *backend
	inputNames   []string
	inputShapes  []shapes.Shape
	outputShapes []shapes.Shape
	kernels      []func(*frame)
	outputs      []view
	arenaSize    int
	frames       sync.Pool
}

// frame is the memory of one execution.
type frame struct {
	arena  []float32
	inputs [][]float32
	// The kernels' arguments escape to the heap, so keeping them here avoids an allocation for each call.
	productOperands productOperands
	dotOperands     dotOperands
}

// compile runs all passes. An error is the reason to fall back to the Go backend.
func (b *backend) compile(graphName string, r *recorder) (*executable, error) {
	if r.signatureError != nil {
		return nil, r.signatureError
	}
	isBool := func(n *node) bool { return n.shape.DType == dtypes.Bool }
	if i := slices.IndexFunc(r.outputs, isBool); i >= 0 {
		return nil, fmt.Errorf("output %d has the unsupported type %s", i, dtypes.Bool)
	}
	p := newPlan(b.set)
	for _, n := range fuseNodes(r.nodes, r.outputs) {
		if n.op != compute.OpTypeParameter { // A parameter is copied on first use, and the table of a Gather never.
			p.resolveView(n)
		}
	}
	e := &executable{backend: b, inputNames: r.parameterNames}
	for _, n := range r.parameters {
		e.inputShapes = append(e.inputShapes, n.shape)
	}
	for _, n := range r.outputs {
		output := p.makeContiguous(p.resolveView(n))
		p.flushProducer(output.buffer)
		e.outputs = append(e.outputs, output)
		e.outputShapes = append(e.outputShapes, n.shape)
	}
	if p.maxBufferSize > maxElementCount {
		return nil, fmt.Errorf("a buffer of %d elements exceeds the limit of %d", p.maxBufferSize, maxElementCount)
	}

	e.arenaSize = p.allocateBuffers(e.outputs)
	for _, s := range p.steps {
		if s.loop != nil {
			s.kernel, s.description = s.loop.assemble(b.set)
		}
		e.kernels = append(e.kernels, s.kernel)
	}
	constants := p.constants // The closure must not keep the plan alive.
	e.frames.New = func() any { return &frame{arena: newArena(e.arenaSize, constants)} }
	b.logger.logCompilation(graphName, e, p.steps)
	return e, nil
}

func (e *executable) Finalize() {}

func (e *executable) Inputs() ([]string, []shapes.Shape) { return e.inputNames, e.inputShapes }

func (e *executable) Outputs() []shapes.Shape { return e.outputShapes }

func (e *executable) Execute(
	inputs []compute.Buffer, donate []bool, device compute.DeviceNum,
) ([]compute.Buffer, error) {
	if len(inputs) != len(e.inputShapes) {
		return nil, fmt.Errorf("the graph takes %d inputs, not %d", len(e.inputShapes), len(inputs))
	}
	f := e.frames.Get().(*frame)
	defer func() {
		f.inputs = nil
		e.frames.Put(f)
	}()
	for i, input := range inputs {
		if shape, err := input.Shape(); err != nil || !shape.Equal(e.inputShapes[i]) {
			return nil, fmt.Errorf("input %s has shape %v, not %v", e.inputNames[i], shape, e.inputShapes[i])
		}
		flat, err := input.Data()
		if err != nil {
			return nil, err
		}
		f.inputs = append(f.inputs, reinterpretAsFloat32(flat))
	}
	for _, kernel := range e.kernels {
		kernel(f)
	}
	var donated []compute.Buffer
	for i, isDonated := range donate {
		if isDonated {
			donated = append(donated, inputs[i])
		}
	}
	return e.copyOutputs(f, donated, device)
}

// copyOutputs reuses donated buffers of the right shape, which keeps a training loop from producing
// garbage on every call. It finalizes the others.
func (e *executable) copyOutputs(
	f *frame,
	donated []compute.Buffer,
	device compute.DeviceNum,
) ([]compute.Buffer, error) {
	outputs := make([]compute.Buffer, len(e.outputs))
	for i, outputShape := range e.outputShapes {
		var flat any
		var err error
		donorIndex := slices.IndexFunc(donated, func(b compute.Buffer) bool {
			shape, err := b.Shape()
			return err == nil && shape.Equal(outputShape)
		})
		if donorIndex >= 0 {
			outputs[i] = &wrappedBuffer{unwrapBuffer(donated[donorIndex]), e.backend}
			donated = slices.Delete(donated, donorIndex, donorIndex+1)
			flat, err = outputs[i].Data()
		} else {
			outputs[i], flat, err = e.backend.NewSharedBuffer(device, outputShape)
		}
		if err != nil {
			return nil, err
		}
		copy(reinterpretAsFloat32(flat), f.arena[e.outputs[i].index():])
	}
	for _, b := range donated {
		if err := b.Finalize(); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}
