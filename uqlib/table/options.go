package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// Options resolve what a file leaves ambiguous. A nil *Options gives the defaults.
type Options struct {
	// Sheet names the sheet of a workbook. The default is its only visible sheet with numbers.
	Sheet string
	// Extension selects the HDUs of a FITS file, by name or by index from 0, separated by commas.
	// The default is its only table, joined with the arrays that have as many rows.
	Extension string
	// Channels is "first" for images stored as [N, C, H, W] and "last" for [N, H, W, C].
	// By default the channels are on the shortest of the three axes, which must be the first or the last.
	Channels string
	// Encoding names the character encoding of a text file, such as "windows-1252" or "shift_jis".
	// The default is UTF-8. A byte-order mark takes precedence.
	Encoding string
	// DecimalComma reads 1,234 in text as 1.234, even if no other number shows that this is meant.
	DecimalComma bool
	// DecimalPoint reads 1,234 in text as 1234, even if no other number shows that this is meant.
	DecimalPoint bool
	// DateOrder is "dmy" to read 01/02/2024 as 1 February and "mdy" for 2 January.
	// By default another date in the column must show the order.
	DateOrder string
	// Columns, if not nil, limits reading to the columns that match these names. A name without a match is ignored.
	Columns []string
}

var dateOrders = map[string]dateOrder{"": orderUnknown, "dmy": orderDayFirst, "mdy": orderMonthFirst}

func (o *Options) validate() error {
	if !slices.Contains([]string{"", "first", "last"}, o.Channels) {
		return fmt.Errorf("the channels option is %s: use first or last", quote(o.Channels))
	}
	if _, ok := dateOrders[o.DateOrder]; !ok {
		return fmt.Errorf("the date-order option is %s: use dmy or mdy", quote(o.DateOrder))
	}
	if o.DecimalComma && o.DecimalPoint {
		return errors.New("the decimal-comma and decimal-point options are both set: choose one")
	}
	_, err := o.lookUpEncoding()
	return err
}

// lookUpEncoding returns the named encoding. UTF-8 is not decoded, so that invalid bytes are reported, not replaced.
func (o *Options) lookUpEncoding() (encoding.Encoding, error) {
	if o.Encoding == "" {
		return encoding.Nop, nil
	}
	// Python spells latin1 as latin-1, and utf-8 with a byte-order mark as utf-8-sig.
	named, err := htmlindex.Get(strings.NewReplacer("latin-", "latin", "-sig", "").Replace(strings.ToLower(o.Encoding)))
	if err != nil {
		return nil, fmt.Errorf("the encoding option is %s: use a name such as windows-1252, latin1, shift_jis or utf-16le",
			quote(o.Encoding))
	}
	if name, _ := htmlindex.Name(named); name == "utf-8" {
		return encoding.Nop, nil
	}
	return named, nil
}

// makeNotation combines the options with the decimal mark that a file's first rows show, which may be 0.
func (o *Options) makeNotation(detectedMark byte) notation {
	n := notation{decimalMark: detectedMark, groupsThousands: o.DecimalPoint, dateOrder: dateOrders[o.DateOrder]}
	if o.DecimalComma {
		n.decimalMark = ','
	} else if o.DecimalPoint {
		n.decimalMark = '.'
	}
	return n
}
