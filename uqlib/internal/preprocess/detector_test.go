package preprocess

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
	"github.com/deepuq/deepuq/uqlib/table"
)

func computeFlaggedFraction(t *testing.T, p *Pipeline, rows *table.Table) float64 {
	t.Helper()
	flagged := slices.DeleteFunc(p.FindOutside(readInputs(t, p, rows)), func(reason string) bool { return reason == "" })
	return float64(len(flagged)) / float64(rows.Len())
}

// generateColumns returns a table whose first input comes from drawFirst, and the others and y from drawOther.
func generateColumns(
	t testing.TB, rowCount, inputCount int, seed uint64, drawFirst, drawOther func(*rand.Rand) float64,
) *table.Table {
	header := "y"
	for j := range inputCount {
		header += "," + string(rune('a'+j))
	}
	return testtable.Generate(t, header, rowCount, seed, func(random *rand.Rand, _ int) []any {
		fields := []any{random.Float64(), drawFirst(random)}
		for range inputCount - 1 {
			fields = append(fields, drawOther(random))
		}
		return fields
	})
}

func TestAboutOnePercentOfOrdinaryRowsAreFlagged(t *testing.T) {
	for name, draw := range map[string]func(*rand.Rand) float64{
		"uniform":   (*rand.Rand).Float64,
		"normal":    (*rand.Rand).NormFloat64,
		"lognormal": func(random *rand.Rand) float64 { return math.Exp(1.5 * random.NormFloat64()) },
	} {
		for _, size := range [][2]int{{100, 10}, {1000, 3}, {1000, 20}} {
			p := prepareTable(t, generateColumns(t, size[0], size[1], 1, draw, draw), Options{}).Pipeline
			fraction := computeFlaggedFraction(t, p, generateColumns(t, 3000, size[1], 2, draw, draw))
			t.Log(name, size, fraction)
			// A quantile of n rows has a coverage with a standard error of about 0.1/√n.
			assert.Less(t, fraction, 0.012+0.3/math.Sqrt(float64(size[0])), "%s %v", name, size)
		}
	}
}

func TestGapsAndEdgesAreFlagged(t *testing.T) {
	drawBetween := func(low, high float64) func(*rand.Rand) float64 {
		return func(random *rand.Rand) float64 { return low + (high-low)*random.Float64() }
	}
	drawAroundGap := func(random *rand.Rand) float64 { return drawBetween(1, 3)(random) * float64(2*random.IntN(2)-1) }
	for _, inputCount := range []int{1, 10} {
		p := prepareTable(t, generateColumns(t, 1000, inputCount, 1, drawAroundGap, drawBetween(0, 1)), Options{}).Pipeline
		for _, interval := range [][2]float64{{-1, 1}, {3, 4.5}, {-4.5, -3}} {
			rows := generateColumns(t, 1000, inputCount, 2, drawBetween(interval[0], interval[1]), drawBetween(0, 1))
			assert.Greater(t, computeFlaggedFraction(t, p, rows), 0.9, "%d inputs, %v", inputCount, interval)
		}
	}
}

func TestHoleInTwoDimensionsIsFlagged(t *testing.T) {
	rows := testtable.Generate(t, "a,b,y", 1000, 1, func(random *rand.Rand, _ int) []any {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		radius := 1 + random.Float64()
		return []any{radius * sin, radius * cos, random.Float64()}
	})
	p := prepareTable(t, rows, Options{}).Pipeline
	in := readInputs(t, p, testtable.Parse(t, "a,b", "0,0", "1,1"))
	assert.Equal(t, []string{"it is far from every training row", ""}, p.FindOutside(in))
}

func TestValuesThatNeverOccurTogetherAreFlagged(t *testing.T) {
	rows := testtable.Generate(t, "a,b,y", 1000, 1, func(random *rand.Rand, _ int) []any {
		a := random.NormFloat64()
		return []any{a, a + 0.1*random.NormFloat64(), random.NormFloat64()}
	})
	p := prepareTable(t, rows, Options{}).Pipeline
	in := readInputs(t, p, testtable.Parse(t, "a,b", "1,1", "1,-1"))
	assert.Equal(t, []string{"", "its values never occur together"}, p.FindOutside(in))
}

func TestShiftedImagesAreFlagged(t *testing.T) {
	ordinary := testtable.Blobs{Size: 24, Offsets: []float64{0}, Noise: 0.05}
	p := prepareTable(t, ordinary.Generate(t, 600, 1), Options{}).Pipeline
	assert.Less(t, computeFlaggedFraction(t, p, ordinary.Generate(t, 1000, 2)), 0.025)
	for name, shifted := range map[string]testtable.Blobs{
		"blank":      {Size: 24, Noise: 0.05},
		"blended":    {Size: 24, Offsets: []float64{0, 0.15}, Noise: 0.05},
		"off center": {Size: 24, Offsets: []float64{0.06}, Noise: 0.05},
		"noisier":    {Size: 24, Offsets: []float64{0}, Noise: 0.1},
	} {
		assert.Greater(t, computeFlaggedFraction(t, p, shifted.Generate(t, 200, 3)), 0.9, name)
	}
}

func BenchmarkReadEncodeAndFindOutside(b *testing.B) {
	const rowCount = 10_000
	draw := (*rand.Rand).NormFloat64
	d := prepareTable(b, generateColumns(b, rowCount, 20, 1, draw, draw), Options{})
	rows := generateColumns(b, rowCount, 20, 2, draw, draw)
	for b.Loop() {
		in := readInputs(b, d.Pipeline, rows)
		d.Pipeline.Encode(in, d.Groups, nil)
		d.Pipeline.FindOutside(in)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rowCount), "ns/row")
}
