package simdbackend

import (
	"math"

	"github.com/gomlx/compute"
)

const (
	signBit = 1 << 31
	allBits = 1<<32 - 1
)

// directOpcodes lists the operations that are one instruction, with their inputs in order.
var directOpcodes = map[compute.OpType]opcode{
	compute.OpTypeAdd:            opcodeAdd,
	compute.OpTypeSub:            opcodeSubtract,
	compute.OpTypeMul:            opcodeMultiply,
	compute.OpTypeDiv:            opcodeDivide,
	compute.OpTypeMax:            opcodeMax,
	compute.OpTypeMin:            opcodeMin,
	compute.OpTypeLogicalAnd:     opcodeAnd,
	compute.OpTypeLogicalOr:      opcodeOr,
	compute.OpTypeEqual:          opcodeEqual,
	compute.OpTypeGreaterThan:    opcodeGreater,
	compute.OpTypeGreaterOrEqual: opcodeGreaterEqual,
	compute.OpTypeLessThan:       opcodeLess,
	compute.OpTypeLessOrEqual:    opcodeLessEqual,
	compute.OpTypeWhere:          opcodeSelect,
	compute.OpTypeSqrt:           opcodeSqrt,
	compute.OpTypeExp:            opcodeExp,
	compute.OpTypeLog:            opcodeLog,
	opTypeMulAdd:                 opcodeMultiplyAdd,
}

// lowerElementwise decomposes an elementwise operation into instructions.
func (p *plan) lowerElementwise(n *node) view {
	inputs := make([]view, len(n.inputs))
	for i, input := range n.inputs {
		inputs[i] = p.resolveView(input).broadcastTo(n.shape.Dimensions)
	}
	if code, ok := directOpcodes[n.op]; ok {
		return p.apply(code, inputs...)
	}
	x, one := inputs[0], p.getScalar(1)
	switch n.op {
	case compute.OpTypeLogicalNot:
		return p.applyNot(x)
	case compute.OpTypeNotEqual:
		return p.applyNot(p.apply(opcodeEqual, inputs...))
	case compute.OpTypeIsNaN:
		return p.applyNot(p.apply(opcodeEqual, x, x))
	case compute.OpTypeIsFinite:
		return p.apply(opcodeLess, p.applyAbs(x), p.getScalar(math.Inf(1)))
	case compute.OpTypeClamp:
		return p.applyClamp(inputs[0], inputs[1], inputs[2])
	case compute.OpTypeNeg:
		return p.applyNeg(x)
	case compute.OpTypeAbs:
		return p.applyAbs(x)
	case compute.OpTypeSign:
		return p.applySign(x)
	case compute.OpTypeRsqrt:
		return p.apply(opcodeDivide, one, p.apply(opcodeSqrt, x))
	case compute.OpTypeLogistic:
		return p.apply(opcodeDivide, one, p.apply(opcodeAdd, p.apply(opcodeExp, p.applyNeg(x)), one))
	case compute.OpTypeLog1p:
		return p.applyLog1p(x)
	case compute.OpTypeExpm1:
		return p.applyExpm1(x)
	case compute.OpTypeTanh:
		return p.applyTanh(x)
	case compute.OpTypeErf:
		return p.applyErf(x)
	case compute.OpTypeSin:
		return p.applySine(x, 0)
	case compute.OpTypeCos:
		return p.applySine(x, 0.5)
	case compute.OpTypePow:
		return p.emitPow(x, inputs[1])
	default:
		panic("simdbackend: the recorded operation " + n.op.String() + " has no lowering")
	}
}

func (p *plan) applyNot(x view) view { return p.apply(opcodeXor, x, p.getScalarBits(allBits)) }

func (p *plan) applyNeg(x view) view { return p.apply(opcodeXor, x, p.getScalarBits(signBit)) }

func (p *plan) applyAbs(x view) view { return p.apply(opcodeAnd, x, p.getScalarBits(allBits&^signBit)) }

func (p *plan) applyClamp(lower, x, upper view) view {
	return p.apply(opcodeMin, p.apply(opcodeMax, x, lower), upper)
}

// applySign returns zeros and NaNs unchanged.
func (p *plan) applySign(x view) view {
	unit := p.apply(opcodeOr, p.apply(opcodeAnd, x, p.getScalarBits(signBit)), p.getScalar(1))
	return p.apply(opcodeSelect, p.apply(opcodeGreater, p.applyAbs(x), p.getScalar(0)), unit, x)
}

// applyPolynomial uses Horner's rule, with the coefficients ordered from the highest degree.
func (p *plan) applyPolynomial(x view, coefficients ...float64) view {
	result := p.getScalar(coefficients[0])
	for _, coefficient := range coefficients[1:] {
		result = p.apply(opcodeMultiplyAdd, result, x, p.getScalar(coefficient))
	}
	return result
}

