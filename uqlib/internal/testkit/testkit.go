// Package testkit holds what the library's tests share.
package testkit

import (
	"cmp"
	"math/rand/v2"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/backend"
)

var opened sync.Map

// Open returns a cached backend. It skips the test if an XLA plugin is missing, unless DEEPUQ_REQUIRE_XLA is set.
func Open(t testing.TB, config string) *backend.Backend {
	t.Helper()
	open, _ := opened.LoadOrStore(config, sync.OnceValues(func() (*backend.Backend, error) {
		return backend.Open(config)
	}))
	b, err := open.(func() (*backend.Backend, error))()
	if err != nil && os.Getenv("DEEPUQ_REQUIRE_XLA") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
	return b
}

// Backends lists the SIMD backend, the plain Go backend and XLA.
func Backends() []string { return []string{"go", "go:plain", XLAConfig()} }

// XLAConfig names XLA with the plugin in DEEPUQ_TEST_XLA, such as cuda. The default is the CPU's.
func XLAConfig() string { return "xla:" + cmp.Or(os.Getenv("DEEPUQ_TEST_XLA"), "cpu") }

// OnEachBackend runs a test on each of the [Backends].
func OnEachBackend(t *testing.T, test func(t *testing.T, b *backend.Backend)) {
	for _, config := range Backends() {
		t.Run(config, func(t *testing.T) { test(t, Open(t, config)) })
	}
}

// Uniform returns n values from U(−1, 1).
func Uniform(random *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = 2*random.Float32() - 1
	}
	return values
}
