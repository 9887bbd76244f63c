package backend

// Tuning changes how fast a network trains, and the rounding of its results, but not what is computed.
type Tuning struct {
	// Spectral computes convolutions as products with Fourier matrices rather than directly.
	Spectral bool
	// UseWhileLoop takes the steps of one call in a While operation, where they are otherwise unrolled.
	UseWhileLoop bool
	// CachePrograms keeps compiled graphs for later trainings of the same shape.
	CachePrograms bool
	// Tables and Images apply to networks with that kind of input.
	Tables, Images BatchingConfig
}

// BatchingConfig says how much work goes into one call of a graph.
type BatchingConfig struct {
	// Members is the maximum number of networks that share a graph.
	Members int
	// Steps is the maximum number of training steps in one call. A call cannot be interrupted.
	Steps int
	// Rows is the number of rows in one call that only predicts.
	Rows int
}

// For returns the batching for inputs of the given shape.
func (t Tuning) For(inputShape []int) BatchingConfig {
	if len(inputShape) > 1 {
		return t.Images
	}
	return t.Tables
}

var (
	// One member at a time stays in the cache.
	simdTuning = Tuning{
		Tables: BatchingConfig{Members: 1, Steps: 10, Rows: 500},
		Images: BatchingConfig{Members: 1, Steps: 1, Rows: 100},
	}
	plainTuning = Tuning{
		Spectral: true,
		Tables:   BatchingConfig{Members: 5, Steps: 5, Rows: 1000},
		Images:   BatchingConfig{Members: 1, Steps: 1, Rows: 100},
	}
	xlaCPUTuning = Tuning{
		Spectral: true, UseWhileLoop: true, CachePrograms: true,
		Tables: BatchingConfig{Members: 5, Steps: 1000, Rows: 1000},
		Images: BatchingConfig{Members: 1, Steps: 1, Rows: 100},
	}
	cudaTuning = Tuning{
		UseWhileLoop: true, CachePrograms: true,
		Tables: BatchingConfig{Members: 64, Steps: 1000, Rows: 10000},
		Images: BatchingConfig{Members: 20, Steps: 50, Rows: 500},
	}
)