// applyLog1p multiplies ln(1 + x) by x / ((1 + x) − 1), which cancels the rounding error of the sum.
func (p *plan) applyLog1p(x view) view {
	one := p.getScalar(1)
	sum := p.apply(opcodeAdd, x, one)
	correction := p.apply(opcodeDivide, x, p.apply(opcodeSubtract, sum, one))
	result := p.apply(opcodeMultiply, p.apply(opcodeLog, sum), correction)
	isInfinite := p.apply(opcodeEqual, sum, p.getScalar(math.Inf(1)))
	return p.apply(opcodeSelect, p.apply(opcodeOr, p.apply(opcodeEqual, sum, one), isInfinite), x, result)
}

// applyExpm1 uses a Taylor polynomial where exp(x) − 1 would cancel.
func (p *plan) applyExpm1(x view) view {
	const maxTaylorArgument = 0.35
	taylor := p.apply(opcodeMultiply, p.applyPolynomial(x, 1.0/5040, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5, 1), x)
	difference := p.apply(opcodeSubtract, p.apply(opcodeExp, x), p.getScalar(1))
	return p.apply(opcodeSelect, p.apply(opcodeLess, p.applyAbs(x), p.getScalar(maxTaylorArgument)), taylor, difference)
}

// applyTanh computes e / (e + 2) with e = expm1(2x).
func (p *plan) applyTanh(x view) view {
	const saturationArgument = 20
	two := p.getScalar(2)
	e := p.applyExpm1(p.apply(opcodeMultiply, p.apply(opcodeMin, x, p.getScalar(saturationArgument)), two))
	return p.apply(opcodeDivide, e, p.apply(opcodeAdd, e, two))
}

// applyErf uses formula 7.1.26 of Abramowitz and Stegun, whose error is absolute, not relative.
func (p *plan) applyErf(x view) view {
	one := p.getScalar(1)
	t := p.apply(opcodeDivide, one, p.applyPolynomial(p.applyAbs(x), 0.3275911, 1))
	polynomial := p.applyPolynomial(t, -1.061405429, 1.453152027, -1.421413741, 0.284496736, -0.254829592, 0)
	gaussian := p.apply(opcodeExp, p.applyNeg(p.apply(opcodeMultiply, x, x)))
	return p.apply(opcodeMultiply, p.apply(opcodeMultiplyAdd, gaussian, polynomial, one), p.applySign(x))
}

// applyRound rounds to the nearest integer, for magnitudes below 2²².
func (p *plan) applyRound(x view) view {
	roundingBias := p.getScalar(3 << 22)
	return p.apply(opcodeSubtract, p.apply(opcodeAdd, x, roundingBias), roundingBias)
}

// applySine computes sin(x + phase·π) as ±sin(r), with |r| ≤ π/2. The absolute error is below
// 10⁻⁶ for |x| < 10⁵, and grows beyond.
func (p *plan) applySine(x view, phase float64) view {
	const piHigh = float64(float32(math.Pi))
	halfTurns := p.applyRound(p.applyPolynomial(x, 1/math.Pi, phase))
	nearestEven := p.applyRound(p.apply(opcodeMultiply, halfTurns, p.getScalar(0.5)))
	parity := p.applyAbs(p.apply(opcodeMultiplyAdd, nearestEven, p.getScalar(-2), halfTurns))
	sign := p.applyPolynomial(parity, -2, 1)

	multiple := p.apply(opcodeSubtract, halfTurns, p.getScalar(phase))
	r := p.apply(opcodeMultiplyAdd, multiple, p.getScalar(-piHigh), x)
	r = p.apply(opcodeMultiplyAdd, multiple, p.getScalar(piHigh-math.Pi), r)
	series := p.applyPolynomial(p.apply(opcodeMultiply, r, r),
		1.0/6227020800, -1.0/39916800, 1.0/362880, -1.0/5040, 1.0/120, -1.0/6, 1)
	result := p.apply(opcodeMultiply, p.apply(opcodeMultiply, series, r), sign)
	return p.applyClamp(p.getScalar(-1), result, p.getScalar(1))
}

// emitPow calls math.Pow for each element, since it has many special cases and no network uses it.
func (p *plan) emitPow(base, exponent view) view {
	base, exponent = p.makeContiguous(base), p.makeContiguous(exponent)
	result := p.newTemporaryView(base.dims...)
	p.emitStep("pow", func(f *frame) {
		for i := range result.size() {
			x, y := f.arena[base.index()+i], f.arena[exponent.index()+i]
			f.arena[result.index()+i] = float32(math.Pow(float64(x), float64(y)))
		}
	}, result, base, exponent)
	return result
}
