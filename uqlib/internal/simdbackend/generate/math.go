package main

import (
	"math"
	"slices"
)

const (
	mantissaBits = 23
	exponentBias = 127
)

// vectorGroup is one variable for each of several accumulators. Emitting each instruction for the
// entire group interleaves independent dependency chains.
type vectorGroup []vector

// mathWriter emits a function for one group of accumulators.
type mathWriter struct {
	*generator
	x           vectorGroup
	temporaries []vectorGroup
	constant    vector
}

// splitAccumulators returns writers for the largest groups that leave temporaryCount registers for each accumulator.
func (g *generator) splitAccumulators(temporaryCount int) (writers []mathWriter) {
	constant := vector(g.accumulatorCount)
	groupSize := (g.vectorCount - g.accumulatorCount - 1) / temporaryCount
	for x := range slices.Chunk(listVectors(0, g.accumulatorCount), groupSize) {
		w := mathWriter{generator: g, x: x, constant: constant}
		for i := range temporaryCount {
			w.temporaries = append(w.temporaries, listVectors(constant+1+vector(i*groupSize), len(x)))
		}
		writers = append(writers, w)
	}
	return writers
}

// emitGroup emits op for each accumulator. An operand is a vectorGroup, a shift count, or one constant
// given as a float64 or as uint32 bits.
func (w mathWriter) emitGroup(op operation, operands ...any) {
	for i, operand := range operands {
		switch operand := operand.(type) {
		case float64:
			w.loadConstant(w.constant, operand)
			operands[i] = w.constant
		case uint32:
			w.loadConstantBits(w.constant, operand)
			operands[i] = w.constant
		}
	}
	for member := range w.x {
		memberOperands := slices.Clone(operands)
		for i, operand := range operands {
			if group, ok := operand.(vectorGroup); ok {
				memberOperands[i] = group[member]
			}
		}
		w.emit(op, memberOperands...)
	}
}

// evaluatePolynomial uses Horner's rule, with the coefficients ordered from the highest degree.
func (w mathWriter) evaluatePolynomial(result, x vectorGroup, coefficients ...float64) {
	w.emitGroup(moveVector, result, coefficients[0])
	for _, coefficient := range coefficients[1:] {
		w.emitGroup(multiplyAdd, result, x, coefficient)
	}
}

// writeExp splits x into n·ln 2 + r, and computes 2^(n−1) · 2·exp(r) with a Taylor polynomial.
// The exponent n−1 keeps the first factor finite up to the largest float32. Results below
// 2⁻¹²⁵ may be flushed to zero, so none is subnormal.
func (g *generator) writeExp() {
	const (
		minArgument = -87.3
		maxArgument = 89.0
		// Adding roundingBias rounds to an integer, and leaves the biased exponent n−1 in the low bits.
		roundingBias = float64(3<<(mantissaBits-1) + exponentBias - 1)
		ln2High      = float64(float32(math.Ln2))
	)
	for _, w := range g.splitAccumulators(2) {
		x, scale, temporary := w.x, w.temporaries[0], w.temporaries[1]
		w.emitGroup(maximum, x, minArgument, x)
		w.emitGroup(minimum, x, maxArgument, x)
		w.emitGroup(moveVector, scale, roundingBias)
		w.emitGroup(addProduct, scale, x, math.Log2E)
		w.emitGroup(subtract, temporary, scale, roundingBias)
		w.emitGroup(addProduct, x, temporary, -ln2High)
		w.emitGroup(addProduct, x, temporary, ln2High-math.Ln2)
		w.evaluatePolynomial(temporary, x, 2.0/5040, 2.0/720, 2.0/120, 2.0/24, 2.0/6, 1, 2, 2)
		w.emitGroup(shiftLeft, scale, scale, mantissaBits)
		w.emitGroup(multiply, x, temporary, scale)
	}
}

// writeLog splits x into m·2^e with m in [√½, √2), and sums the series ln m = 2·atanh((m − 1)/(m + 1)).
func (g *generator) writeLog() {
	const (
		minNormal    = 0x1p-126
		mantissaMask = uint32(1<<mantissaBits - 1)
	)
	sqrtHalfBits, oneBits := math.Float32bits(math.Sqrt2/2), math.Float32bits(1)
	for _, w := range g.splitAccumulators(3) {
		x, exponent, mantissa, temporary := w.x, w.temporaries[0], w.temporaries[1], w.temporaries[2]
		// Normalize subnormal numbers.
		w.emitGroup(compareGreater, temporary, minNormal, x)
		w.emitGroup(multiply, mantissa, x, float64(1<<mantissaBits))
		w.emitGroup(selectLanes, mantissa, temporary, mantissa, x)
		w.emitGroup(and, temporary, temporary, float64(mantissaBits))

		w.emitGroup(addInt32Lanes, mantissa, mantissa, oneBits-sqrtHalfBits)
		w.emitGroup(shiftRight, exponent, mantissa, mantissaBits)
		w.emitGroup(convertToFloat, exponent, exponent)
		w.emitGroup(subtract, exponent, exponent, temporary)
		w.emitGroup(subtract, exponent, exponent, float64(exponentBias))
		w.emitGroup(and, mantissa, mantissa, mantissaMask)
		w.emitGroup(addInt32Lanes, mantissa, mantissa, sqrtHalfBits)

		// The mantissa is always finite, so special results replace the exponent. A true mask is a NaN.
		w.emitGroup(compareGreater, temporary, 0.0, x)
		w.emitGroup(or, exponent, exponent, temporary)
		w.emitGroup(compareEqual, temporary, x, 0.0)
		w.emitGroup(selectLanes, exponent, temporary, math.Inf(-1), exponent)
		w.emitGroup(compareGreater, temporary, math.Inf(1), x)
		w.emitGroup(selectLanes, exponent, temporary, exponent, x)

		w.emitGroup(add, temporary, mantissa, 1.0)
		w.emitGroup(subtract, mantissa, mantissa, 1.0)
		w.emitGroup(divide, mantissa, mantissa, temporary)
		w.emitGroup(multiply, temporary, mantissa, mantissa)
		w.evaluatePolynomial(x, temporary, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2)
		w.emitGroup(multiply, x, x, mantissa)
		w.emitGroup(addProduct, x, exponent, math.Ln2)
	}
}
