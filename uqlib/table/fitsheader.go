package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Sizes of the FITS standard, version 4.0.
const (
	fitsBlockBytes   = 2880
	fitsCardBytes    = 80
	fitsKeywordBytes = 8
	fitsMaxIndex     = 999 // of an axis or a column
)

// maxHDUs bounds the memory of a file's headers.
const maxHDUs = 100_000

// hdu is a header and data unit of a FITS file.
type hdu struct {
	index    int
	keywords map[string]string
	shape    []int // in C order: NAXISn first
	data     *io.SectionReader
}

// readHDUs returns the headers of a file, and locates their data.
func readHDUs(file *io.SectionReader) (hdus []*hdu, err error) {
	for offset := int64(0); offset < file.Size(); {
		var start [len("XTENSION=")]byte
		_, _ = file.ReadAt(start[:], offset) // A short read is trailing padding too.
		if offset > 0 && string(start[:]) != "XTENSION=" {
			break
		}
		if len(hdus) == maxHDUs {
			return nil, fmt.Errorf("it has over %d HDUs, which is the limit: save the images as one array", len(hdus))
		}
		h := &hdu{index: len(hdus)}
		var dataBytes int64
		if offset, err = h.readKeywords(file, offset); err == nil {
			dataBytes, err = h.computeDataBytes(file.Size() - offset)
		}
		if err != nil {
			return nil, newDamagedError(fmt.Sprintf("HDU %d: %v", h.index, err))
		}
		h.data = io.NewSectionReader(file, offset, dataBytes)
		offset += (dataBytes + fitsBlockBytes - 1) / fitsBlockBytes * fitsBlockBytes
		hdus = append(hdus, h)
	}
	return hdus, nil
}

// readKeywords reads the header at offset, and returns the offset of its data.
func (h *hdu) readKeywords(file io.ReaderAt, offset int64) (dataOffset int64, err error) {
	h.keywords = map[string]string{}
	for block := make([]byte, fitsBlockBytes); ; offset += fitsBlockBytes {
		if _, err := file.ReadAt(block, offset); err != nil {
			return 0, errors.New("the header has no END")
		}
		for card := range slices.Chunk(block, fitsCardBytes) {
			keyword := strings.TrimSpace(string(card[:fitsKeywordBytes]))
			if keyword == "END" {
				return offset + fitsBlockBytes, nil
			}
			if _, isRepeated := h.keywords[keyword]; !isRepeated && card[fitsKeywordBytes] == '=' {
				h.keywords[keyword] = parseCardValue(string(appendValidUTF8(nil, card[fitsKeywordBytes+1:])))
			}
		}
	}
}

// parseCardValue removes a value's quotes and comment.
func parseCardValue(text string) string {
	text, isString := strings.CutPrefix(strings.TrimSpace(text), "'")
	if !isString {
		text, _, _ = strings.Cut(text, "/")
		return strings.TrimSpace(text)
	}
	const escapedQuote = "\x00"
	text, _, _ = strings.Cut(strings.ReplaceAll(text, "''", escapedQuote), "'")
	return strings.TrimSpace(strings.ReplaceAll(text, escapedQuote, "'"))
}

// getCount returns a keyword's value, which must be an integer from 0 to maxValue.
func (h *hdu) getCount(keyword string, maxValue int) (int, error) {
	count, err := strconv.Atoi(h.keywords[keyword])
	if err != nil || count < 0 || count > maxValue {
		return 0, fmt.Errorf("%s is %s", keyword, quote(h.keywords[keyword]))
	}
	return count, nil
}

// getFloat returns a keyword's finite value, or defaultValue if it is absent.
func (h *hdu) getFloat(keyword string, defaultValue float64) (float64, error) {
	text := h.keywords[keyword]
	if text == "" {
		return defaultValue, nil
	}
	value, ok := parsePlainNumber(strings.Replace(strings.ToUpper(text), "D", "E", 1), notation{}, new(evidence))
	if !ok {
		return 0, fmt.Errorf("%s is %s", keyword, quote(text))
	}
	return value, nil
}

// fitsImageTypes are the element types by BITPIX.
var fitsImageTypes = map[string]dtype{
	"8":   {kind: elementUnsigned, size: 1},
	"16":  {kind: elementSigned, size: 2},
	"32":  {kind: elementSigned, size: 4},
	"64":  {kind: elementSigned, size: 8},
	"-32": {kind: elementFloat, size: 4},
	"-64": {kind: elementFloat, size: 8},
}

// computeDataBytes sets h.shape, and returns the size of the data, including a table's heap.
func (h *hdu) computeDataBytes(availableBytes int64) (int64, error) {
	elementType, ok := fitsImageTypes[h.keywords["BITPIX"]]
	if !ok {
		return 0, fmt.Errorf("BITPIX is %s", quote(h.keywords["BITPIX"]))
	}
	axisCount, err := h.getCount("NAXIS", fitsMaxIndex)
	if err != nil || axisCount == 0 {
		return 0, err
	}
	for axis := axisCount; axis > 0; axis-- {
		size, err := h.getCount(fmt.Sprint("NAXIS", axis), math.MaxInt)
		if err != nil {
			return 0, err
		}
		h.shape = append(h.shape, size)
	}
	heapSize, err := h.getFloat("PCOUNT", 0)
	dataBytes := float64(elementType.size) * (countElements(h.shape) + math.Abs(heapSize))
	if err == nil && !(dataBytes <= float64(availableBytes)) {
		err = fmt.Errorf("shape %v needs %.0f bytes, but %d follow", h.shape, dataBytes, availableBytes)
	}
	return int64(dataBytes), err
}

func (h *hdu) isTable() bool {
	return slices.Contains([]string{"BINTABLE", "A3DTABLE", "TABLE"}, h.keywords["XTENSION"]) && len(h.shape) == 2
}

func (h *hdu) isImage() bool {
	return (h.index == 0 || h.keywords["XTENSION"] == "IMAGE") && h.data.Size() > 0
}

// getName returns EXTNAME, or the usual name of an HDU without one.
func (h *hdu) getName() string {
	if h.index == 0 {
		return cmp.Or(h.keywords["EXTNAME"], "PRIMARY")
	}
	return h.keywords["EXTNAME"]
}

func (h *hdu) String() string {
	return strings.TrimSpace(fmt.Sprint(h.index, " ", h.getName()))
}
