package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/deepuq/deepuq/uqlib/model"
	"github.com/deepuq/deepuq/uqlib/table"
)

// predictWithModel predicts the table, and keeps the whole distribution of the scored target.
func (s *scoreCommand) predictWithModel(c *console) (input scoreInput, err error) {
	m, err := model.Load(s.Model)
	if err != nil {
		return input, err
	}
	t, err := table.Read(s.File, s.Format.options())
	if err != nil {
		return input, err
	}
	target, err := t.Column(s.Target)
	if err != nil {
		return input, err
	}
	targetIndex := slices.IndexFunc(m.Targets(), func(name string) bool {
		column, _ := t.Column(name) // It is nil if the table lacks that target.
		return column == target
	})
	if targetIndex < 0 {
		return input, fmt.Errorf("%s does not predict %q: set --target to one of %q", s.Model, target.Name, m.Targets())
	}
	for _, name := range m.Targets() {
		if !t.Has(name) { // Only the scored target is required.
			t, _ = t.WithColumns(table.NewFloatColumn(name, slices.Repeat([]float64{math.NaN()}, t.Len())))
		}
	}
	results, err := m.PredictLabeled(c.ctx, t, nil)
	if err != nil {
		return input, err
	}
	result := results[targetIndex]
	input = scoreInput{
		targetName:   target.Name,
		y:            result.Y,
		predictions:  result.Predictions,
		lower:        result.Lower,
		upper:        result.Upper,
		skippedCount: t.Len() - len(result.Y),
	}
	if s.By == "" {
		return input, nil
	}
	predictedColumns := map[string][]float64{
		model.MeanColumn:           result.Mean,
		model.SigmaAleatoricColumn: result.SigmaAleatoric,
		model.SigmaEpistemicColumn: result.SigmaEpistemic,
		model.SigmaTotalColumn:     result.SigmaTotal,
		model.OutsideColumn:        flagOutsideRows(result.Outside),
	}
	if values, ok := predictedColumns[strings.ToLower(s.By)]; ok && !t.Has(s.By) {
		input.by = binColumn{name: s.By, values: values}
		return input, nil
	}
	if err := input.by.appendChunk(t, s.By); err != nil {
		return input, err
	}
	input.by.keepRows(result.RowIndices)
	return input, nil
}

// flagOutsideRows returns 1 for each row with a reason to be outside the training data, and otherwise 0.
func flagOutsideRows(reasons []string) []float64 {
	flags := make([]float64, len(reasons))
	for row, reason := range reasons {
		if reason != "" {
			flags[row] = 1
		}
	}
	return flags
}
