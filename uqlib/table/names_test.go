package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSelect(t *testing.T) {
	content := "r,R, Stellar  Mass ,x,x,Zoe\u0308,D:Z,F:MAG_Z,'-logp\n1,2,3,4,5,6,7,8,9\n"
	table := readTable(t, writeTemporaryFile(t, content), nil)
	for name, expected := range map[string]string{"r": "1", "R": "2", "stellar mass ": "3", "ZOË": "6", "-logp": "9"} {
		assert.Equal(t, expected, getColumn(t, table, name).Text(0), name)
	}
	for expected, names := range map[string][]string{
		`matches both column 4 ("x") and column 5 ("x")`: {"x"},
		`did you mean "Stellar  Mass"?`:                  {"stelar_mass"},
		`did you mean "D:Z"?`:                            {"Z"},
		`no column "price": the columns are "r", "R"`:    {"price"},
		`"d:z" and "D:Z" both match`:                     {"d:z", "D:Z"},
	} {
		_, err := table.Select(names...)
		assert.ErrorContains(t, err, expected)
	}
	_, err := readTable(t, writeTemporaryFile(t, "1,2\n3,4\n"), nil).Column("y")
	assert.ErrorContains(t, err, "its first row looks like data")
}
