package casetest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

// runCommand runs $DEEPUQ_COMMAND, by default the deepuq of make build, and discards its output.
func runCommand(b *testing.B, args ...string) *os.ProcessState {
	command := exec.CommandContext(b.Context(), cmp.Or(os.Getenv("DEEPUQ_COMMAND"), "../../../bin/deepuq"), args...)
	require.NoError(b, command.Run(), "%v", command)
	return command.ProcessState
}

// measureCommand reports the CPU time and the peak resident memory of the command.
func measureCommand(b *testing.B, args ...string) {
	var state *os.ProcessState
	for b.Loop() {
		state = runCommand(b, args...)
	}
	maxRSS := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		maxRSS *= 1024 // macOS counts bytes, and Linux kibibytes.
	}
	b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), "CPU-s")
	b.ReportMetric(maxRSS/1e6, "MB")
}

func measureFit(b *testing.B, path string) {
	measureCommand(b, "fit", path, "--target", "y", "--out", filepath.Join(b.TempDir(), "model"))
}

func writeFriedman(b *testing.B, rowCount, inputCount int) string {
	return testtable.WriteCSV(b, formatHeader(inputCount), rowCount, 1, func(random *rand.Rand, _ int) []any {
		inputs, mean := drawFriedman(random, inputCount)
		return append(inputs, float32(mean+random.NormFloat64()))
	})
}

// BenchmarkPredict runs first, since a child process reports at least the peak memory of its parent.
func BenchmarkPredict(b *testing.B) {
	const inputCount = 20
	path, modelPath := writeFriedman(b, 1_000_000, inputCount), filepath.Join(b.TempDir(), "model")
	runCommand(b, "fit", writeFriedman(b, 1000, inputCount), "--target", "y", "--out", modelPath)
	measureCommand(b, "predict", modelPath, path)
}

func BenchmarkFitNumbers(b *testing.B) {
	for _, size := range [][2]int{{5000, 10}, {50_000, 10}, {5000, 100}} {
		b.Run(fmt.Sprintf("rows=%d/columns=%d", size[0], size[1]), func(b *testing.B) {
			measureFit(b, writeFriedman(b, size[0], size[1]))
		})
	}
}

func BenchmarkFitCategories(b *testing.B) {
	const rowCount, columnCount = 5000, 30
	for _, levelCount := range []int{50, 500} {
		b.Run(fmt.Sprint("levels=", levelCount), func(b *testing.B) {
			generate := func(random *rand.Rand, _ int) (fields []any) {
				y := random.NormFloat64()
				for column := range columnCount {
					level := random.IntN(levelCount)
					fields = append(fields, fmt.Sprint("c", level))
					y += 2 * math.Sin(float64(level*(column+1))) / float64(column+1)
				}
				return append(fields, y)
			}
			measureFit(b, testtable.WriteCSV(b, formatHeader(columnCount), rowCount, 1, generate))
		})
	}
}

func BenchmarkFitImages(b *testing.B) {
	measureFit(b, testtable.Blobs{Size: 32, Offsets: []float64{0}, Noise: 0.05}.Generate(b, 3000, 1).Path())
}
