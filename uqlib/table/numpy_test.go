package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// makeNpy returns a .npy file whose header has the given text for its type and shape.
func makeNpy(t testing.TB, descr string, isFortran bool, shape string, values any) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, formatBoolean(isFortran), shape)
	file := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	file, err := binary.Append(append(file, header...), binary.LittleEndian, values)
	require.NoError(t, err)
	return string(file)
}

func TestNumPyTypes(t *testing.T) {
	table := readTable(t, "testdata/types.npz", nil)
	for code, expected := range map[string]string{
		"i1": "-128 127", "i2": "-32768 32767", "i4": "-2147483648 2147483647",
		"i8": "-9223372036854775808 9223372036854775807",
		"u1": "0 255", "u2": "0 65535", "u4": "0 4294967295", "u8": "0 18446744073709551615",
		"f2": "-1.5 5.9604645e-08", "f4": "-1.5 0.1", "f8": "-1.5 0.1", "b1": "True False", "U3": "Zoë a", "S3": "abc a",
	} {
		for _, order := range []string{"little_", "big_"} {
			column := getColumn(t, table, order+code)
			assert.Equal(t, expected, column.Text(0)+" "+column.Text(1), column.Name)
		}
	}
	assertSummaries(t, map[string]string{
		makeNpy(t, "'<M8[D]'", false, "2,", []int64{1, math.MinInt64}): "column1=time[1970-01-02 NaT]",
		makeNpy(t, "'<m8[h]'", false, "1,", []int64{2}):                "column1=[7200]",
	})
}

func TestStructuredArrayWithVectorAndPadding(t *testing.T) {
	file := makeNpy(t, "[('v', '|u1', (2,)), ('', '|V1'), ('y', '|i1')]", false, "1,", []int8{1, 2, 0, -3})
	assertSummaries(t, map[string]string{file: "v_1=[1] v_2=[2] y=[-3]"})
}

func TestLargerArrayDeterminesTheRowCount(t *testing.T) {
	file := makeZip(t,
		"axis.npy", makeNpy(t, "'|u1'", false, "3,", []byte{7, 8, 9}),
		"x.npy", makeNpy(t, "'|u1'", false, "2, 3", []byte{1, 2, 3, 4, 5, 6}))
	assertSummaries(t, map[string]string{file: "axis=unreadable x_1=[1 4] x_2=[2 5] x_3=[3 6]"})
}

func TestNumPyErrors(t *testing.T) {
	values := []float64{1, 2}
	corrupted := strings.Replace(readFixture(t, "orders.npz"), "\n\x00\x00", "\n\x09\x00", 1)
	assertErrors(t, map[string]string{
		makeNpy(t, "'<f8'", false, "3,", values):                     "needs 24 bytes, but 16 follow",
		makeNpy(t, "'<f8'", false, "4294967296, 4294967296", values): "damaged",
		makeNpy(t, "'<f8'", false, "-2, -1", values):                 "the shape (-2, -1)",
		makeNpy(t, "'<f8'", false, "0,", []byte{}):                   "no rows",
		makeNpy(t, "'<c16'", false, "1,", values):                    `has the type "<c16", which is not read`,
		makeNpy(t, "'|O'", false, "2,", values):                      `has the type "|O", which is not read`,
		makeNpy(t, "[('a', [('b', '<f8')])]", false, "2,", values):   "nested records",
		makeNpy(t, "'|u1'", false, "1, 20000", make([]byte, 20000)):  "the limit is 16384",
		"\x93NUMPY\x02\x00\xff\xff\xff\xff":                          "a header of 4294967307 bytes",
		corrupted:                                                    "checksum",
	})
}
