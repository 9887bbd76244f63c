package table

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// fuzzFiles checks that whatever wrap makes of the seeds' mutations gives values or a one-line error, and can be
// written as CSV and Parquet. Only parquet-go may panic, which the reader reports as damage.
func fuzzFiles(f *testing.F, wrap func(testing.TB, string) string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, content string) {
		content = wrap(t, content)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		if _, err := summarizeFile(path, nil); err != nil {
			require.NotContains(t, err.Error(), "\n")
			if !strings.HasPrefix(content, "PAR1") {
				require.NotContains(t, err.Error(), "runtime error")
			}
			return
		}
		table := readTable(t, path, nil)
		if !slices.ContainsFunc(table.Columns, (*Column).isScalar) {
			return
		}
		encoder := &parquetEncoder{out: io.Discard}
		defer encoder.releaseSpool()
		for _, w := range []*Writer{NewCSVWriter(io.Discard), {encoder: encoder}} {
			require.NoError(t, errors.Join(w.Write(table), w.Close()))
		}
	})
}

func keepContent(_ testing.TB, content string) string { return content }

func readFixtures(t testing.TB, names ...string) (contents []string) {
	for _, name := range names {
		contents = append(contents, readFixture(t, name))
	}
	return contents
}

func FuzzText(f *testing.F) {
	fuzzFiles(f, keepContent, append(
		readFixtures(f, "stars.csv", "catalogue/astropy.ecsv", "catalogue/astropy.tbl", "catalogue/astropy.mrt",
			"catalogue/ruled-units.txt", "catalogue/pandas-us.tsv"),
		"#a;b\n1.234,5;2\r\n\"x\ny\";4\rTotal;6", "# 1 X\n# 2 Y\n1 \t2 3\n", "\"t\"\n\"1\" \"1 Jan 24 3:05 PM\"\n")...)
}

func FuzzGzip(f *testing.F) {
	fuzzFiles(f, keepContent, readFixtures(f, "catalogue/astropy.ecsv.gz", "catalogue/float32.fits.gz")...)
}

func FuzzNpy(f *testing.F) {
	fuzzFiles(f, keepContent, append(readFixtures(f, "fortran.npy", "catalogue/structured-version3.npy"),
		makeNpy(f, "'>u1'", true, "1, 2, 2, 1", []byte{1, 2, 3, 4}))...)
}

func FuzzNpz(f *testing.F) {
	fuzzFiles(f, keepContent, readFixtures(f, "orders.npz", "orders_compressed.npz", "special/unused-arrays.npz")...)
}

func FuzzParquet(f *testing.F) {
	fuzzFiles(f, keepContent,
		readFixtures(f, "types.parquet", "catalogue/pandas-gzip.parquet", "special/unused-list.parquet")...)
}

func FuzzFITS(f *testing.F) {
	fuzzFiles(f, keepContent, readFixtures(f, "special/types.fits", "special/stack-scaled.fits",
		"special/stack-of-hdus.fits", "special/ascii-table.fits")...)
}

// FuzzFITSHeader mutates a table's or an image's keywords, one for each line, which random bytes rarely keep valid.
func FuzzFITSHeader(f *testing.F) {
	fuzzFiles(f, func(_ testing.TB, lines string) string {
		var file strings.Builder
		for line := range strings.SplitSeq("SIMPLE=T\nBITPIX=8\nNAXIS=0\nEND\n"+lines+"\nEND", "\n") {
			if keyword, value, _ := strings.Cut(line, "="); keyword == "END" {
				fmt.Fprintf(&file, "%-*s", fitsBlockBytes-file.Len()%fitsBlockBytes, keyword)
			} else {
				fmt.Fprintf(&file, "%-8.8s= %-70.70s", keyword, value)
			}
		}
		return file.String() + strings.Repeat("T1\xff ", fitsBlockBytes/4)
	},
		"XTENSION=BINTABLE\nBITPIX=8\nNAXIS=2\nNAXIS1=20\nNAXIS2=3\nTFIELDS=3\nTFORM1=6I\nTDIM1=(3,2)\nTZERO1=32768\n"+
			"TNULL1=1\nTFORM2=4A\nTFORM3=1L",
		"XTENSION=TABLE\nBITPIX=8\nNAXIS=2\nNAXIS1=8\nNAXIS2=3\nTFIELDS=1\nTFORM1=I2\nTBCOL1=2",
		"XTENSION=IMAGE\nBITPIX=16\nNAXIS=4\nNAXIS1=2\nNAXIS2=3\nNAXIS3=4\nNAXIS4=2\nBSCALE=2\nPCOUNT=0")
}

// FuzzSheet mutates a sheet's XML, as the archive's checksums would stop any other change early.
func FuzzSheet(f *testing.F) {
	fuzzFiles(f, func(t testing.TB, rows string) string {
		return testWorkbook{formatID: 22, sheets: []string{rows}}.build(t)
	}, makeColumnRows(`<c r="A2" s="1"><v>45322.5</v></c>`, `<c s="1"><f>A2</f><v>45323</v></c>`))
}
