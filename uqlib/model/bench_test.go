//go:build unix

package model

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/table"
)

// writeFriedmanCSV writes Friedman's function of five of the columns, with noise that grows with a sixth.
func writeFriedmanCSV(b *testing.B, rowCount, columnCount int) string {
	var header strings.Builder
	for j := range columnCount {
		fmt.Fprint(&header, "x", j, ",")
	}
	return testtable.WriteCSV(b, header.String()+"y", rowCount, 1, func(r *rand.Rand, _ int) (fields []any) {
		x := make([]float64, columnCount)
		for j := range x {
			x[j] = math.Round(1e6*r.Float64()) / 1e6
			fields = append(fields, x[j])
		}
		mean := 10*math.Sin(math.Pi*x[0]*x[1]) + 20*(x[2]-0.5)*(x[2]-0.5) + 10*x[3] + 5*x[4]
		return append(fields, mean+(0.5+x[5])*r.NormFloat64())
	})
}

func readTable(b *testing.B, path string) *table.Table {
	rows, err := table.Read(path, nil)
	require.NoError(b, err)
	return rows
}

func fitWithDefaults(b *testing.B, rows *table.Table) *Model {
	m, err := Fit(b.Context(), rows, Options{Targets: []string{"y"}})
	require.NoError(b, err)
	return m
}

// loopWithCPUTime runs the benchmark's loop, and also reports the process's CPU time.
func loopWithCPUTime(b *testing.B, run func()) {
	getCPUTime := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start := getCPUTime()
	for b.Loop() {
		run()
	}
	b.ReportMetric((getCPUTime()-start).Seconds()/float64(b.N), "cpu-s/op")
}

func BenchmarkFitTable(b *testing.B) {
	for _, size := range [][2]int{{500, 20}, {5000, 20}, {50_000, 20}, {5000, 200}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			rows := readTable(b, writeFriedmanCSV(b, size[0], size[1]))
			loopWithCPUTime(b, func() { fitWithDefaults(b, rows) })
		})
	}
}

// BenchmarkFitImages fits the width of a blob at a random position, which needs convolutions.
func BenchmarkFitImages(b *testing.B) {
	const side = 32
	rows := generateImageTable(b, 3000, side, 1, func(r *rand.Rand, pixels []float32) float64 {
		centerX, centerY := side*(0.25+r.Float64()/2), side*(0.25+r.Float64()/2)
		width, peak := 1+2*r.Float64(), 0.5+r.Float64()
		for i := range pixels {
			radius := math.Hypot(float64(i%side)-centerX, float64(i/side)-centerY) / width
			pixels[i] = float32(peak*math.Exp(-radius*radius/2) + 0.1*r.NormFloat64())
		}
		return 10 * width
	})
	loopWithCPUTime(b, func() { fitWithDefaults(b, rows) })
}

// BenchmarkWritePredictions streams a million rows of 20 columns from CSV to CSV.
func BenchmarkWritePredictions(b *testing.B) {
	path := writeFriedmanCSV(b, 1_000_000, 20)
	for _, rowCount := range []int{1000, 5000} {
		b.Run(fmt.Sprint("trainedOn", rowCount), func(b *testing.B) {
			m := fitWithDefaults(b, readTable(b, writeFriedmanCSV(b, rowCount, 20)))
			loopWithCPUTime(b, func() {
				in, err := table.Open(path, nil)
				require.NoError(b, err)
				_, err = m.WritePredictions(b.Context(), table.NewCSVWriter(io.Discard), in, nil)
				require.NoError(b, err)
				require.NoError(b, in.Close())
			})
		})
	}
}
