package model

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/score"
	"github.com/deepuq/deepuq/uqlib/train"
)

// Summary describes a fit.
type Summary struct {
	// Rows counts the rows that were used, and ExcludedRows those without a target value or with a weight of 0.
	Rows         int `json:"rows"`
	ExcludedRows int `json:"left_out"`
	// Folds has an entry for each fold of the cross-validation.
	Folds []FoldSize `json:"folds"`
	// IsForwardValidated reports that each fold trained only on rows earlier than its held-out rows.
	IsForwardValidated bool `json:"forward,omitempty"`
	// CalibrationRows is the row count of [Options.Calibration], or 0 without it.
	CalibrationRows int `json:"calibration_rows,omitempty"`
	// Method is a name for [method.Parse], and Backend one for [backend.Open].
	Method  string `json:"method"`
	Backend string `json:"backend"`
	// Networks is the number of networks that predict, and Steps the length of each one's training.
	Networks int `json:"networks"`
	Steps    int `json:"steps"`
	// Architecture describes the networks' inputs and layers.
	Architecture string `json:"architecture"`
	// HeldOut has an entry for each target.
	HeldOut []HeldOut `json:"held_out"`
	// Notes name every column and row that was excluded or not used as it stands.
	Notes []string `json:"notes,omitempty"`
}

// FoldSize holds the sizes of a fold's two disjoint sets of rows.
type FoldSize struct {
	Training int `json:"training"`
	HeldOut  int `json:"held_out"`
}

// HeldOut scores a target on held-out rows. Each row is predicted by networks that did not train on it, and
// calibrated by other rows.
type HeldOut struct {
	Target   string `json:"target"`
	RowCount int    `json:"rows"`
	// Scores are those of the Gaussian with Mean and SigmaTotal, except NLL, which is the whole distribution's.
	Scores score.Scores `json:"scores"`
	// IntervalCoverage is the fraction of the rows inside their 90% interval.
	IntervalCoverage float64 `json:"interval_coverage"`
	// Y, Mean, SigmaTotal and PIT hold the rows behind the scores, for plots. Model format 1 did not store them.
	Y          []float64 `json:"y,omitempty"`
	Mean       []float64 `json:"mean,omitempty"`
	SigmaTotal []float64 `json:"sigma_total,omitempty"`
	PIT        []float64 `json:"pit,omitempty"`
}

// String reports the row counts, the training and the networks, on a line each.
func (s Summary) String() string {
	heldOutCount := 0
	for _, fold := range s.Folds {
		heldOutCount += fold.HeldOut
	}
	text := fmt.Sprintf("%d rows: %d held out, over %d folds", s.Rows, heldOutCount, len(s.Folds))
	if len(s.Folds) == 1 {
		text = fmt.Sprintf("%d rows: %d held out", s.Rows, heldOutCount)
	}
	if s.IsForwardValidated {
		text += ", forward in time"
	}
	if s.CalibrationRows > 0 {
		text += fmt.Sprintf("; %d further rows for calibration", s.CalibrationRows)
	}
	return text + fmt.Sprintf(".\n%d networks (%s) trained for %d steps on the %s backend.\nNetwork: %s.",
		s.Networks, s.Method, s.Steps, s.Backend, s.Architecture)
}

// Table returns the main held-out scores, with a row for each target.
func (s Summary) Table() figure.Table {
	t := figure.Table{
		Title:  "Held-out scores",
		Header: []string{"Target", "Rows", "RMSE", "RMS σ_total", "NLL", "Coverage of 90% intervals"},
	}
	for _, h := range s.HeldOut {
		t.Rows = append(t.Rows, []string{
			h.Target, strconv.Itoa(h.RowCount), fmt.Sprintf("%.4g", h.Scores.RMSE), fmt.Sprintf("%.4g", h.Scores.Sharpness),
			fmt.Sprintf("%.3f", h.Scores.NLL), fmt.Sprintf("%.1f%%", 100*h.IntervalCoverage),
		})
	}
	return t
}

// describeNetwork returns [Summary.Architecture].
func describeNetwork(networks *train.Ensemble, e embedding) string {
	a := networks.Architecture
	var widths []string
	for _, width := range a.Hidden {
		widths = append(widths, strconv.Itoa(width))
	}
	dense := "dense layers of " + strings.Join(widths, ", ") + " units"
	projection := e.Projection
	if projection == nil {
		projection = networks.Scaling.Projection
	}
	switch {
	case len(a.Trunk) > 0 && a.Features > 0:
		return fmt.Sprintf("%d convolutions, then %d table inputs joined, then %s", len(a.Trunk), a.Features, dense)
	case len(a.Trunk) > 0:
		return fmt.Sprintf("%d convolutions, then %s", len(a.Trunk), dense)
	case projection != nil:
		return fmt.Sprintf("%s, on %d inputs of which %d are the images' principal components",
			dense, a.RowWidth(), len(projection.Columns)-1)
	case e.Bins != nil:
		return fmt.Sprintf("%s, on %d inputs of which %d are quantile bins", dense, a.RowWidth(), e.binCount())
	}
	return fmt.Sprintf("%s, on %d inputs", dense, a.RowWidth())
}
