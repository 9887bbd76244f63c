package simdbackend

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
)

// CheckProcessor returns the reason why the kernels cannot run on this processor, or nil if they can.
func CheckProcessor() error {
	_, err := selectInstructionSet()
	return err
}

// Wrap adds the kernels to the Go backend. It returns plain and false if [CheckProcessor] fails.
func Wrap(plain compute.Backend) (compute.Backend, bool) {
	set, err := selectInstructionSet()
	if err != nil {
		return plain, false
	}
	return &backend{Backend: plain, set: set, logger: newDebugLogger()}, true
}

type backend struct {
	compute.Backend
	set    *instructionSet
	logger debugLogger
}

// ConvolutionBatchSize returns the number of images that this backend convolves fastest. With the
// batch as the innermost axis, each pixel is then one cache line, and a layer stays in the L2 cache.
func (b *backend) ConvolutionBatchSize() int { return maxLaneCount }

func (b *backend) Builder(name string) compute.Builder {
	plain := b.Backend.Builder(name)
	wrapped := &builder{Builder: plain, backend: b}
	wrapped.main = newRecorder(plain.Main(), wrapped)
	return wrapped
}

func (b *backend) BufferFromFlatData(device compute.DeviceNum, flat any, shape shapes.Shape) (compute.Buffer, error) {
	plain, err := b.Backend.BufferFromFlatData(device, flat, shape)
	return &wrappedBuffer{plain, b}, err
}

func (b *backend) NewSharedBuffer(device compute.DeviceNum, shape shapes.Shape) (compute.Buffer, any, error) {
	plain, flat, err := b.Backend.NewSharedBuffer(device, shape)
	return &wrappedBuffer{plain, b}, flat, err
}

// wrappedBuffer reports the wrapper as its backend. Otherwise GoMLX would copy it on every call.
type wrappedBuffer struct {
	compute.Buffer
	backend *backend
}

func (b *wrappedBuffer) Backend() compute.Backend { return b.backend }

func unwrapBuffer(b compute.Buffer) compute.Buffer {
	if wrapped, ok := b.(*wrappedBuffer); ok {
		return wrapped.Buffer
	}
	return b
}

type builder struct {
	compute.Builder
	backend *backend
	main    *recorder
}

func (b *builder) Main() compute.Function { return b.main }

func (b *builder) Compile() (compute.Executable, error) {
	compiled, reason := b.backend.compile(b.Name(), b.main)
	if reason == nil {
		return compiled, nil
	}
	b.backend.logger.logFallback(b.Name(), reason)
	plain, err := b.Builder.Compile()
	return &fallbackExecutable{plain, b.backend}, err
}

// fallbackExecutable runs a graph on the Go backend.
type fallbackExecutable struct {
	compute.Executable
	backend *backend
}

func (e *fallbackExecutable) Execute(
	inputs []compute.Buffer, donate []bool, device compute.DeviceNum,
) ([]compute.Buffer, error) {
	plainInputs := make([]compute.Buffer, len(inputs))
	for i, input := range inputs {
		plainInputs[i] = unwrapBuffer(input)
	}
	outputs, err := e.Executable.Execute(plainInputs, donate, device)
	for i, output := range outputs {
		outputs[i] = &wrappedBuffer{output, e.backend}
	}
	return outputs, err
}
