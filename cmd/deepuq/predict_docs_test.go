package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// formatStars has modulus = mag − 5, with noise of σ = 0.2.
func formatStars(rowCount int, seed uint64) string {
	text := "mag,mag_err,modulus\n"
	random := rand.New(rand.NewPCG(seed, 0))
	for range rowCount {
		mag := 10 + 4*random.Float64()
		text += fmt.Sprintf("%.3f,0.05,%.3f\n", mag, mag-5+0.2*random.NormFloat64())
	}
	return text
}

// TestManualSnippets runs the first code block of each language in docs/own-data.md.
func TestManualSnippets(t *testing.T) {
	manual := readTestFile(t, "../../docs/own-data.md")
	extractSnippet := func(language string) string {
		_, rest, _ := strings.Cut(manual, "```"+language+"\n")
		snippet, _, isFound := strings.Cut(rest, "```")
		require.True(t, isFound, language)
		return snippet
	}
	directory := filepath.Dir(writeTestFile(t, "stars.csv", formatStars(200, 1)))
	require.NoError(t, os.WriteFile(filepath.Join(directory, "new.csv"), []byte(formatStars(50, 2)), 0o666))
	runIn := func(t *testing.T, workingDirectory, name string, args ...string) string {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir, command.Stderr = workingDirectory, t.Output()
		command.Env = append(os.Environ(), "PATH="+directory+string(os.PathListSeparator)+os.Getenv("PATH"))
		output, err := command.Output()
		require.NoError(t, err)
		return string(output)
	}
	runIn(t, ".", "go", "build", "-o", directory, ".")
	assert.Contains(t, runIn(t, directory, "sh", "-ec", extractSnippet("sh")), "RMSE")
	assert.FileExists(t, filepath.Join(directory, "report.html"))

	t.Run("go", func(t *testing.T) {
		program := filepath.Join(directory, "snippet")
		runIn(t, ".", "go", "build", "-o", program, writeTestFile(t, "main.go", extractSnippet("go")))
		assert.Regexp(t, `^(6\.9|7\.[01]) \(6\.\d to 7\.\d\) \n.*"mag" is beyond`, runIn(t, directory, program))
	})
	t.Run("python", func(t *testing.T) {
		hasPandas := exec.CommandContext(t.Context(), "python3", "-c", "import pandas").Run() == nil
		if !hasPandas && os.Getenv("DEEPUQ_REQUIRE_PANDAS") == "" {
			t.Skip("python3 has no pandas")
		}
		output := runIn(t, directory, "python3", "-c", extractSnippet("python"))
		assert.Regexp(t, `q0\.84\na +(6\.9|7\.[01]) +6\.\d +7\.\d\nb +[67]\.\d +[56]\.\d +[78]\.\d\n`, output)
	})
}
