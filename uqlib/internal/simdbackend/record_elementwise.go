package simdbackend

import "github.com/gomlx/compute"

func (r *recorder) Where(condition, x, y value) (value, error) {
	return r.recordOp(compute.OpTypeWhere, nil, condition, x, y)(r.Function.Where(condition, x, y))
}

func (r *recorder) Clamp(lower, x, upper value) (value, error) {
	return r.recordOp(compute.OpTypeClamp, nil, lower, x, upper)(r.Function.Clamp(lower, x, upper))
}

func (r *recorder) Add(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeAdd, nil, x, y)(r.Function.Add(x, y))
}

func (r *recorder) Sub(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeSub, nil, x, y)(r.Function.Sub(x, y))
}

func (r *recorder) Mul(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeMul, nil, x, y)(r.Function.Mul(x, y))
}

func (r *recorder) Div(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeDiv, nil, x, y)(r.Function.Div(x, y))
}

func (r *recorder) Max(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeMax, nil, x, y)(r.Function.Max(x, y))
}

func (r *recorder) Min(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeMin, nil, x, y)(r.Function.Min(x, y))
}

func (r *recorder) Pow(x, y value) (value, error) {
	return r.recordOp(compute.OpTypePow, nil, x, y)(r.Function.Pow(x, y))
}

func (r *recorder) Equal(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeEqual, nil, x, y)(r.Function.Equal(x, y))
}

func (r *recorder) NotEqual(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeNotEqual, nil, x, y)(r.Function.NotEqual(x, y))
}

func (r *recorder) GreaterThan(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeGreaterThan, nil, x, y)(r.Function.GreaterThan(x, y))
}

func (r *recorder) GreaterOrEqual(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeGreaterOrEqual, nil, x, y)(r.Function.GreaterOrEqual(x, y))
}

func (r *recorder) LessThan(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeLessThan, nil, x, y)(r.Function.LessThan(x, y))
}

func (r *recorder) LessOrEqual(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeLessOrEqual, nil, x, y)(r.Function.LessOrEqual(x, y))
}

func (r *recorder) LogicalAnd(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeLogicalAnd, nil, x, y)(r.Function.LogicalAnd(x, y))
}

func (r *recorder) LogicalOr(x, y value) (value, error) {
	return r.recordOp(compute.OpTypeLogicalOr, nil, x, y)(r.Function.LogicalOr(x, y))
}

func (r *recorder) LogicalNot(x value) (value, error) {
	return r.recordOp(compute.OpTypeLogicalNot, nil, x)(r.Function.LogicalNot(x))
}

func (r *recorder) Neg(x value) (value, error) {
	return r.recordOp(compute.OpTypeNeg, nil, x)(r.Function.Neg(x))
}

func (r *recorder) Abs(x value) (value, error) {
	return r.recordOp(compute.OpTypeAbs, nil, x)(r.Function.Abs(x))
}

func (r *recorder) Sign(x value) (value, error) {
	return r.recordOp(compute.OpTypeSign, nil, x)(r.Function.Sign(x))
}

func (r *recorder) Sqrt(x value) (value, error) {
	return r.recordOp(compute.OpTypeSqrt, nil, x)(r.Function.Sqrt(x))
}

func (r *recorder) Rsqrt(x value) (value, error) {
	return r.recordOp(compute.OpTypeRsqrt, nil, x)(r.Function.Rsqrt(x))
}

func (r *recorder) Exp(x value) (value, error) {
	return r.recordOp(compute.OpTypeExp, nil, x)(r.Function.Exp(x))
}

func (r *recorder) Expm1(x value) (value, error) {
	return r.recordOp(compute.OpTypeExpm1, nil, x)(r.Function.Expm1(x))
}

func (r *recorder) Log(x value) (value, error) {
	return r.recordOp(compute.OpTypeLog, nil, x)(r.Function.Log(x))
}

func (r *recorder) Log1p(x value) (value, error) {
	return r.recordOp(compute.OpTypeLog1p, nil, x)(r.Function.Log1p(x))
}

func (r *recorder) Logistic(x value) (value, error) {
	return r.recordOp(compute.OpTypeLogistic, nil, x)(r.Function.Logistic(x))
}

func (r *recorder) Tanh(x value) (value, error) {
	return r.recordOp(compute.OpTypeTanh, nil, x)(r.Function.Tanh(x))
}

func (r *recorder) Erf(x value) (value, error) {
	return r.recordOp(compute.OpTypeErf, nil, x)(r.Function.Erf(x))
}

func (r *recorder) Sin(x value) (value, error) {
	return r.recordOp(compute.OpTypeSin, nil, x)(r.Function.Sin(x))
}

func (r *recorder) Cos(x value) (value, error) {
	return r.recordOp(compute.OpTypeCos, nil, x)(r.Function.Cos(x))
}

func (r *recorder) IsFinite(x value) (value, error) {
	return r.recordOp(compute.OpTypeIsFinite, nil, x)(r.Function.IsFinite(x))
}

func (r *recorder) IsNaN(x value) (value, error) {
	return r.recordOp(compute.OpTypeIsNaN, nil, x)(r.Function.IsNaN(x))
}
