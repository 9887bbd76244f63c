package main

import (
	"strings"
	"time"
	"unique"

	"github.com/deepuq/deepuq/uqlib/score"
	"github.com/deepuq/deepuq/uqlib/table"
)

// binColumn accumulates the column that defines the bins. Its first chunk with a value determines its kind.
type binColumn struct {
	name    string
	kind    table.Kind
	hasKind bool
	values  []float64
	labels  []string
}

func (b *binColumn) appendChunk(chunk *table.Table, name string) error {
	column, err := chunk.Column(name)
	if err != nil {
		return err
	}
	b.name = column.Name
	if !b.hasKind {
		b.kind = column.Kind()
		for row := 0; row < column.Len() && !b.hasKind; row++ {
			b.hasKind = !column.IsMissing(row)
		}
		if b.kind != table.KindNumber && b.kind != table.KindTime {
			b.labels = make([]string, len(b.values))
			b.values = nil
		}
	}
	var values []float64
	var labels []string
	switch b.kind {
	case table.KindNumber:
		values, err = column.Values()
	case table.KindTime:
		values, err = column.Times()
	default:
		labels, err = column.Labels()
		for row, label := range labels {
			labels[row] = unique.Make(label).Value() // A substring would keep the chunk's text in memory.
		}
	}
	b.values = append(b.values, values...)
	b.labels = append(b.labels, labels...)
	return err
}

func (b *binColumn) keepRows(indices []int) {
	b.values = keepRows(b.values, indices)
	b.labels = keepRows(b.labels, indices)
}

// makeBins returns nil if there is no column.
func (b *binColumn) makeBins(binCount int) ([]score.Bin, error) {
	if b.values == nil {
		return score.BinLabels(b.labels), nil
	}
	bins, err := score.BinValues(b.values, binCount)
	if b.kind == table.KindTime {
		score.LabelRanges(bins, func(seconds float64) string {
			return strings.TrimSuffix(time.Unix(int64(seconds), 0).UTC().Format(time.DateTime), " 00:00:00")
		})
	}
	return bins, err
}
