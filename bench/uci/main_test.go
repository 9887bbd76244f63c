package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Rows 0 and 1 have residuals of 1,000, so the RMSE shows that exactly they were tested.
func TestRunScoresTheListedRows(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	directory := t.TempDir()
	random := rand.New(rand.NewPCG(1, 1))
	rows := "0.5 1000\n0.6 -1000\n"
	for range 40 {
		rows += fmt.Sprintln(random.Float64(), random.Float64())
	}
	for name, text := range map[string]string{"data.txt": rows, "test_rows.txt": "0 1\n2 3\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(directory, name), []byte(text), 0o666))
	}
	var log strings.Builder
	o := options{maxSplitCount: 1}
	require.NoError(t, run(t.Context(), io.Discard, &log, []string{directory}, o))
	assert.Contains(t, log.String(), "split 1, deepuq: RMSE 1000,")
	assert.NotContains(t, log.String(), "split 2")
	assert.ErrorContains(t, run(t.Context(), io.Discard, io.Discard, []string{t.TempDir()}, o), "holds none")
}
