package table

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKind(t *testing.T) {
	for fields, expected := range map[string]Kind{
		"1|2|3x":                          KindNumber,
		"1.5|2.5|3.5x|4.5x":               KindNumber,
		"1|NA|NA|NA":                      KindNumber,
		"|":                               KindNumber,
		"$5|$1,200|7%":                    KindNumber,
		"0|1":                             KindNumber,
		"10:20:30|-01:00":                 KindNumber,
		"1:10|1:20|1:100":                 KindText,
		"a|b|1":                           KindText,
		"A1|B2|C3":                        KindText,
		"5296|5333|5370|2011ax|2011bx":    KindText,
		"True|False|":                     KindBoolean,
		"T|F":                             KindBoolean,
		"F|F":                             KindText,
		"F|Y":                             KindText,
		"yes|no|maybe":                    KindText,
		"2024-01-31|2024-02-01|2024-13-1": KindTime,
		"1.2.10|1.3.11":                   KindText,

		"1|2|3|4|5|6|7|8|9|10|11" + strings.Repeat("|unknown", 20): KindNumber,
		strings.Repeat("1|A|B|", 20):                               KindText,
	} {
		assert.Equal(t, expected.String(), newFieldsColumn(fields).Kind().String(), fields)
	}
	assert.Equal(t, KindText, NewTextColumn("CID", []string{"1", "2", "2011ax"}).Kind())
}
