package synth

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
)

// newRandomStream returns the generator for seed and label. Hashing decorrelates consecutive seeds.
// Changing a label changes the seeded data.
func newRandomStream(seed uint64, label string) *rand.Rand {
	digest := sha256.Sum256(binary.LittleEndian.AppendUint64([]byte(label), seed))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(digest[:8]), binary.LittleEndian.Uint64(digest[8:16])))
}

func drawUniform(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }

// addGaussianNoise adds an independent N(0, sigma²) to each of values.
func addGaussianNoise(rng *rand.Rand, values []float64, sigma float64) {
	for i := range values {
		values[i] += sigma * rng.NormFloat64()
	}
}
