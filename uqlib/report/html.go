package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"math"
	"slices"

	"github.com/deepuq/deepuq/uqlib/figure"
	"github.com/deepuq/deepuq/uqlib/score"
)

//go:embed report.html
var pageTemplate string

// page is the data of pageTemplate. The tables escape their own cells.
type page struct {
	Title, Verdict, Note, By, BinNote string
	Table, BinTable                   template.HTML
	Plots                             []plot
}

type plot struct {
	Source       template.URL
	Alt, Caption string
	Width        int
}

type captionedFigure struct {
	figure  figure.Figure
	caption string
}

// WriteHTML writes the report as one page, with no script and no external resource.
func (r *Report) WriteHTML(w io.Writer) error {
	table, note, err := r.Table()
	if err != nil {
		return err
	}
	content := page{Title: r.title, Verdict: r.Verdict(), Table: template.HTML(table.HTML()), Note: note}
	if r.Bins != nil {
		content.By = r.By
		content.BinTable = template.HTML(r.BinTable().HTML())
		content.BinNote = binNote
	}
	for _, item := range r.drawFigures() {
		png, err := item.figure.PNG()
		if err != nil {
			return err
		}
		width, _ := item.figure.Size()
		content.Plots = append(content.Plots, plot{
			Source:  template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png)),
			Alt:     item.figure.AltText(),
			Caption: item.caption,
			Width:   width,
		})
	}
	layout, err := template.New("report").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return layout.Execute(w, content)
}

func (r *Report) drawFigures() []captionedFigure {
	mean, sigma := r.predictions.Mean, r.predictions.SigmaTotal
	pit := r.evaluation.PIT()
	figures := []captionedFigure{
		{figure.CalibrationOf(pit), "Calibrated intervals follow the diagonal. Below it, they are too narrow."},
		{figure.PITHistogramOf(pit), "Flat is right. A U means too narrow, a peak too wide, and a slope a bias."},
		{figure.SigmaVsError(r.y, mean, sigma), "The binned RMSE should lie on the diagonal, for small σ and for large."},
		{figure.Sparsification(r.y, mean, sigma), "The closer the curves, the better σ identifies the worst predictions."},
	}
	if r.predictions.IsMixture {
		figures = append(figures, captionedFigure{drawNormalScores(pit), "Calibrated tails follow the standard Gaussian."})
	} else {
		figures = append(figures,
			captionedFigure{figure.StandardizedErrors(r.y, mean, sigma), "Residuals in units of σ should follow the curve."},
			captionedFigure{figure.OrderedIntervals(r.y, mean, sigma), "Nine residuals in ten should lie in their interval."})
	}
	if r.Bins != nil {
		figures = slices.Insert(figures, 0, captionedFigure{
			r.drawBinCoverage(), "Each bar, two standard errors to either side, should cross the dashed line.",
		})
	}
	return figures
}

// drawNormalScores draws Φ⁻¹(PIT), which generalizes the standardized residual to any distribution.
func drawNormalScores(pit []float64) figure.Figure {
	const maxScore, curveLimit = 7, 4 // Beyond maxScore, the PIT has no precision left.
	scores := make([]float64, len(pit))
	for row, probability := range pit {
		scores[row] = max(-maxScore, min(score.HalfWidth(2*probability-1), maxScore))
	}
	curve := figure.Curve("standard Gaussian", -curveLimit, curveLimit, func(z float64) float64 {
		return math.Exp(-z*z/2) / math.Sqrt(2*math.Pi)
	})
	return figure.Histogram(figure.Axes{Title: "Normal scores", X: "Gaussian quantile of the PIT"}, scores, curve)
}

func (r *Report) drawBinCoverage() figure.Figure {
	var estimates []figure.Estimate
	for _, bin := range r.Bins {
		margin := computeCoverageMargin(bin.Rows)
		estimates = append(estimates, figure.Estimate{
			Category: bin.Label,
			Value:    bin.Coverage90,
			Lower:    max(bin.Coverage90-margin, 0),
			Upper:    min(bin.Coverage90+margin, 1),
		})
	}
	axes := figure.Axes{Title: "Coverage by " + r.By, X: "Coverage of 90% intervals"}
	return figure.ErrorBars(axes, estimates, figure.VLine("Nominal", nominalCoverage))
}
