package model

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"sync"

	"github.com/deepuq/deepuq/uqlib/table"
)

// The names of the columns that [Model.WritePredictions] always adds.
const (
	MeanColumn           = "mean"
	SigmaAleatoricColumn = "sigma_aleatoric"
	SigmaEpistemicColumn = "sigma_epistemic"
	SigmaTotalColumn     = "sigma_total"
	LowerColumn          = "lower"
	UpperColumn          = "upper"
	// OutsideColumn comes last. It is 1 for a row outside the training distribution, and otherwise 0.
	OutsideColumn = "outside_training"
)

// WriteSummary describes the output of [Model.WritePredictions].
type WriteSummary struct {
	RowCount int
	// MissingCount counts the rows with a missing input.
	MissingCount int
	// OutsideCount counts the rows outside the training distribution. FirstOutside names the first, with the reason.
	OutsideCount int
	FirstOutside string
	// Renamed holds the new names of the input's columns that had the name of an output.
	Renamed []string
}

func (s *WriteSummary) add(chunk WriteSummary) {
	s.RowCount += chunk.RowCount
	s.MissingCount += chunk.MissingCount
	s.OutsideCount += chunk.OutsideCount
	s.FirstOutside = cmp.Or(s.FirstOutside, chunk.FirstOutside)
	s.Renamed = chunk.Renamed
}

// WritePredictions streams the rows of in to out, in order and each followed by its predictions: mean, the three σ,
// lower, upper, any quantiles (q0.05, …) and samples (sample1, …), and [OutsideColumn]. With several targets, each
// target's names start with its own, as in mass_mean.
//
// It uses several cores, and holds only a few chunks in memory. It does not close out.
// After an error, the output is incomplete.
func (m *Model) WritePredictions(ctx context.Context, out *table.Writer, in *table.Reader, options *PredictOptions) (
	summary WriteSummary, err error,
) {
	const (
		maxWorkerCount     = 8
		maxChunkValueCount = 1 << 17
	)
	options = cmp.Or(options, &PredictOptions{})
	p, err := m.newPredictor(options)
	if err != nil {
		return summary, err
	}
	defer p.close()
	p.isSummaryOnly = true
	names := listOutputNames(options)
	in.LimitChunkRows(max(maxChunkValueCount/(len(names)*len(m.Targets())), 1))

	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer cancel()
	var pending []chan predictedChunk // In row order.
	var readErr error
	for nextRow := 0; readErr == nil || len(pending) > 0; {
		if readErr == nil && len(pending) <= min(runtime.GOMAXPROCS(0), maxWorkerCount) {
			var chunk *table.Table
			if chunk, readErr = in.Next(); readErr == nil {
				done, firstRow := make(chan predictedChunk, 1), nextRow
				workers.Go(func() { done <- p.predictChunk(ctx, chunk, firstRow, names) })
				pending = append(pending, done)
				nextRow += chunk.Len()
			}
			continue
		}
		next := <-pending[0]
		if pending = pending[1:]; next.err != nil {
			return summary, next.err
		}
		if err := out.Write(next.rows); err != nil {
			return summary, err
		}
		summary.add(next.summary)
	}
	if readErr != io.EOF { //nolint:errorlint // A wrapped EOF means a damaged file.
		return summary, readErr
	}
	return summary, nil
}

// listOutputNames names one target's columns, in the order of [Prediction.listOutputs].
func listOutputNames(options *PredictOptions) []string {
	names := []string{MeanColumn, SigmaAleatoricColumn, SigmaEpistemicColumn, SigmaTotalColumn, LowerColumn, UpperColumn}
	for _, probability := range options.Quantiles {
		names = append(names, "q"+strconv.FormatFloat(probability, 'f', -1, 64))
	}
	for index := range options.Samples {
		names = append(names, fmt.Sprint("sample", index+1))
	}
	return names
}

func (p Prediction) listOutputs() [][]float64 {
	outputs := [][]float64{p.Mean, p.SigmaAleatoric, p.SigmaEpistemic, p.SigmaTotal, p.Lower, p.Upper}
	return append(append(outputs, p.QuantileColumns...), p.SampleColumns...)
}

// predictedChunk is the output for one chunk of rows.
type predictedChunk struct {
	rows    *table.Table
	summary WriteSummary
	err     error
}

// predictChunk appends the output columns to chunk, which starts at the file's row index firstRow.
func (p *predictor) predictChunk(ctx context.Context, chunk *table.Table, firstRow int, names []string) predictedChunk {
	predictions, err := p.predict(ctx, chunk, firstRow)
	if err != nil {
		return predictedChunk{err: err}
	}
	var columns []*table.Column
	for _, prediction := range predictions {
		prefix := ""
		if len(predictions) > 1 {
			prefix = prediction.Target + "_"
		}
		for index, values := range prediction.listOutputs() {
			columns = append(columns, table.NewFloatColumn(prefix+names[index], values))
		}
	}
	summary := WriteSummary{RowCount: chunk.Len()}
	flags := make([]int64, chunk.Len())
	for row, reason := range predictions[0].Outside {
		if predictions[0].HasMissingInput[row] {
			summary.MissingCount++
		}
		if reason == "" {
			continue
		}
		flags[row] = 1
		if summary.OutsideCount++; summary.OutsideCount == 1 {
			summary.FirstOutside = fmt.Sprintf("%s: %s", chunk.Where(row), reason)
		}
	}
	var rows *table.Table
	rows, summary.Renamed = chunk.WithColumns(append(columns, table.NewIntegerColumn(OutsideColumn, flags))...)
	return predictedChunk{rows: rows, summary: summary}
}
