package simdbackend

import (
	"testing"

	"github.com/gomlx/compute/gobackend"
	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/cpu"
)

func TestWrapDeclinesWithoutAVX2OrFMA(t *testing.T) {
	features := cpu.X86
	t.Cleanup(func() { cpu.X86 = features })
	for _, missing := range []string{"AVX2", "FMA"} {
		cpu.X86.HasAVX2, cpu.X86.HasFMA = missing != "AVX2", missing != "FMA"
		assert.ErrorContains(t, CheckProcessor(), "require "+missing)
		_, ok := Wrap(gobackend.GetBackend())
		assert.False(t, ok)
	}
}
