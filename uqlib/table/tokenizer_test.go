package table

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestQuotes(t *testing.T) {
	assertSummaries(t, map[string]string{
		"size\ty\n5\" disk\t1\n":                      `size=["5\" disk"] y=[1]`,
		"t,y\n\"a\n\nb\",1\n":                         `t=["a\n\nb"] y=[1]`,
		"t,y\n\"a \"\"b\"\", c\" ,1\n":                `t=["a \"b\", c"] y=[1]`,
		"t,y\n\"Big\" Ben,1\n":                        `t=["\"Big\" Ben"] y=[1]`,
		"y\n1\n\"\"\n2\n":                             "y=[1 NaN 2]",
		"\"t\" \"y\"\n\"a \\\" b\" 1\nNA 2\n\"NA\" 3": `t=["a \" b" "" "NA"] y=[1 2 3]`,
		"land,y\nNA,1\nDE,2\n":                        `land=["NA" "DE"] y=[1 2]`,
	})
}

func TestTokenizerMatchesEncodingCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.StringMatching(`[a ,"\n\\]{0,5}`)
		expected := rapid.SliceOfN(rapid.SliceOfN(field, 2, 4), 1, 4).Draw(t, "records")
		var text strings.Builder
		require.NoError(t, csv.NewWriter(&text).WriteAll(expected))
		records := &tokenizer{lines: newLineReader(strings.NewReader(text.String())), separator: ','}
		for _, fields := range expected {
			actual, err := records.readRecord()
			require.NoError(t, err)
			assert.Equal(t, fields, actual.fields)
		}
	})
}

func TestTokenizerErrors(t *testing.T) {
	longLines := strings.Repeat(strings.Repeat("a", 1e6)+"\n", 5)
	assertErrors(t, map[string]string{
		"x;y\n1;1\n\n2;\"2\n3;3\n":     "line 4 opens a quote",
		"x,y\n\"a,1\n\"b\",2\n\"c\",3": "line 2 opens a quote",
		"k,y\na,1\nZo\xeb,2\n":         "line 3 is not UTF-8",
		"x\x00,\x00y\x00\n\x001\x00":   "line 1 is not UTF-8",
		strings.Repeat("1,", 20000):    "the limit is 16384",
		strings.Repeat("1", 5<<20):     "line 1 is longer than 4 MiB",
		"x,y\n\"" + longLines:          "line 2 opens a quote that exceeds",
	})
}
