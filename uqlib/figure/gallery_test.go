package figure

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/score"
)

var galleryDirectory = flag.String("gallery", "", "existing directory in which to save each gallery figure")

// galleryFigure is a constructor of one kind of figure, with texts that it must draw.
type galleryFigure struct {
	build         func() Figure
	expectedTexts []string
}

// generateSigmaSamples returns 24 samples with the long left tails of real runs.
func generateSigmaSamples(rowCount int) (samples []SigmaSample) {
	rng := rand.New(rand.NewPCG(1, 1))
	for m, method := range []string{"Deep Ensemble (DE)", "Deep Evidential Regression (DER)"} {
		for r, row := range []string{"0D, output", "0D, input", "2D, output", "2D, input"} {
			for _, level := range []float64{0.01, 0.05, 0.1} {
				bias, logStd := []float64{1, 1, 1, 0.62}[r], []float64{0.04, 0.05, 0.08, 0.2}[r]
				mode := math.Hypot(level*bias*(1-0.1*float64(m)), 0.005*float64(r))
				samples = append(samples, SigmaSample{
					Panel: method, Row: row, SigmaY: level,
					TrueRMS: 0.97 * bias * level, PaperMean: 0.98 * mode, PaperStd: 1.5 * logStd * mode,
					Values: generateValues(rowCount, func(int) float64 {
						return mode * math.Exp(logStd*rng.NormFloat64()) * min(1, 0.4+5*rng.Float64())
					}),
				})
			}
		}
	}
	return samples
}

// generatePredictions returns Gaussian predictions whose residuals have the standard deviation errorScale·sigma.
func generatePredictions(rowCount int, errorScale float64) (y, mean, sigma []float64) {
	rng := rand.New(rand.NewPCG(2, 2))
	mean = generateValues(rowCount, func(int) float64 { return 2 * rng.Float64() })
	sigma = generateValues(rowCount, func(int) float64 { return 0.06 * math.Exp(0.3*rng.NormFloat64()) })
	y = generateValues(rowCount, func(i int) float64 { return mean[i] + errorScale*sigma[i]*rng.NormFloat64() })
	return y, mean, sigma
}

func addNoise(values []float64, std float64) []float64 {
	rng := rand.New(rand.NewPCG(3, 3))
	return generateValues(len(values), func(i int) float64 { return values[i] + std*rng.NormFloat64() })
}

func generateGalaxy(label string, noiseStd float64) Image {
	pixels := generateValues(32*32, func(i int) float64 {
		dx, dy := float64(i%32-16), float64(i/32-16)
		return 0.03 * math.Exp(-math.Hypot(dx+dy, 2*(dy-dx))/5)
	})
	return Image{Label: label, Pixels: addNoise(pixels, noiseStd)}
}

func buildFigure1() Figure {
	x := generateValues(100, func(i int) float64 { return float64(i) / 9.9 })
	y := generateValues(100, func(i int) float64 { return 0.2 * x[i] })
	return Figure1(
		Series{Label: "σ_y = 0.1", X: x, Y: addNoise(y, 0.1)},
		Series{Label: "σ_x = 0.5 → σ_y = 0.1", X: addNoise(x, 0.5), Y: y},
		generateGalaxy("σ_y = 0.1, y = 0.69", 0),
		generateGalaxy("σ_x = 0.003 → σ_y = 0.1", 0.003))
}

func buildLossFigure() Figure {
	var series []Series
	for member := range 10 {
		losses := generateValues(100, func(i int) float64 { return 1e-4 + 0.3*math.Exp(-float64(i)/float64(3+member)) })
		series = append(series, Series{Label: fmt.Sprint("member ", member+1), Y: addNoise(losses, 1e-5)})
	}
	axes := Axes{Title: "β-NLL, ν = 2", X: "Epoch", Y: "Validation MSE", LogY: true}
	return Lines(axes, append(series, HLine("σ_y²", 1e-4))...)
}

func buildPrimitivesFigure(samples []SigmaSample) Figure {
	x := generateValues(100, func(i int) float64 { return float64(i) / 9.9 })
	sine := generateValues(100, func(i int) float64 { return math.Sin(x[i]) })
	lower := generateValues(100, func(i int) float64 { return sine[i] - 0.4 })
	upper := generateValues(100, func(i int) float64 { return sine[i] + 0.4 + math.Pow(x[i]/9, 4) })
	var groups []Group
	var estimates []Estimate
	for _, s := range samples[:12] {
		label := fmt.Sprint("σ_y = ", s.SigmaY)
		ratios := generateValues(8, func(i int) float64 { return s.Values[i] / s.SigmaY })
		groups = append(groups, Group{s.Row, label, ratios})
		value := 0.85 + 0.05*ratios[0]
		estimates = append(estimates,
			Estimate{Category: s.Row, Label: label, Value: value, Lower: value - 0.01, Upper: value + 0.01})
	}
	return Grid(2,
		Lines(Axes{Title: "A toy", X: "x", Y: "y"},
			Interval("total", x, lower, upper).In(Orange),
			Band("aleatoric", x, sine, generateValues(100, func(int) float64 { return 0.15 }), 2).In(Blue),
			Series{Label: "data", X: x[:60], Y: addNoise(sine[:60], 0.15), Style: Points, Color: Grey},
			Series{Label: "mean", X: x, Y: sine, Color: Blue}),
		Lines(Axes{X: "Rows", Y: "σ_ep", LogX: true}, Series{
			X: []float64{1e2, 1e4, 1e6}, Y: []float64{3e-5, 2e-5, 1e-5}, Style: Points,
			Lower: []float64{2e-5, 1.5e-5, 9e-6}, Upper: []float64{4e-5, 2.5e-5, 1.1e-5},
		}),
		Strips(Axes{Title: "Variation over seeds", X: "σ_al / σ_y"}, groups, VLine("", 1)),
		ErrorBars(Axes{X: "Coverage"}, estimates, VLine("target", 0.9)))
}

