package figure

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLaTeXEscapesCells(t *testing.T) {
	for _, expected := range []string{
		`{lr}`, `$\beta$-NLL \& $\sigma$\textsubscript{al}\textsuperscript{2}`, `my\_column`,
		`$-$0.5 $\pm$ 0.1`, `{[}x{]} {[}U+4E2D{]} & 90\% \\`, `short &  \\`,
	} {
		assert.Contains(t, tableWithMarkup.LaTeX(), expected)
	}
}

func TestLaTeXCompilesToExpectedText(t *testing.T) {
	requireProgram(t, "pdflatex")
	requireProgram(t, "pdftotext")
	characters := append(slices.Sorted(maps.Keys(getLatexCommands())), []rune(latexLetters)...)
	for r := range rune(0x180) {
		characters = append(characters, r)
	}
	allCharacters := Table{Title: string(characters[:150])}
	for chunk := range slices.Chunk(characters, 30) {
		allCharacters.Rows = append(allCharacters.Rows, []string{string(chunk)})
	}
	source := `\documentclass{article}\begin{document}` + "\n" +
		tableWithMarkup.LaTeX() + allCharacters.LaTeX() + Table{}.LaTeX() + `\end{document}`
	directory := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(directory, "tables.tex"), []byte(source), 0o666))
	command := exec.CommandContext(t.Context(), "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex")
	command.Dir = directory
	command.Env = append(os.Environ(), "TEXMFVAR="+directory) // For the fonts that it generates.
	log, err := command.CombinedOutput()
	require.NoError(t, err, "%s", log)
	assert.NotContains(t, string(readFile(t, filepath.Join(directory, "tables.log"))), "Missing character")

	text, err := exec.CommandContext(t.Context(), "pdftotext", filepath.Join(directory, "tables.pdf"), "-").Output()
	require.NoError(t, err)
	for _, expected := range []string{"β-NLL & σ", "a|b <i> *c* $5", "−0.5 ± 0.1", "[x] [U+4E2D]", "90%"} {
		assert.Contains(t, string(text), expected)
	}
}
