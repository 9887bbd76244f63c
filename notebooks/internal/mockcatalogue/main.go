// Command mockcatalogue writes the two simulated galaxy catalogues of notebook 13 into the directory data.
//
// A spectrum is a power law with one break: the 4000 Å break of a nearby galaxy, or the Lyman break of a distant one.
// Both can fall between the same two filters, so the redshift's posterior can have two peaks.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"path/filepath"

	"github.com/deepuq/deepuq/internal/atomicfile"
)

// catalogue describes one file.
type catalogue struct {
	fileName            string
	seed                uint64
	firstID             int
	objectCount         int
	maxObservationCount int
}

var catalogues = []catalogue{
	{fileName: "galaxies.csv", seed: 1, firstID: 1, objectCount: 2000, maxObservationCount: 3},
	{fileName: "new_galaxies.csv", seed: 2, firstID: 2001, objectCount: 1500, maxObservationCount: 1},
}

// filters holds each central wavelength in nm, and the magnitude with a typical signal-to-noise ratio of 5.
var filters = []struct {
	name                      string
	wavelength, limitingDepth float64
}{{"u", 365, 24.2}, {"g", 475, 25.3}, {"r", 620, 25.2}, {"i", 750, 24.7}}

const (
	distantFraction     = 0.3
	balmerWavelength    = 400.0 // At rest, in nm.
	lymanWavelength     = 121.6
	referenceWavelength = 750.0
	breakWidth          = 45.0 // In nm; mostly the width of a filter.
	depthScatter        = 0.3  // Between observations, in magnitudes.
	minSignalToNoise    = 2
	calibrationError    = 0.02 // In magnitudes.
	nonDetection        = 99
)

type galaxy struct {
	redshift float64
	// magnitude is that of the power law at referenceWavelength, and slope its change per e-folding of the frequency.
	magnitude, slope float64
	// breakWavelength is as observed, in nm. Below it, the galaxy is fainter by breakDepth magnitudes.
	breakWavelength, breakDepth float64
}

func drawGalaxy(random *rand.Rand) galaxy {
	g := galaxy{slope: 0.5 + 0.15*random.NormFloat64()}
	if random.Float64() < distantFraction {
		g.redshift = 2.4 + 1.6*random.Float64()
		g.magnitude = 22.9 + 0.5*random.NormFloat64()
		g.breakWavelength = lymanWavelength * (1 + g.redshift)
		g.breakDepth = 1.9 + 0.3*random.NormFloat64()
		return g
	}
	g.redshift = 0.05 + 0.45*(random.Float64()+random.Float64())
	g.magnitude = 21.4 + 1.5*g.redshift + 0.7*random.NormFloat64()
	g.breakWavelength = balmerWavelength * (1 + g.redshift)
	g.breakDepth = 1.5 + 0.25*random.NormFloat64()
	return g
}

func (g galaxy) computeMagnitude(wavelength float64) float64 {
	absorption := g.breakDepth / (1 + math.Exp((wavelength-g.breakWavelength)/breakWidth))
	return g.magnitude + g.slope*math.Log(referenceWavelength/wavelength) + absorption
}

// formatMeasurement returns a noisy magnitude and its error as two CSV fields.
func formatMeasurement(random *rand.Rand, magnitude, limitingDepth float64) string {
	signalToNoise := 5*math.Pow(10, 0.4*(limitingDepth-magnitude)) + random.NormFloat64()
	if signalToNoise < minSignalToNoise {
		return fmt.Sprintf("%d,%[1]d", nonDetection)
	}
	measured := limitingDepth - 2.5*math.Log10(signalToNoise/5) + calibrationError*random.NormFloat64()
	return fmt.Sprintf("%.2f,%.2f", measured, math.Hypot(2.5/math.Ln10/signalToNoise, calibrationError))
}

func (c catalogue) generateCSV() []byte {
	random := rand.New(rand.NewPCG(c.seed, 0))
	content := []byte("object_id")
	for _, filter := range filters {
		content = fmt.Appendf(content, ",%s,%[1]s_err", filter.name)
	}
	content = append(content, ",redshift\n"...)
	for index := range c.objectCount {
		g := drawGalaxy(random)
		for range 1 + random.IntN(c.maxObservationCount) {
			content = fmt.Appendf(content, "G%04d", c.firstID+index)
			depthOffset := depthScatter * random.NormFloat64()
			for _, filter := range filters {
				magnitude := g.computeMagnitude(filter.wavelength)
				content = fmt.Appendf(content, ",%s", formatMeasurement(random, magnitude, filter.limitingDepth+depthOffset))
			}
			content = fmt.Appendf(content, ",%.3f\n", g.redshift)
		}
	}
	return content
}

func main() {
	for _, c := range catalogues {
		if err := atomicfile.WriteBytes(filepath.Join("data", c.fileName), c.generateCSV()); err != nil {
			log.Fatal(err)
		}
	}
}
