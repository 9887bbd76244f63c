package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

const (
	streamBufferBytes = 1 << 16
	// signatureBytes is the length of the prefix that identifies a format.
	signatureBytes = 4096
	gzipSignature  = "\x1f\x8b"
)

// binaryFormats need random access.
var binaryFormats = []struct {
	signature string
	open      func(*io.SectionReader, *Options) (source, error)
}{
	{"\x93NUMPY", openNpy},
	{"PAR1\x15", openParquet}, // The fifth byte distinguishes it from a column named PAR1.
	{"PK\x03\x04", openArchive},
	{"SIMPLE  =", openFITS},
}

// Conversions to a format that is read.
const (
	astropyConversion = `convert it with python -c "from astropy.table import Table; ` +
		`Table.read('IN').write('OUT.ecsv')"`
	pandasConversion = `convert it with python -c "import pandas; pandas.%s.to_csv('OUT.csv', index=False)"`
)

// unsupportedFormats are recognized only to name them.
var unsupportedFormats = []struct{ signature, name, remedy string }{
	{"\x89HDF\r\n", "HDF5", astropyConversion},
	{"\xd0\xcf\x11\xe0", ".xls, or an .xlsx with a password", "save it as .xlsx without a password, or " +
		fmt.Sprintf(pandasConversion, "read_excel('IN')")},
	{"ARROW1\x00", "Arrow (Feather)", fmt.Sprintf(pandasConversion, "read_feather('IN')")},
	{"<stata_dta>", "Stata", fmt.Sprintf(pandasConversion, "read_stata('IN')")},
	{"$FL2@(#)", "SPSS", fmt.Sprintf(pandasConversion, "read_spss('IN')")},
	{"SQLite format 3\x00", "SQLite", `export a table with sqlite3 -header -csv IN "select * from TABLE" > OUT.csv`},
	{"MATLAB 5.0 MAT", "MATLAB", "save it with writetable(T, 'OUT.csv')"},
	{"MATLAB 7.3 MAT", "MATLAB", "save it with writetable(T, 'OUT.csv')"},
	{"CDF\x01", "NetCDF", "convert it with xarray.open_dataset('IN').to_dataframe().to_csv('OUT.csv')"},
	{"CDF\x02", "NetCDF", "convert it with xarray.open_dataset('IN').to_dataframe().to_csv('OUT.csv')"},
	{"X\n\x00\x00\x00", "RDS", "convert it with write.csv(readRDS('IN'), 'OUT.csv')"},
	{"RDX3\n", "RData", "load it in R, and save the data frame with write.csv"},
	{"root\x00", "ROOT", "save the tree as Parquet or CSV"},
	{"\x80\x04\x95", "a Python pickle", "save the data frame with to_parquet or to_csv"},
	{"\x80\x05\x95", "a Python pickle", "save the data frame with to_parquet or to_csv"},
	{"%PDF-", "PDF", "export the table as CSV"},
	{"BZh91AY&SY", "compressed with bzip2", "unpack it with bunzip2"},
	{"\xfd7zXZ\x00", "compressed with xz", "unpack it with unxz"},
	{"\x28\xb5\x2f\xfd", "compressed with Zstandard", "unpack it with unzstd"},
	{gzipSignature, "compressed with gzip twice", "unpack it with gunzip"},
}

// openFile detects a file's format and opens it. Resources to release are added to r.closers.
func (r *Reader) openFile(file *os.File, options *Options) (source, error) {
	info, err := file.Stat()
	if err != nil {
		return source{}, err
	}
	if info.IsDir() {
		return source{}, errors.New("it is a directory: name a file in it")
	}
	stream := bufio.NewReaderSize(file, streamBufferBytes)
	prefix, _ := stream.Peek(len(gzipSignature)) // A read error recurs when the rows are read.
	isCompressed := string(prefix) == gzipSignature
	if isCompressed {
		decompressed, err := newGzipStream(stream, info.Size())
		if err != nil {
			return source{}, err
		}
		stream = bufio.NewReaderSize(decompressed, streamBufferBytes)
	}
	prefix, err = stream.Peek(signatureBytes)
	if err != nil && !isEnd(err) {
		return source{}, err
	}
	for _, format := range binaryFormats {
		if !bytes.HasPrefix(prefix, []byte(format.signature)) {
			continue
		}
		content := io.NewSectionReader(file, 0, info.Size())
		if isCompressed || !info.Mode().IsRegular() {
			if content, err = r.spoolStream(stream); err != nil {
				return source{}, err
			}
		}
		if isCompressed && format.signature[0] == 'P' { // Parquet and zip, whose own expansion would multiply gzip's.
			return source{}, errors.New("it is Parquet, .xlsx or .npz inside gzip: unpack it with gunzip")
		}
		return format.open(content, options)
	}
	if err := checkSupported(prefix); err != nil {
		return source{}, err
	}
	s, err := openText(stream, options)
	s.textBytes = info.Size()
	return s, err
}

