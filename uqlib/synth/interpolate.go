package synth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// shapeBasis interpolates a smooth function of a galaxy's shape from its values at a few hundred nodes: by a
// Chebyshev polynomial in ln(radius), and a Fourier series in the angle, whose period is π.
// Both converge geometrically, and are evaluated in barycentric form.
type shapeBasis struct {
	logRadii, radiusWeights []float64
	angles                  []float64
	signedSin, signedCos    []float64 // (−1)^i times the sine and cosine of angles[i].
}

// newShapeBasis returns a basis of radiusCount × angleCount nodes. angleCount must be odd.
func newShapeBasis(radiusCount, angleCount int) *shapeBasis {
	var b shapeBasis
	low, high := math.Log(minRadius), math.Log(maxRadius)
	for i := range radiusCount {
		sin, cos := math.Sincos(math.Pi * (float64(i) + 0.5) / float64(radiusCount))
		b.logRadii = append(b.logRadii, low+(high-low)*(1+cos)/2)
		b.radiusWeights = append(b.radiusWeights, alternateSign(i)*sin)
	}
	for i := range angleCount {
		angle := math.Pi * float64(i) / float64(angleCount)
		b.angles = append(b.angles, angle)
		b.signedSin = append(b.signedSin, alternateSign(i)*math.Sin(angle))
		b.signedCos = append(b.signedCos, alternateSign(i)*math.Cos(angle))
	}
	return &b
}

// alternateSign returns (−1)^i.
func alternateSign(i int) float64 { return float64(1 - 2*(i%2)) }

// listNodes returns the galaxies, of amplitude 1, at which a function must be sampled, in [radius, angle] order.
func (b *shapeBasis) listNodes() []Galaxy {
	var nodes []Galaxy
	for _, logRadius := range b.logRadii {
		for _, angle := range b.angles {
			nodes = append(nodes, Galaxy{Amplitude: 1, Radius: math.Exp(logRadius), Angle: angle})
		}
	}
	return nodes
}

// shapeGrid evaluates interpolants on a Cartesian product of radii and angles, reusing its buffers.
type shapeGrid struct {
	basis         *shapeBasis
	radiusWeights []float64 // [grid radii, basis radii]
	angleWeights  []float64 // [grid angles, basis angles]
	angleValues   []float64 // [basis angles]: the interpolant at one radius of the grid.
}

// setCoordinates computes the barycentric weights of basis at logRadii and angles.
func (g *shapeGrid) setCoordinates(basis *shapeBasis, logRadii, angles []float64) {
	g.basis = basis
	g.radiusWeights, g.angleWeights = g.radiusWeights[:0], g.angleWeights[:0]
	for _, logRadius := range logRadii {
		start := len(g.radiusWeights)
		for i, node := range basis.logRadii {
			g.radiusWeights = append(g.radiusWeights, basis.radiusWeights[i]/replaceZero(logRadius-node))
		}
		scaleToUnitSum(g.radiusWeights[start:])
	}
	for _, angle := range angles {
		start := len(g.angleWeights)
		sin, cos := math.Sincos(angle)
		for i := range basis.angles {
			g.angleWeights = append(g.angleWeights, 1/replaceZero(sin*basis.signedCos[i]-cos*basis.signedSin[i]))
		}
		scaleToUnitSum(g.angleWeights[start:])
	}
	g.angleValues = slices.Grow(g.angleValues[:0], len(basis.angles))[:len(basis.angles)]
}

// interpolate returns the [grid radii, grid angles] values of the function with the given nodeValues. It reuses dst.
func (g *shapeGrid) interpolate(dst, nodeValues []float64) []float64 {
	radiusCount, angleCount := len(g.basis.logRadii), len(g.basis.angles)
	dst = dst[:0]
	for r := 0; r < len(g.radiusWeights); r += radiusCount {
		clear(g.angleValues)
		for i, weight := range g.radiusWeights[r : r+radiusCount] {
			floats.AddScaled(g.angleValues, weight, nodeValues[i*angleCount:(i+1)*angleCount])
		}
		for a := 0; a < len(g.angleWeights); a += angleCount {
			dst = append(dst, floats.Dot(g.angleValues, g.angleWeights[a:a+angleCount]))
		}
	}
	return dst
}

// replaceZero avoids a division by zero at a node, and gives that node all the weight.
func replaceZero(distance float64) float64 {
	const tinyDistance = 1e-100
	if distance == 0 {
		return tinyDistance
	}
	return distance
}

func scaleToUnitSum(values []float64) { floats.Scale(1/floats.Sum(values), values) }
