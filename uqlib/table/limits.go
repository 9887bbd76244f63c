package table

import (
	"archive/zip"
	"fmt"
)

// Limits on size. A stream may have any number of rows.
const (
	// MaxColumns is the maximum number of columns in a table; it is also Excel's limit.
	MaxColumns = 1 << 14
	// MaxRowBytes is the maximum size of one row of a text file, and of one field.
	MaxRowBytes = 4 << 20
	// MaxImageValues is the maximum number of values in one image, over all its channels.
	MaxImageValues = 1 << 24
	// MaxBytes is the maximum memory that [Read] fills, and the maximum size of an unpacked binary file.
	MaxBytes int64 = 4 << 30
)

// A compressed file may always expand to minExpansionLimit bytes, and beyond that to maxExpansionRatio times its size.
const (
	minExpansionLimit = 256 << 20
	maxExpansionRatio = 100
)

const (
	// valueBytes is the memory of a parsed field: its float64 and its class.
	valueBytes = 9
	// minFieldBytes is the least that a field or a pixel counts towards the limits.
	minFieldBytes = 4
)

var errTooLarge = fmt.Errorf(
	"the table needs more than %d GiB of memory, which is the limit: use fewer rows or columns",
	MaxBytes>>30,
)

func checkColumnCount(count int) error {
	if count > MaxColumns {
		return fmt.Errorf("the table has %d or more columns, and the limit is %d: keep fewer columns, "+
			"or give images as an array of rank 3 or 4", count, MaxColumns)
	}
	return nil
}

// checkExpansion rejects a compressed file that exceeds the expansion limit. expandedBytes is a float64 because a
// product of declared sizes may overflow an integer.
func checkExpansion(expandedBytes float64, fileBytes int64) error {
	if expandedBytes > max(minExpansionLimit, maxExpansionRatio*float64(fileBytes)) {
		return fmt.Errorf("its %d bytes expand to over %d MiB and over %d times their size, which is the limit: "+
			"if it is not damaged, save it uncompressed", fileBytes, minExpansionLimit>>20, maxExpansionRatio)
	}
	return nil
}

// checkArchiveSize checks the sizes that an archive declares; archive/zip enforces them on its entries.
func checkArchiveSize(archive *zip.Reader, fileBytes int64) error {
	expandedBytes := 0.0
	for _, entry := range archive.File {
		expandedBytes += float64(entry.UncompressedSize64)
	}
	if expandedBytes > float64(MaxBytes) {
		return fmt.Errorf("it unpacks to %.1f GiB, and the limit is %d GiB: split it, or save it as .npy or Parquet",
			expandedBytes/(1<<30), MaxBytes>>30)
	}
	return checkExpansion(expandedBytes, fileBytes)
}
