package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPlainNumbersMatchStrconv(t *testing.T) {
	assertMatch := func(text string) {
		expected, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		actual, ok := parsePlainNumber(text, notation{}, new(evidence))
		require.True(t, ok, text)
		require.Equal(t, math.Float64bits(expected), math.Float64bits(actual), text)
	}
	// The long ones lie at or next to a tie between two float64s.
	for _, text := range []string{
		"-0", "+.5", "5.", "1e-400", "9007199254740993", "9007199254740993.001", "9007199254740995", "4503599627370497.5",
		"9999999999999999999", "18446744073709551616",
	} {
		assertMatch(text)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 100_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(20), 10)
		point := random.IntN(len(digits) + 1)
		assertMatch(digits[:point] + "." + digits[point:])
	}
}

func TestWidenFloat32MatchesItsShortestDecimal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 100_000 {
		value := float32(random.NormFloat64() * math.Pow10(random.IntN(60)-30))
		if i%2 == 0 {
			value = float32(random.IntN(100_000)) / float32(math.Pow10(random.IntN(8)))
		}
		expected, err := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'g', -1, 32), 64)
		require.NoError(t, err)
		require.Equal(t, expected, widenFloat32(value))
	}
}

func TestThousandsSeparators(t *testing.T) {
	assertSummaries(t, map[string]string{
		"x;y\n1,234.5;1\n2,345;2\n":             "x=[1234.5 2345] y=[1 2]",
		"x,y\n\"1,234,567\",1\n\"-2,345\",2\n":  "x=[1.234567e+06 -2345] y=[1 2]",
		"x,y\n950,0.5\n\"1,234\",2\n":           "x=[950 1234] y=[0.5 2]",
		"x;y\n1.234,5;1\n2.345;2\n":             "x=[1234.5 2345] y=[1 2]",
		"x;y\n950;0,5\n1.234;2\n":               "x=[950 1234] y=[0.5 2]",
		"x;y\n1 234,5;1\n2\u202f345;2\n":        "x=[1234.5 2345] y=[1 2]",
		"x\ty\n1 234\t1 000\n2 345\t2 000\n":    "x=[1234 2345] y=[1000 2000]",
		"x;y\n1'234.5;1\n1,23,456;2\n":          "x=[1234.5 123456] y=[1 2]",
		"x;y\n1,234;0,5\n":                      "x=[1.234] y=[0.5]",
		"x;y\n1.234;5\n":                        "x=[1.234] y=[5]",
		"x y\n1,234.5 1\n2,345.5 2\n999.5 3\n":  "x=[1234.5 2345.5 999.5] y=[1 2 3]",
		"x y\n1,234.5 1,000.5\n2,345.5 2,000\n": "x=[1234.5 2345.5] y=[1000.5 2000]",
	})
	assertErrors(t, map[string]string{
		"x;y\n1,234;2\n":              "set the decimal-point option if it does",
		"x;y\n1.25;1\n1,234;2\n":      "comma may separate thousands",
		"x;y\n0,5;1\n1.234;2\n":       "point may separate thousands",
		"x;y\n1,234.5;1\n12,34.5;2\n": `"12,34.5" is not`,
	})
	path := writeTemporaryFile(t, "x;y\n1,234;2\n")
	assertFileSummary(t, "x=[1.234] y=[2]", path, &Options{DecimalComma: true})
	assertFileSummary(t, "x=[1234] y=[2]", path, &Options{DecimalPoint: true})
}
