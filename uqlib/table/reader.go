package table

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
)

// A chunk has about chunkValues fields or pixels, and fewer where they exceed chunkBytes.
const (
	chunkValues  = 1 << 16
	chunkBytes   = 8 << 20
	minChunkRows = 64
)

// maxParserCount bounds the goroutines that parse a chunk's columns.
const maxParserCount = 4

var errNoRows = errors.New("it has no rows of data: check that it was saved in full")

// rowReader decodes the rows of one format.
type rowReader interface {
	// readRows appends at most maxRows rows to b. It returns io.EOF itself, unwrapped, if no more can follow.
	readRows(b *batch, maxRows int) error
}

// source is an opened file.
type source struct {
	rows        rowReader
	columns     []Column // without values
	rowCount    int64    // as far as the file declares it
	textBytes   int64    // the size of a text file
	decimalMark byte     // as in notation
	sheetName   string
	hasNoHeader bool
}

// batch accumulates rows, column by column.
type batch struct {
	builders    []*columnBuilder // nil for the columns that are not read
	lineNumbers []int
	rowCount    int
}

func (b *batch) countBytes() int64 {
	const lineNumberBytes = 8
	count := lineNumberBytes * int64(len(b.lineNumbers))
	for _, builder := range b.builders {
		if builder != nil {
			count += builder.countBytes()
		}
	}
	return count
}

// Reader streams a file in chunks of rows.
type Reader struct {
	path         string
	closers      []io.Closer
	source       source
	names        []string
	batch        batch
	decimalComma bool
	maxChunkRows int
	rowsRead     int
	err          error
}