func buildEdgeCaseFigure(sigma []float64) Figure {
	var logSpacedSamples []SigmaSample
	for _, level := range []float64{0.001, 0.03, 1} {
		values := generateValues(len(sigma), func(i int) float64 { return level * sigma[i] / 0.06 })
		logSpacedSamples = append(logSpacedSamples, SigmaSample{Row: "my_table", SigmaY: level, Values: values})
	}
	withOutliers := append([]float64{1e6, 3e4, 900}, sigma...)
	return Grid(2,
		SigmaAl(SigmaSample{SigmaY: 0.05, Values: withOutliers}),
		SigmaAl(logSpacedSamples...),
		SigmaAl(SigmaSample{SigmaY: 0.1, Values: []float64{0.1}}),
		Histogram(Axes{X: "σ_al² <b>&</b> $x_1$ 中"}, withOutliers, VLine("σ_y", 0.05)))
}

// newGallery returns every kind of figure, with rowCount rows in each large sample.
func newGallery(t testing.TB, rowCount int) map[string]galleryFigure {
	samples := generateSigmaSamples(rowCount)
	y, mean, sigma := generatePredictions(rowCount, 1.3)
	narrowPIT, err := score.PIT(y, mean, sigma)
	require.NoError(t, err)
	widePIT, err := score.PIT(generatePredictions(rowCount, 0.6))
	require.NoError(t, err)
	trueSigma := addNoise(sigma, 0.003)
	galaxies := []Image{generateGalaxy("clean", 0), generateGalaxy("low", 0.0003), generateGalaxy("high", 0.003)}
	return map[string]galleryFigure{
		"figure1": {buildFigure1, []string{"(a) 0D, output noise", "(d) 2D, input noise"}},
		"figure2": {
			func() Figure { return SigmaAl(samples...) },
			[]string{"Deep Ensemble (DE)", "Deep Evidential Regression (DER)", "2D, input", "true σ (RMS)"},
		},
		"run":        {func() Figure { return SigmaAl(samples[11]) }, []string{"mean ± std", "the paper's"}},
		"edge-cases": {func() Figure { return buildEdgeCaseFigure(sigma) }, []string{"my_table", "Density"}},
		"images":     {func() Figure { return Images(galaxies...) }, []string{"clean", "high", "0.02"}},
		"losses":     {buildLossFigure, []string{"β-NLL, ν = 2", "member 10", "Validation MSE", "Epoch"}},
		"primitives": {
			func() Figure { return buildPrimitivesFigure(samples) },
			[]string{"A toy", "aleatoric", "Variation over seeds", "target"},
		},
		"diagnostics": {
			func() Figure { return Diagnostics(y, mean, sigma) },
			[]string{"Calibration", "Standardised errors", "90% interval", "RMSE by bin", "largest error first"},
		},
		"comparison": {
			func() Figure {
				curves := CalibrationCurves(
					Predictions{Label: "narrow", PIT: narrowPIT}, Predictions{Label: "wide", PIT: widePIT})
				return Grid(2, curves, SigmaVsTrue(trueSigma, sigma))
			},
			[]string{"Expected coverage", "True σ", "equal"},
		},
	}
}

// forEachGalleryFigure runs check as a subtest on each figure of the gallery.
func forEachGalleryFigure(t *testing.T, check func(t *testing.T, f Figure, expectedTexts []string)) {
	for name, entry := range newGallery(t, 5000) {
		t.Run(name, func(t *testing.T) { check(t, entry.build(), entry.expectedTexts) })
	}
}

func TestSaveGallery(t *testing.T) {
	if *galleryDirectory == "" {
		t.Skip("-gallery is not set")
	}
	for name, entry := range newGallery(t, 5000) {
		for _, extension := range []string{".png", ".svg", ".pdf"} {
			require.NoError(t, entry.build().Save(filepath.Join(*galleryDirectory, name+extension)))
		}
	}
}

// benchmarkGallery times a redraw of each figure, from samples of 100,000 values to the output of render.
func benchmarkGallery(b *testing.B, render func(Figure) ([]byte, error)) {
	for name, entry := range newGallery(b, 100_000) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := render(entry.build())
				require.NoError(b, err)
			}
		})
	}
}
