package table

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEncodingOption(t *testing.T) {
	for encoding, content := range map[string]string{
		"windows-1252": "k,y\nZo\xeb,2\n",
		"Latin-1":      "k,y\nZo\xeb,2\n",
		"macintosh":    "k,y\nZo\x91,2\n",
		"utf-8-sig":    "\ufeffk,y\nZoë,2\n",
		"utf-16le":     "k\x00,\x00y\x00\n\x00Z\x00o\x00\xeb\x00,\x002\x00",
	} {
		assertFileSummary(t, `k=["Zoë"] y=[2]`, writeTemporaryFile(t, content), &Options{Encoding: encoding})
	}
}

func TestInvalidOptions(t *testing.T) {
	path := writeTemporaryFile(t, "k,y\nZo\xeb,2\n")
	for expected, options := range map[string]Options{
		`the channels option is "middle"`:               {Channels: "middle"},
		`the date-order option is "ydm"`:                {DateOrder: "ydm"},
		`the encoding option is "klingon"`:              {Encoding: "klingon"},
		"are both set":                                  {DecimalComma: true, DecimalPoint: true},
		"line 2 is not UTF-8 text: set the encoding op": {Encoding: "utf-8"},
	} {
		_, err := Read(path, &options)
		assert.ErrorContains(t, err, expected)
	}
}
