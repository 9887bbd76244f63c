package table

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// testWorkbook describes a minimal xlsx file.
type testWorkbook struct {
	properties string   // elements of workbook.xml
	formatID   int      // of style 1
	sheets     []string // the content of each sheetData; the sheets are named S1, S2, …
}

func (w testWorkbook) build(t testing.TB) string {
	var parts []string
	sheets, relationships := "", `<Relationship Id="s" Type="x/styles" Target="/xl/styles.xml"/>`
	for i, rows := range w.sheets {
		sheets += fmt.Sprintf(`<sheet name="S%d" r:id="r%[1]d"/>`, i+1)
		relationships += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="%[1]d.xml"/>`, i+1)
		parts = append(parts, fmt.Sprintf("xl/%d.xml", i+1), "<worksheet><sheetData>"+rows+"</sheetData></worksheet>")
	}
	return makeZip(t, append(parts,
		"xl/workbook.xml", `<workbook xmlns:r="r">`+w.properties+"<sheets>"+sheets+"</sheets></workbook>",
		"xl/_rels/workbook.xml.rels", "<Relationships>"+relationships+"</Relationships>",
		"xl/styles.xml", fmt.Sprintf(`<styleSheet><cellXfs><xf/><xf numFmtId="%d"/></cellXfs></styleSheet>`, w.formatID))...)
}

// makeColumnRows returns the rows of a column named x that holds the cells.
func makeColumnRows(cells ...string) string {
	return `<row><c t="inlineStr"><is><t>x</t></is></c></row><row>` + strings.Join(cells, "</row><row>") + "</row>"
}

func TestStyledWorkbook(t *testing.T) {
	assertFileSummary(t, "mass=[1234.56789012345 0.125] share=[0.256 1] day=time[2024-01-31 2024-02-01 10:30:00] "+
		"flag=boolean[1 0] y=[1e-20 -2]", "testdata/styled.xlsx", nil)
}

func TestSheetOption(t *testing.T) {
	content := testWorkbook{
		sheets: []string{makeColumnRows("<c><v>1</v></c>"), makeColumnRows("<c><v>2</v></c>")},
	}.build(
		t,
	)
	assertErrors(t, map[string]string{content: `the sheets "S1", "S2" all hold numbers`})
	path := writeTemporaryFile(t, content)
	assertFileSummary(t, "x=[2]", path, &Options{Sheet: "s2 "})
	_, err := Read(path, &Options{Sheet: "Other"})
	assert.ErrorContains(t, err, `no sheet "Other": the sheets are "S1", "S2"`)
}

func TestCustomNumberFormats(t *testing.T) {
	assert.Equal(t,
		[]string{"1.5", "2024-01-31 10:30:00", "2024-01-31 10:30:00", "26:30:00", "26:30:00", "10:30:00", "2.5"},
		readTable(t, "testdata/special/formats.xlsx", nil).Row(0)[:7])
}

func TestBuiltInDateFormats(t *testing.T) {
	rows := []string{makeColumnRows(`<c s="1"><v>45322</v></c>`)}
	expected := map[string]string{
		testWorkbook{sheets: rows, formatID: 37}.build(t):                                           "x=[45322]",
		testWorkbook{sheets: rows, formatID: 14, properties: `<workbookPr date1904="1"/>`}.build(t): "x=time[2028-02-01]",
	}
	for _, id := range []int{14, 17, 22, 27, 31, 36, 50, 58} {
		expected[testWorkbook{sheets: rows, formatID: id}.build(t)] = "x=time[2024-01-31]"
	}
	assertSummaries(t, expected)
}