// checkSupported returns an error that names the format of a file with this prefix, if it is one that is not read.
func checkSupported(prefix []byte) error {
	const tarSignatureOffset = 257
	newError := func(name, remedy string) error { return fmt.Errorf("it is %s, which is not read: %s", name, remedy) }
	for _, format := range unsupportedFormats {
		if bytes.HasPrefix(prefix, []byte(format.signature)) {
			return newError(format.name, format.remedy)
		}
	}
	if bytes.HasPrefix(prefix[min(len(prefix), tarSignatureOffset):], []byte("ustar")) &&
		bytes.Contains(prefix, []byte{0}) {
		return newError("a tar archive", "unpack it with tar xf")
	}
	text := strings.ToLower(strings.TrimLeft(string(prefix), "\ufeff \t\r\n"))
	compact := strings.Join(strings.Fields(text), "")
	switch {
	case strings.HasPrefix(text, "<") && strings.Contains(text, "<votable"):
		return newError("VOTable", astropyConversion)
	case strings.HasPrefix(text, "<!doctype html"), strings.HasPrefix(text, "<html"), strings.HasPrefix(text, "<table"):
		return newError("HTML", "check that the download succeeded, or "+fmt.Sprintf(pandasConversion, "read_html('IN')[0]"))
	case strings.HasPrefix(text, "<?xml"):
		return newError("XML", fmt.Sprintf(pandasConversion, "read_xml('IN')"))
	case strings.HasPrefix(compact, `{"`) || strings.HasPrefix(compact, `[{"`):
		return newError("JSON", fmt.Sprintf(pandasConversion, "read_json('IN')"))
	}
	return nil
}

func openArchive(file *io.SectionReader, options *Options) (source, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return source{}, newDamagedError(err)
	}
	if err := checkArchiveSize(archive, file.Size()); err != nil {
		return source{}, err
	}
	hasEntry := func(suffix string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, suffix) })
	}
	switch {
	case hasEntry(".npy"):
		return openNpz(file, archive, options)
	case hasEntry("workbook.xml"):
		return openWorkbook(archive, file.Size(), options)
	case hasEntry("workbook.bin"):
		return source{}, errors.New("it is .xlsb, which is not read: save it as .xlsx")
	case hasEntry("content.xml"):
		return source{}, errors.New("it is OpenDocument (.ods), which is not read: save it as .xlsx")
	}
	return source{}, errors.New("it is a zip archive but neither .xlsx nor .npz: unpack it with unzip")
}

// spoolStream copies a stream to a temporary file, for random access.
func (r *Reader) spoolStream(stream io.Reader) (*io.SectionReader, error) {
	file, err := createAnonymousFile()
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, file)
	size, err := io.Copy(file, io.LimitReader(stream, MaxBytes+1))
	if err == nil && size > MaxBytes {
		err = fmt.Errorf("it exceeds %d GiB, the limit for a binary format in gzip or a pipe: save it uncompressed",
			MaxBytes>>30)
	}
	return io.NewSectionReader(file, 0, size), err
}

// createAnonymousFile creates a temporary file that has no name, so that it cannot outlive the process.
func createAnonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "deepuq-table-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// countingReader counts the bytes read.
type countingReader struct {
	reader    io.Reader
	byteCount int64
}

func (r *countingReader) Read(buffer []byte) (int, error) {
	count, err := r.reader.Read(buffer)
	r.byteCount += int64(count)
	return count, err
}

// gzipStream decompresses within the expansion limit.
type gzipStream struct {
	compressed    *countingReader
	decompressor  *gzip.Reader
	fileBytes     int64 // 0 for a pipe, whose size so far is used instead
	expandedBytes int64
}

func newGzipStream(compressed io.Reader, fileBytes int64) (*gzipStream, error) {
	s := &gzipStream{compressed: &countingReader{reader: compressed}, fileBytes: fileBytes}
	var err error
	if s.decompressor, err = gzip.NewReader(s.compressed); err != nil {
		return nil, newDamagedError(err)
	}
	return s, nil
}

func (s *gzipStream) Read(buffer []byte) (int, error) {
	count, err := s.decompressor.Read(buffer)
	if err != nil && !isEnd(err) {
		return count, newDamagedError(err)
	}
	s.expandedBytes += int64(count)
	if limitErr := checkExpansion(float64(s.expandedBytes), max(s.fileBytes, s.compressed.byteCount)); limitErr != nil {
		return 0, limitErr
	}
	return count, err
}
