package train

import (
	"encoding/json"
	"math"
	"slices"
	"sync"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/method"
)

// maxCachedPrograms covers the training and evaluation graphs of the paper's four kinds of experiment, twice.
const maxCachedPrograms = 16

// programCache holds compiled graphs, least recently used first, so that experiments of one shape compile once.
var programCache struct {
	sync.Mutex
	entries []cacheEntry
}

type cacheEntry struct {
	backend *backend.Backend
	key     string
	program any
}

// loadOrCompile returns the program that purpose names for ensembles like e. It is cached if the backend
// compiles slowly; compile's argument says so.
func loadOrCompile[P any](
	b *backend.Backend, e *Ensemble, purpose string, compile func(isShared bool) (P, error),
) (compiled P, err error) {
	if !b.CachePrograms {
		return compile(false)
	}
	fingerprint, err := method.GraphFingerprint(e.Method, e.Plan.Parametrisation())
	if err != nil {
		return compiled, err
	}
	plan := e.Plan
	plan.Seed, plan.Epochs = 0, 0                                           // They reach a graph only as data.
	plan.Members, plan.WeightDecay = 0, min(math.Ceil(plan.WeightDecay), 1) // A graph depends only on whether it is 0.
	key, err := json.Marshal([]any{purpose, e.Method.Describe(), fingerprint, plan, e.Architecture})
	if err != nil {
		return compiled, err
	}

	programCache.Lock()
	defer programCache.Unlock()
	entries := programCache.entries
	index := slices.IndexFunc(entries, func(c cacheEntry) bool { return c.backend == b && c.key == string(key) })
	if index >= 0 {
		compiled = entries[index].program.(P)
		entries = slices.Delete(entries, index, index+1)
	} else if compiled, err = compile(true); err != nil {
		return compiled, err
	} else if len(entries) == maxCachedPrograms {
		entries = slices.Delete(entries, 0, 1)
	}
	programCache.entries = append(entries, cacheEntry{b, string(key), compiled})
	return compiled, nil
}
