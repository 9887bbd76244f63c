package preprocess

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/testtable"
)

func TestClassifyIdentifier(t *testing.T) {
	const rowCount = 200
	for name, c := range map[string]struct {
		field    func(row int) any
		expected identifierKind
	}{
		"No":         {func(row int) any { return row + 1 }, rowCounter},
		"descending": {func(row int) any { return 5000 - row }, rowCounter},
		"shuffled":   {func(row int) any { return row * 77 % rowCount }, rowCounter},
		"filtered":   {func(row int) any { return 3*row + 2*(row%2) }, rowCounter},
		"kelvin":     {func(row int) any { return 300 + 2*row }, notIdentifier},
		"grid":       {func(row int) any { return 0.5 * float64(row) }, notIdentifier},
		"age":        {func(row int) any { return row % 80 }, notIdentifier},
		"acid":       {func(row int) any { return row * row }, notIdentifier},
		"source_id":  {func(row int) any { return int64(1)<<62 + int64(row) }, objectIdentifier},
		"patient":    {func(row int) any { return row / 5 }, objectIdentifier},
		"SubjectID":  {func(row int) any { return fmt.Sprint("S", row/5) }, objectIdentifier},
		"comment":    {func(row int) any { return fmt.Sprint("text ", row) }, objectIdentifier},
		"city":       {func(row int) any { return fmt.Sprint("city ", row/5) }, notIdentifier},
		"site_id":    {func(row int) any { return row % 5 }, categoryCode},
	} {
		rows := testtable.Generate(t, name+",y", rowCount, 1, func(_ *rand.Rand, row int) []any {
			return []any{c.field(row), 0}
		})
		assert.Equal(t, c.expected, classifyIdentifier(rows.Columns[0], rowCount), name)
	}
}
