package table

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/table/csvout"
)

// chunkEncoder writes one format. Every chunk has the same columns, all of them scalar.
type chunkEncoder interface {
	encodeChunk(t *Table) error
	// finish completes the output.
	finish() error
}

// Writer streams chunks of rows to one file. It omits images and unreadable columns.
type Writer struct {
	encoder chunkEncoder
	names   []string
	types   []columnType
	err     error
}

// NewCSVWriter returns a Writer of CSV that is safe to open in a spreadsheet; see [csvout]. Close must follow the
// last chunk.
func NewCSVWriter(out io.Writer) *Writer {
	return &Writer{encoder: &csvEncoder{out: csvout.NewWriter(out)}}
}

// outputFormat is the format that a file name asks for.
type outputFormat struct{ isParquet, isTabSeparated, isCompressed bool }

func parseOutputName(path string) (format outputFormat, err error) {
	name, isCompressed := strings.CutSuffix(strings.ToLower(filepath.Base(path)), ".gz")
	format.isCompressed = isCompressed
	switch extension := filepath.Ext(name); {
	case extension == "" || extension == ".csv" || extension == ".txt":
	case extension == ".tsv":
		format.isTabSeparated = true
	case (extension == ".parquet" || extension == ".pq") && !isCompressed:
		format.isParquet = true
	default:
		err = fmt.Errorf("cannot write %s in the format that its name asks for: end the name in .csv, .tsv, .csv.gz, "+
			".tsv.gz or .parquet", path)
	}
	return format, err
}

// CheckOutputName returns the error that [WriteFile] would return for the format that path asks for.
func CheckOutputName(path string) error {
	_, err := parseOutputName(path)
	return err
}

// WriteFile replaces the file at path atomically with the chunks that write gives to its Writer, which it closes.
// The name selects the format: .csv, .txt or no extension, .tsv, one of those with .gz, or .parquet.
func WriteFile(path string, write func(*Writer) error) error {
	format, err := parseOutputName(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(out io.Writer) error {
		w := &Writer{}
		if format.isParquet {
			encoder := &parquetEncoder{out: out}
			defer encoder.releaseSpool()
			w.encoder = encoder
		} else {
			w.encoder = newCSVEncoder(out, format)
		}
		if err := write(w); err != nil {
			return err
		}
		return w.Close()
	})
}

// Write appends a chunk, whose columns must have the names and storage types of the first chunk's.
func (w *Writer) Write(t *Table) error {
	if w.err != nil {
		return w.err
	}
	scalars := new(*t)
	scalars.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return !c.isScalar() })
	types := make([]columnType, len(scalars.Columns))
	for i, column := range scalars.Columns {
		types[i] = column.columnType
	}
	if w.names == nil {
		w.names, w.types = scalars.Names(), types
	}
	switch {
	case len(types) == 0:
		w.err = errors.New("the table has only images and unreadable columns, which are not written")
	case !slices.Equal(scalars.Names(), w.names) || !slices.Equal(types, w.types):
		w.err = fmt.Errorf("the columns %s differ in name or type from the first chunk's", quoteAll(scalars.Names()))
	default:
		w.err = w.encoder.encodeChunk(scalars)
	}
	return w.err
}

var errWriterClosed = errors.New("the table's writer is closed")

// Close completes the output, and returns the first error. It does not close the underlying writer.
func (w *Writer) Close() error {
	if errors.Is(w.err, errWriterClosed) {
		return nil
	}
	if w.err == nil && w.names == nil {
		w.err = errors.New("no rows were written")
	}
	if w.err == nil {
		w.err = w.encoder.finish()
	}
	if w.err != nil {
		return w.err
	}
	w.err = errWriterClosed
	return nil
}

type csvEncoder struct {
	out        *csvout.Writer
	compressor *gzip.Writer // may be nil
	hasHeader  bool
}

func newCSVEncoder(out io.Writer, format outputFormat) *csvEncoder {
	e := &csvEncoder{}
	if format.isCompressed {
		e.compressor = gzip.NewWriter(out)
		out = e.compressor
	}
	e.out = csvout.NewWriter(out)
	e.out.TabSeparated = format.isTabSeparated
	return e
}

func (e *csvEncoder) encodeChunk(t *Table) error {
	if !e.hasHeader {
		e.hasHeader = true
		e.out.DecimalComma = t.DecimalComma
		for _, column := range t.Columns {
			if column.Unnamed {
				e.out.Text("")
			} else {
				e.out.Text(column.Name)
			}
		}
		if err := e.out.EndRow(); err != nil {
			return err
		}
	}
	for row := range t.rowCount {
		for _, column := range t.Columns {
			isFloat := column.storage == storageFloat64 || column.storage == storageFloat32
			// A number such as -1,234.5 is rewritten, as it would need quotes and a formula escape.
			if class := column.classes[row]; isFloat && class == classNumber || class == classFormattedNumber {
				e.out.Float(column.values[row])
			} else {
				e.out.Text(column.Text(row))
			}
		}
		if err := e.out.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

func (e *csvEncoder) finish() error {
	if err := e.out.Flush(); err != nil || e.compressor == nil {
		return err
	}
	return e.compressor.Close()
}