// Read reads a whole file, which must have at least one row. The content determines the format, not the name.
func Read(path string, options *Options) (*Table, error) {
	r, err := Open(path, options)
	if err != nil {
		return nil, err
	}
	defer r.Close() //nolint:errcheck // Nothing was written.
	if r.estimateMinBytes() > float64(MaxBytes) {
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	for r.err == nil {
		r.fillBatch()
	}
	return r.buildTable()
}

// Open opens a file or a pipe, to be read by [Reader.Next].
func Open(path string, options *Options) (*Reader, error) {
	if options == nil {
		options = &Options{}
	}
	if err := options.validate(); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, closers: []io.Closer{file}, maxChunkRows: chunkValues}
	err = recoverAsError(func() (err error) {
		r.source, err = r.openFile(file, options)
		return err
	})
	if err == nil && len(r.source.columns) == 0 {
		err = errNoRows
	}
	if err == nil &&
		!slices.ContainsFunc(r.source.columns, func(c Column) bool { return c.storage != storageUnreadable }) {
		err = fmt.Errorf("column %s %s", quote(r.source.columns[0].Name), r.source.columns[0].problem)
	}
	if closer, ok := r.source.rows.(io.Closer); ok {
		r.closers = append(r.closers, closer)
	}
	if err != nil {
		_ = r.Close() // The first error is the one to report.
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.createBuilders(options)
	return r, nil
}

func (r *Reader) createBuilders(options *Options) {
	notation := options.makeNotation(r.source.decimalMark)
	r.decimalComma = notation.decimalMark == ','
	for i, column := range r.source.columns {
		column.position = i + 1
		column.notation = notation
		r.names = append(r.names, column.Name)
		r.batch.builders = append(r.batch.builders, &columnBuilder{template: column})
	}
	if options.Columns != nil {
		r.LimitColumns(options.Columns...)
	}
}

// LimitColumns excludes from later chunks all columns that match none of the names, like [Options.Columns].
func (r *Reader) LimitColumns(names ...string) {
	keys := make(map[string]bool, len(names))
	for _, name := range names {
		keys[foldName(name)] = true
	}
	for i, name := range r.names {
		if !keys[foldName(name)] {
			r.batch.builders[i] = nil
		}
	}
}

// LimitChunkRows limits later chunks to maxRowCount rows, or to 1 if it is less.
func (r *Reader) LimitChunkRows(maxRowCount int) {
	r.maxChunkRows = max(min(r.maxChunkRows, maxRowCount), 1)
}

// countRowValues returns the number of fields and pixels in one row of the columns that are read.
func (r *Reader) countRowValues() (count int) {
	for _, builder := range r.batch.builders {
		if builder != nil {
			count += multiplySizes(builder.template.Shape)
		}
	}
	return count
}

// estimateMinBytes returns a lower bound on the memory of all rows, as far as the file declares it.
func (r *Reader) estimateMinBytes() float64 {
	if r.source.textBytes > 0 && !slices.Contains(r.batch.builders, nil) {
		return float64(r.source.textBytes)
	}
	return minFieldBytes * float64(r.countRowValues()) * float64(r.source.rowCount)
}

// Names returns the names of all the file's columns, including those that [Options.Columns] excludes.
func (r *Reader) Names() []string { return slices.Clone(r.names) }

// Has reports whether name matches any of [Reader.Names].
func (r *Reader) Has(name string) bool { return containsName(r.names, name) }

// Next returns the next rows, a few megabytes at most, or io.EOF after the last. Every chunk has the same columns
// and at least one row, and stays valid after later calls. A file without rows gives an error other than io.EOF.
func (r *Reader) Next() (*Table, error) {
	for r.err == nil && r.batch.rowCount == 0 {
		r.fillBatch()
	}
	return r.buildTable()
}

// Close closes the file.
func (r *Reader) Close() (err error) {
	for _, closer := range slices.Backward(r.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

func (r *Reader) fillBatch() {
	rowValues := max(r.countRowValues(), 1)
	maxRows := max(chunkValues/rowValues, min(minChunkRows, chunkBytes/minFieldBytes/rowValues), 1)
	r.err = recoverAsError(func() error { return r.source.rows.readRows(&r.batch, min(maxRows, r.maxChunkRows)) })
	if r.batch.countBytes() >= MaxBytes {
		r.err = errTooLarge
	}
	if isEnd(r.err) && r.rowsRead+r.batch.rowCount == 0 {
		r.err = errNoRows
	}
}

// buildTable returns the batch's rows and empties it.
func (r *Reader) buildTable() (*Table, error) {
	b := &r.batch
	if r.err != nil && !isEnd(r.err) {
		return nil, fmt.Errorf("%s: %w", r.path, r.err)
	}
	if b.rowCount == 0 {
		return nil, io.EOF
	}
	t := &Table{DecimalComma: r.decimalComma, rowCount: b.rowCount, origin: &origin{
		path:        r.path,
		sheetName:   r.source.sheetName,
		lineNumbers: b.lineNumbers,
		rowOffset:   r.rowsRead,
		columnNames: r.names,
		hasNoHeader: r.source.hasNoHeader,
	}}
	builders := slices.DeleteFunc(slices.Clone(b.builders), func(builder *columnBuilder) bool { return builder == nil })
	t.Columns = make([]*Column, len(builders))
	var workers sync.WaitGroup
	workerCount := min(runtime.GOMAXPROCS(0), maxParserCount)
	for worker := range workerCount {
		workers.Go(func() {
			for i := worker; i < len(builders); i += workerCount {
				t.Columns[i] = builders[i].build(t.origin, b.rowCount)
				if r.err == nil {
					builders[i].reserve(b.rowCount)
				} else {
					*builders[i] = columnBuilder{} // Release its buffers before the next column is copied.
				}
			}
		})
	}
	workers.Wait()
	r.rowsRead += b.rowCount
	*b = batch{builders: b.builders}
	return t, nil
}

// isEnd reports whether err is io.EOF itself. A wrapped io.EOF means a truncated file.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // See above.

// recoverAsError converts the panics that format libraries raise on some damaged files.
func recoverAsError(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = newDamagedError(cause)
		}
	}()
	return f()
}

func newDamagedError(cause any) error {
	return fmt.Errorf("it is damaged or truncated (%.200q): save or copy it again", fmt.Sprint(cause))
}

func multiplySizes(sizes []int) int {
	product := 1
	for _, size := range sizes {
		product *= size
	}
	return product
}
