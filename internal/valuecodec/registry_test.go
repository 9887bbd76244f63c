package valuecodec

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSentinelErrorsKeepTheirIdentity(t *testing.T) {
	Register(new(fs.PathError))
	assert.Same(t, io.EOF, roundTrip(t, io.EOF))
	wrapped := errors.Join(fmt.Errorf("reading: %w", &fs.PathError{Op: "open", Path: "a", Err: os.ErrNotExist}))
	restored := roundTrip(t, wrapped)
	assert.ErrorIs(t, restored, fs.ErrNotExist)
	assert.EqualError(t, restored, "reading: open a: file does not exist")
}

func TestRegisteredFunctionIsRestored(t *testing.T) {
	type transform func(float64) float64
	RegisterSymbol("math.Cbrt", math.Cbrt)
	assert.InDelta(t, 3, roundTrip(t, map[string]transform{"root": math.Cbrt})["root"](27), 1e-12)
}

func TestFunctionBehindAnInterfaceKeepsItsType(t *testing.T) {
	type transform func(float64) float64
	Register(transform(nil))
	RegisterSymbol("math.Cbrt", math.Cbrt)
	assert.IsType(t, transform(nil), roundTrip(t, any(transform(math.Cbrt))))
}

func TestClosuresOfOneLiteralAreDistinctSymbols(t *testing.T) {
	var closures []func() int
	for index := range 2 {
		closures = append(closures, func() int { return index })
	}
	RegisterSymbol("example.First", closures[0])
	_, rejected := Partition([]Variable{{"second", &closures[1]}}, testMaxBytes)
	assert.ErrorContains(t, rejected["second"], "closure")
}
