package table

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// copyFile streams a file to a new one of the given name, in chunks of two rows.
func copyFile(t testing.TB, path, name string) (outputPath string) {
	t.Helper()
	reader, err := Open(path, nil)
	require.NoError(t, err)
	reader.LimitChunkRows(2)
	outputPath = filepath.Join(t.TempDir(), name)
	require.NoError(t, WriteFile(outputPath, func(w *Writer) (err error) {
		for _, chunk := range readChunks(t, reader) {
			err = errors.Join(err, w.Write(chunk))
		}
		return err
	}))
	return outputPath
}

func TestEveryInputFormatRoundTripsThroughEveryOutputFormat(t *testing.T) {
	for name, expectedPrefix := range map[string]string{
		"out": "name", "out.TSV": "name\tcount", "out.csv.gz": gzipSignature, "out.parquet": "PAR1",
	} {
		for _, path := range listCataloguePaths(t) {
			outputPath := copyFile(t, path, name)
			assertFileSummary(t, catalogueSummary, outputPath, nil)
			content, err := os.ReadFile(outputPath)
			require.NoError(t, err)
			assert.Equal(t, expectedPrefix, string(content[:len(expectedPrefix)]))
		}
	}
}

func TestCSVKeepsTextAndEscapesFormulas(t *testing.T) {
	input := "k,-logp,,n\n\"# a\",1.50,7,\"-1,234.5\"\n=1+1,--,8,2\n"
	outputPath := copyFile(t, writeTemporaryFile(t, input), "out.csv")
	content, err := os.ReadFile(outputPath)
	require.NoError(t, err)
	assert.Equal(t, "k,'-logp,,n\n\"# a\",1.50,7,-1234.5\n'=1+1,'--,8,2\n", string(content))
	assertFileSummary(t, `k=["# a" "=1+1"] -logp=[1.5 NaN] column3=[7 8] n=[-1234.5 2]`, outputPath, nil)
}

func TestImagesAndUnreadableColumnsAreOmitted(t *testing.T) {
	assertFileSummary(t, "y=[1 2]", copyFile(t, "testdata/special/stack-of-hdus.fits", "out.parquet"), nil)
	assertFileSummary(t, "x=[1.5 2.5] y=[3 4]", copyFile(t, "testdata/special/unused-list.parquet", "out.csv"), nil)
}

func TestOtherOutputFormatsAreRejected(t *testing.T) {
	for _, name := range []string{"out.xlsx", "out.fits", "out.json", "out.parquet.gz", "out.csv.bz2"} {
		assert.ErrorContains(t, CheckOutputName(name), "end the name in .csv")
	}
}

func TestFailedWriteKeepsThePreviousFile(t *testing.T) {
	path := writeTemporaryFile(t, "previous")
	floatTable, err := New(NewFloatColumn("x", []float64{1}))
	require.NoError(t, err)
	integerTable, err := New(NewIntegerColumn("x", []int64{1}))
	require.NoError(t, err)
	err = WriteFile(path, func(w *Writer) error { return errors.Join(w.Write(floatTable), w.Write(integerTable)) })
	assert.ErrorContains(t, err, "differ in name or type")
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "previous", string(content))
}

// BenchmarkRewrite does predict's work on files: it reads every value, and writes each row with six more numbers.
func BenchmarkRewrite(b *testing.B) {
	path := writeBenchmarkFile(b, "data.csv")
	for _, name := range []string{"out.csv", "out.parquet"} {
		b.Run(name, func(b *testing.B) {
			outputPath := filepath.Join(b.TempDir(), name)
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, WriteFile(outputPath, func(w *Writer) error {
					reader, err := Open(path, nil)
					require.NoError(b, err)
					for _, chunk := range readChunks(b, reader) {
						var added []*Column
						for i, column := range chunk.Columns {
							values, err := column.Values()
							require.NoError(b, err)
							if i < 6 {
								floats.Scale(1.0/3, values)
								added = append(added, NewFloatColumn(fmt.Sprint("output", i), values))
							}
						}
						extended, _ := chunk.WithColumns(added...)
						require.NoError(b, w.Write(extended))
					}
					return nil
				}))
			}
		})
	}
}
