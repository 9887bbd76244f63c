package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFITSColumnTypes(t *testing.T) {
	table := readTable(t, "testdata/special/types.fits", nil)
	for name, expected := range map[string]string{
		"u8": "0|255", "i8": "-128|127", "u16": "0|65535", "u32": "0|4294967295", "u64": "0|18446744073709551615",
		"i64": "-9223372036854775808|1237648720693755918", "null": "|5", "storedNull": "|5", "scaled": "11.5|NaN",
		"logical": "True|False", "text": "O'Neil|a", "mag_1": "1.5|3.5", "mag_2": "2.5|NaN",
	} {
		column := getColumn(t, table, name)
		assert.Equal(t, expected, column.Text(0)+"|"+column.Text(1), name)
	}
	for _, name := range []string{"complex", "ragged", "bits"} {
		assert.Equal(t, KindUnreadable, getColumn(t, table, name).Kind())
	}
	assertFileSummary(t, "stamp=[1 2 3] [0 1 2 3 4 5 6 7 8 9 10 11]", "testdata/special/types.fits",
		&Options{Columns: []string{"stamp"}})
}

func TestFITSLayouts(t *testing.T) {
	for name, expected := range map[string]string{
		"ascii-table":     `name=["a b" "c"] n=[12 -3] x=[1500 0.25]`,
		"masked-unsigned": "u1=[NaN 2] u2=[NaN 2] u4=[NaN 2] u8=[NaN 2]",
		"metadata":        "y=[1 2]",
		"stack-of-hdus":   "y=[1 2] images=[1 2 3] [0 1 2 3 4 5 6 7 8 9 10 11]",
		"stack-scaled":    "images=[1 2 3] [1 3 5 7 9 11 13 15 17 19 21 NaN]",
		"stack-unsigned":  "y=[1 2] images=[1 2 3] [0 5000 10000 15000 20000 25000 30000 35000 40000 45000 50000 55000]",
	} {
		assertFileSummary(t, expected, "testdata/special/"+name+".fits", nil)
	}
}

func TestExtensionOption(t *testing.T) {
	const path = "testdata/special/two-tables.fits"
	for extension, expected := range map[string]string{"test": "y=[3 4]", "1": "y=[1 2]", "2, TRAIN": "y=[3 4] y=[1 2]"} {
		assertFileSummary(t, expected, path, &Options{Extension: extension})
	}
	for extension, expected := range map[string]string{
		"":      `the HDUs "1 TRAIN", "2 TEST" all hold tables: choose one with the extension option`,
		"other": `no extension "other": the HDUs are "0 PRIMARY", "1 TRAIN", "2 TEST"`,
		"0":     "holds neither a table nor an image",
	} {
		_, err := Read(path, &Options{Extension: extension})
		assert.ErrorContains(t, err, expected)
	}
}

func TestFITSErrors(t *testing.T) {
	valid := readFixture(t, "special/masked-unsigned.fits")
	replaceValue := func(keyword, value string) string {
		start := strings.LastIndex(valid, fmt.Sprintf("%-8s= ", keyword))
		return valid[:start] + fmt.Sprintf("%-8s= %-70s", keyword, value) + valid[start+fitsCardBytes:]
	}
	assertErrors(t, map[string]string{
		valid[:100]:                               "the header has no END",
		valid[:2*fitsBlockBytes+10]:               "needs 30 bytes, but 10 follow",
		valid[:fitsBlockBytes]:                    "no rows",
		replaceValue("NAXIS2", "999999999999999"): "but 2880 follow",
		replaceValue("NAXIS2", "-1"):              `NAXIS2 is`,
		replaceValue("TFORM1", "'999999999D'"):    "column 1 ends beyond the row's 15 bytes",
		replaceValue("TFORM1", "'Z'"):             "TFORM1 is",
		replaceValue("TZERO2", "'many'"):          "TZERO2 is",

		readFixture(t, "special/tile-compressed.fits"): "unpack it with funpack",
	})
}
