// Package model fits calibrated predictive distributions to your own table, with no tuning.
//
// [Fit] turns a table into a [Model], which predicts for other tables and is saved as one file. The model holds the
// column encoders, the networks and their calibration.
package model

import (
	"strings"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/internal/preprocess"
	"github.com/deepuq/deepuq/uqlib/predict"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Model predicts targets from the columns of a table. It is immutable plain data, so goroutines may share it.
type Model struct {
	// Summary describes the fit and its held-out scores.
	Summary Summary

	pipeline  *preprocess.Pipeline
	embedding embedding
	networks  *train.Ensemble
	targets   []target
}

// target is a predicted column. The networks and the calibration work on its transformed values.
type target struct {
	Name        string              `json:"name"`
	Transform   predict.Transform   `json:"transform"`
	Calibration predict.Calibration `json:"calibration"`
	// Version1 is set for a model migrated from format 1, whose predictions are Gaussian.
	Version1 *foldPooling `json:"version1,omitempty"`
}

// Targets returns the names of the predicted columns.
func (m *Model) Targets() (names []string) {
	for _, t := range m.targets {
		names = append(names, t.Name)
	}
	return names
}

// Inputs returns the names of the columns that prediction requires.
func (m *Model) Inputs() []string { return m.pipeline.InputNames() }

// String returns the summary and its notes.
func (m *Model) String() string {
	return strings.Join(append([]string{m.Summary.String()}, m.Summary.Notes...), "\n")
}

// Table returns the held-out scores.
func (m *Model) Table() figure.Table { return m.Summary.Table() }
