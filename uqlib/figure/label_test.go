package figure

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyGreekLettersTakeSubscripts(t *testing.T) {
	for label, expected := range map[string][]span{
		"petal_length": {{"petal_length", baseline}},
		"σ_al² = σ_":   {{"σ", baseline}, {"al", subscript}, {"2", superscript}, {" = σ_", baseline}},
		"σ_y/32":       {{"σ", baseline}, {"y", subscript}, {"/32", baseline}},
	} {
		assert.Equal(t, expected, parseLabel(label))
	}
}
