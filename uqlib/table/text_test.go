package table

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

const cleanCSV = "x,kind,y\n1.5,a,-2\n0.25,b,1000\n3,a,4\n"

func TestSavedFormsGiveTheSameTable(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t"))
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean":                    cleanCSV,
		"byte-order mark":          "\ufeff" + cleanCSV,
		"UTF-16":                   utf16,
		"CRLF":                     replace("\n", "\r\n"),
		"CR":                       replace("\n", "\r"),
		"CRCRLF":                   replace("\n", "\r\r\n"),
		"no final line end":        strings.TrimSpace(cleanCSV),
		"DOS end-of-file mark":     cleanCSV + "\x1a",
		"semicolons":               replace(",", ";"),
		"decimal commas":           replace(",", ";", ".", ","),
		"tabs, decimal commas":     replace(",", "\t", ".", ","),
		"spaces, decimal commas":   replace(",", " ", ".", ","),
		"quoted commas":            replace("1.5", `"1,5"`, "0.25", `"0,25"`),
		"bars":                     replace(",", " | "),
		"Markdown":                 "```\n| x | kind | y |\n|---|:-:|--:|\n|1.5|a|-2|\n|0.25|b|1000|\n|3|a|4|\n```\n",
		"aligned":                  replace(",", " \t  ", "\n", " \n  "),
		"uneven tabs":              replace("1.5,", "1.5\t\t", ",", "\t"),
		"spaces and quotes":        replace(",a", `, "a"`, ",", " , "),
		"other spellings":          replace("1.5", "0.15D+01", "0.25", "０．２５", "-2", "−2", "1000", "1e3"),
		"title":                    "My great data\n" + replace(",", ", "),
		"padded title":             "The 5\" survey,,\n,,\n" + cleanCSV,
		"title of equal width":     "My great data\n\n" + replace(",", " "),
		"underlined title":         "My great data\n=============\n" + replace(",", " "),
		"notes with numbers":       "Run,5,\nAuthor,Ann,\n" + cleanCSV,
		"group names":              "Inputs,,Output\n" + cleanCSV,
		"sep line":                 "sep=;\n" + replace(",", ";"),
		"comments":                 "# one, \"two\n#more\n" + replace("-2\n", "-2\n# a note\n#another\n") + "# end,,\n",
		"commented rows":           replace("-2\n", "-2\n# 7,c,8\n#7,c,8\n#7.5,c,8\n"),
		"comments among spaces":    "# a b c\n" + replace("-2\n", "-2\n# 1 2\n#1 c 2\n", ",", " "),
		"comment with numbers":     "#Date: 2024 01 02\n#x kind y\n" + replace("x,kind,y\n", "", ",", " "),
		"long preamble":            strings.Repeat("# COLUMN x: mass, in kg\n", 1500) + replace(",", ";"),
		"commented units":          replace("y\n", "y\n# kg,,m\n"),
		"commented header":         "# made by hand\n# " + replace(",", " "),
		"commented header, units":  "# " + replace("y\n", "y\n# mm - kg\n", ",", " "),
		"commented header, rule":   "# " + replace("y\n", "y\n# ---- ---- ----\n#\n", ",", " "),
		"other header separator":   "#" + replace("x,kind,y", "x;kind;y"),
		"units":                    replace("y\n", "y\nkg,,km/s\n"),
		"bracketed units":          replace("y\n", "y\n[furlong],[-],(widgets)\n"),
		"units in some columns":    replace("y\n", "y\n-,,°C\n"),
		"units, dimensionless":     replace("y\n", "y\n1,-,g cm-3\n"),
		"omitted units":            replace("y\n", "y\ndeg mag\n", ",", " "),
		"units and types":          replace("y\n", "y\nm,,s\nfloat,string,float\n"),
		"rule":                     replace("y\n", "y\n----,----,----\n") + "----,----,----\n",
		"unbroken rule":            replace("y\n", "y\n--------------\n", ",", " "),
		"unknown units above rule": "#INFO\t1\n\n" + replace("y\n", "y\nfoo\t \tbar\n-\t----\t-\n", ",", "\t"),
		"blank rows":               "\n" + replace("\n", "\n\n  \n,,\n"),
		"trailing separator":       replace("\n", ",\n"),
		"trailing in rows only":    replace("y\n", "y\n", "\n", ",\n"),
		"trailing in header only":  replace("y\n", "y,\n"),
		"empty first column":       "," + replace("\n", "\n,"),
	} {
		t.Run(name, func(t *testing.T) {
			assertSummaries(t, map[string]string{content: `x=[1.5 0.25 3] kind=["a" "b" "a"] y=[-2 1000 4]`})
		})
	}
}

