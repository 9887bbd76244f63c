package train

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// newRandomStream returns the random numbers for one purpose, such as a member's order of rows in one
// epoch. Nothing carries over between streams, so a resumed run needs no saved generator.
func (p Plan) newRandomStream(purpose string, indices ...int) *rand.Rand {
	seed := sha256.Sum256(fmt.Append(nil, p.Seed, purpose, indices))
	return rand.New(rand.NewPCG(binary.LittleEndian.Uint64(seed[:]), binary.LittleEndian.Uint64(seed[8:])))
}

// newMember returns member k before its first epoch, after restartCount restarts.
func (e *Ensemble) newMember(k, restartCount int) Member {
	weights := e.Architecture.InitializeWeights(e.Plan.newRandomStream("weights", k, restartCount), e.Plan.UseHeInit)
	return Member{Weights: weights, Moments: make([]float32, 2*len(weights)), Restarts: restartCount}
}

// trainingMaskCount is the size of the table of dropout masks that training samples, which is cheaper than new masks.
const trainingMaskCount = 4096

// trainingMaskStream is the stream index of the training masks; member k predicts with stream k.
const trainingMaskStream = -1

// drawDropoutMasks returns count concatenated dropout masks, each with an expected value of 1.
func (e *Ensemble) drawDropoutMasks(streamIndex, count int) []float32 {
	random, rate := e.Plan.newRandomStream("masks", streamIndex), e.Method.Describe().Dropout
	masks := make([]float32, count*e.Architecture.HiddenUnits())
	for i := range masks {
		if random.Float64() >= rate {
			masks[i] = float32(1 / (1 - rate))
		}
	}
	return masks
}

func randomPermutation(random *rand.Rand, rows int) []int32 {
	order := make([]int32, rows)
	for i := range order {
		j := random.IntN(i + 1)
		order[i] = order[j]
		order[j] = int32(i)
	}
	return order
}
