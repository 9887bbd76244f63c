package table

import "testing"

func makeColumnWorkbook(t testing.TB, properties string, cells ...string) string {
	return testWorkbook{properties: properties, sheets: []string{makeColumnRows(cells...)}}.build(t)
}

func TestUncalculatedFormulas(t *testing.T) {
	const recalculates = `<calcPr fullCalcOnLoad="1"/>`
	const zero, two = "<c><f>A9</f><v>0</v></c>", "<c><f>A9</f><v>2</v></c>"
	assertErrors(t, map[string]string{
		readFixture(t, "special/formats.xlsx"):          `sheet "Sheet", row 2, column "formula": the formula was never calc`,
		makeColumnWorkbook(t, recalculates, zero, zero): "the formula was never calculated",
	})
	assertSummaries(t, map[string]string{
		makeColumnWorkbook(t, "", zero, zero):          "x=[0 0]",
		makeColumnWorkbook(t, recalculates, zero, two): "x=[0 2]",
	})
}

func TestCellTypes(t *testing.T) {
	assertSummaries(t, map[string]string{
		makeColumnWorkbook(t, "", "<c><v>0.1</v></c>", `<c t="e"><v>#N/A</v></c>`):    "x=[0.1 NaN]",
		makeColumnWorkbook(t, "", "<c><v>1.234</v></c>", `<c t="str"><v>2,5</v></c>`): "x=[1.234 2.5]",

		makeColumnWorkbook(t, "",
			`<c t="inlineStr"><is><r><t>a</t></r><r><t>_x0062_</t></r><rPh><t>z</t></rPh></is></c>`): `x=["ab"]`,
	})
}

func TestDamagedSheets(t *testing.T) {
	assertErrors(t, map[string]string{
		makeColumnWorkbook(t, "", `<c><v>1</v></c></row><row r="99999999">`): "row 99999999 is out of range",
		makeColumnWorkbook(t, "", `<c r="ZZZZ2"><v>1</v></c>`):               "cell ZZZZ2 is out of order or range",
		makeColumnWorkbook(t, "", `<c t="s"><v>1</v></c>`):                   "refers to no shared string",
		makeColumnWorkbook(t, "", "<c><v>1</v></c><"):                        "damaged",
	})
}