func TestSeparatorsInsideFields(t *testing.T) {
	assertSummaries(t, map[string]string{
		"t y\n2024-01-31 10:00:00 5\n":               "t=time[2024-01-31 10:00:00] y=[5]",
		"\"t\" \"y\"\n\"1\" 2024-01-31 10:00:00 5\n": "column1=[1] t=time[2024-01-31 10:00:00] y=[5]",
		"# d t y\n2024-01-31 10:00:00 5\n":           "d=time[2024-01-31] t=[36000] y=[5]",
		"k\nred car\nblue car\n":                     `k=["red car" "blue car"]`,
		"star mass\n1\n2\n":                          "star mass=[1 2]",
		"room name\ty\nRoom 1\t2\n":                  `room name=["Room 1"] y=[2]`,
		"y,day\n5,31 Jan 2024\n":                     "y=[5] day=time[2024-01-31]",
		"x,tags\n1,a;b\n2,c;d\n":                     `x=[1 2] tags=["a;b" "c;d"]`,
		"1,5;2,5\n3,5;4,5\n":                         "column1=[1.5 3.5] column2=[2.5 4.5]",
		"RAJ2000;y\n00 42 44.3;1\n01 33 50.9;2\n":    `RAJ2000=["00 42 44.3" "01 33 50.9"] y=[1 2]`,
		"RA\tDE\ty\n00 42 44.3\t+41 16 09\t1\n":      `RA=["00 42 44.3"] DE=["+41 16 09"] y=[1]`,
		"x;note\n1;\"1,2,3,4\"\n2;\"5,6,7,8\"\n":     `x=[1 2] note=["1,2,3,4" "5,6,7,8"]`,
		"x\tlist\n1\t[1,2,3,4,5]\n2\t[5,6,7,8,9]\n":  `x=[1 2] list=["[1,2,3,4,5]" "[5,6,7,8,9]"]`,
	})
}

func TestTextChunks(t *testing.T) {
	var text strings.Builder
	text.WriteString("i,y\r\n")
	for i := range 70000 {
		fmt.Fprintf(&text, "%d,1\r\n", i)
	}
	lastChunk := assertCountsInChunks(t, writeTemporaryFile(t, text.String()+"70000,oops"), 0, 70001)
	_, err := lastChunk.Columns[1].Values()
	assert.ErrorContains(t, err, "line 70002 (data row 70001)")
}

func TestNumbersAreReadInAnyDialect(t *testing.T) {
	path := writeTemporaryFile(t, "")
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{",", ";", "\t", " ", ", ", "|"}).Draw(t, "separator")
		mark := "."
		if separator[0] != ',' {
			mark = rapid.SampledFrom([]string{".", ","}).Draw(t, "mark")
		}
		width := rapid.IntRange(2, 5).Draw(t, "width")
		lines := []string{strings.Join([]string{"a", "b", "c", "d", "e"}[:width], separator)}
		expected := rapid.SliceOfN(rapid.SliceOfN(rapid.Float64Range(-1e9, 1e9), width, width), 1, 8).Draw(t, "rows")
		expected[0][0] = 0.5 // It proves the decimal mark.
		for _, row := range expected {
			var fields []string
			for _, value := range row {
				fields = append(fields, strings.Replace(strconv.FormatFloat(value, 'g', -1, 64), ".", mark, 1))
			}
			lines = append(lines, strings.Join(fields, separator))
		}
		text := rapid.SampledFrom([]string{"", "\ufeff", "# note\n", "Survey\n\n"}).Draw(t, "preamble") +
			strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n", "\r", "\n\n"}).Draw(t, "lineEnd"))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		table, err := Read(path, nil)
		require.NoError(t, err)
		actual := make([][]float64, len(expected))
		for _, column := range table.Columns {
			values, err := column.Floats()
			require.NoError(t, err)
			for row, value := range values {
				actual[row] = append(actual[row], value)
			}
		}
		assert.Equal(t, expected, actual, "%q", text)
	})
}
