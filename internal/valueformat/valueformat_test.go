package valueformat

import (
	"io"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

type node struct {
	name string
	next *node
}

func TestFormat(t *testing.T) {
	for expected, value := range map[string]any{
		`nil`:                     nil,
		`0.25`:                    0.25,
		`plain text`:              "plain text",
		`["a b", ""]`:             []string{"a b", ""},
		`[1.5s, EOF]`:             []any{1500 * time.Millisecond, io.EOF},
		`map[2: true, 10: false]`: map[int]bool{10: false, 2: true},
		`&{name: "a", next: nil}`: &node{name: "a"},
		`func(float64) float64`:   math.Sqrt,
		`[0, 0, 0, 0, 0, …, 0, 0, 0, 0, 0] (1000 elements)`: make([]int, 1000),
	} {
		assert.Equal(t, expected, Format(value))
	}
}

func TestFormatIsBounded(t *testing.T) {
	cycle := &node{}
	cycle.next = cycle
	var wide any = 1
	for range 10 {
		wide = []any{wide, wide, wide, wide, wide, wide, wide, wide, wide, wide}
	}
	for _, value := range []any{cycle, wide, "x" + strings.Repeat("σ", maxOutputBytes)} {
		text := Format(value)
		assert.LessOrEqual(t, len(text), maxOutputBytes+len("…"))
		assert.Contains(t, text, "…")
		assert.True(t, utf8.ValidString(text))
	}
}
