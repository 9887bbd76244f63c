package table

import "testing"

func TestTotalIsALabelIfOtherRowsFollow(t *testing.T) {
	assertSummaries(t, map[string]string{"k,y\nTotal,1\nPart,2\nTotal,3\n": `k=["Total" "Part" "Total"] y=[1 2 3]`})
}

func TestRowErrors(t *testing.T) {
	assertErrors(t, map[string]string{
		"x;y\n1;1\n\n2;2;7\n3;3\n": `line 4 has "7" in field 3`,
		"x,y\n1,2\n3\n4,5\n":       `line 3 ("3") has only 1 of the table's 2 fields`,
		"y\n1\n\n2\n":              "line 3 is blank",
		"k,y\na,1\nb,2\nTotal,3\n": `line 4 ("Total,3") looks like a summary`,
	})
}
