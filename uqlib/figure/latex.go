package figure

import (
	"fmt"
	"strings"
	"sync"
	"unicode"
)

// LaTeX returns a table environment that pdflatex compiles with no packages.
// A character that its default fonts lack is written as its code point, such as [U+4E2D].
func (t Table) LaTeX() string {
	header, rows := t.formatCells(formatLatexCell)
	var out strings.Builder
	out.WriteString("\\begin{table}[htbp]\n\\centering\n")
	if t.Title != "" {
		out.WriteString(`\caption{` + formatLabel(t.Title, latexScripts, escapeLatex) + "}\n")
	}
	out.WriteString(`\begin{tabular}{`)
	for _, isNumeric := range t.NumericColumns() {
		if isNumeric {
			out.WriteString("r")
		} else {
			out.WriteString("l")
		}
	}
	out.WriteString("}\n\\hline\n")
	if len(t.Header) > 0 {
		out.WriteString(strings.Join(header, " & ") + " \\\\\n\\hline\n")
	}
	for _, row := range rows {
		out.WriteString(strings.Join(row, " & ") + " \\\\\n")
	}
	return out.String() + "\\hline\n\\end{tabular}\n\\end{table}\n"
}

// formatLatexCell escapes cell, and sets the hyphen of a negative number as a minus sign.
func formatLatexCell(cell string) string {
	if magnitude, isNegative := strings.CutPrefix(cell, "-"); isNegative && magnitude != "" && isNumberOrBlank(magnitude) {
		cell = "−" + magnitude
	}
	return formatLabel(cell, latexScripts, escapeLatex)
}

func escapeLatex(text string) string {
	var out strings.Builder
	for _, r := range text {
		if command, ok := getLatexCommands()[r]; ok {
			out.WriteString(command)
		} else if r <= unicode.MaxASCII || strings.ContainsRune(latexLetters, r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "{[}U+%04X{]}", r)
		}
	}
	return out.String()
}

// latexLetters are the characters beyond ASCII that pdflatex accepts unescaped.
const latexLetters = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ" +
	"ĀāĂăĆćČčĎďĒēĖėĚěĞğĪīİıŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŢţŤťŪūŮůŰűŹźŻżŽž‘’“”–—…°£€§©†‡"

// getLatexCommands returns the LaTeX source of each character that needs escaping.
var getLatexCommands = sync.OnceValue(func() map[rune]string {
	commands := map[rune]string{
		'&': `\&`, '%': `\%`, '$': `\$`, '#': `\#`, '_': `\_`, '{': `\{`, '}': `\}`,
		'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '`': `\textasciigrave{}`,
		'<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`, '"': `\texttt{"}`,
		// At the start of a row, these would be read as arguments of \\.
		'[': `{[}`, ']': `{]}`, '*': `{*}`,
		'−': `$-$`, '½': `$\frac12$`, '✓': `$\surd$`, '✗': `$\times$`,
	}
	// Each word is a character followed by the name of its math command.
	const symbols = "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu µmu νnu ξxi " +
		"πpi ρrho ςvarsigma σsigma τtau υupsilon φphi χchi ψpsi ωomega " +
		"ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega " +
		"±pm ×times ÷div ·cdot ≤leq ≥geq ≠neq ≈approx ∝propto ∞infty √surd →rightarrow ←leftarrow ↑uparrow ↓downarrow"
	for symbol := range strings.FieldsSeq(symbols) {
		characters := []rune(symbol)
		commands[characters[0]] = `$\` + string(characters[1:]) + `$`
	}
	return commands
})
