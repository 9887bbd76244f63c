package cellsyntax

import (
	"slices"
	"strings"
	"unicode"
)

// gonbCommentPrefix lets a magic be written as a Go comment.
const gonbCommentPrefix = "//gonb:"

// cellMagics make the whole cell their input.
var cellMagics = []string{"%%writefile", "%%script", "%%bash", "%%sh", "%%gx"}

// Magic is a line that starts with % or !, with its continuation lines.
type Magic struct {
	Span
	// Name is "!" for a shell command, and otherwise includes the percent sign, as in "%env" and "%%".
	Name string
	// Arguments is the rest of the command.
	Arguments string
}

// String returns the command on one line.
func (m Magic) String() string {
	if m.Name == "!" {
		return m.Name + m.Arguments
	}
	return strings.TrimSpace(m.Name + " " + m.Arguments)
}

// IsCellMagic reports whether the first line of code makes the rest something other than Go.
func IsCellMagic(code string) bool {
	firstLine, _, _ := strings.Cut(strings.TrimPrefix(code, gonbCommentPrefix), "\n")
	fields := strings.Fields(firstLine)
	return len(fields) > 0 && strings.HasPrefix(firstLine, "%") && slices.Contains(cellMagics, fields[0])
}

// extractMagics returns the magics, and code with spaces in their place. It skips raw strings and comments.
func extractMagics(code string) (magics []Magic, goText string) {
	text := []byte(code)
	for offset := 0; offset < len(code); {
		line := strings.TrimPrefix(code[offset:], gonbCommentPrefix)
		if !strings.HasPrefix(line, "%") && !strings.HasPrefix(line, "!") {
			offset = skipGoLine(code, offset)
			continue
		}
		end := findLineEnd(code, offset)
		for code[end-1] == '\\' && end < len(code) {
			end = findLineEnd(code, end+1)
		}
		command := strings.ReplaceAll(line[:len(line)-(len(code)-end)], "\\\n", " ")
		if magic, isEmpty := parseMagic(command); !isEmpty {
			magic.Span = Span{offset, end}
			magics = append(magics, magic)
		}
		blankSpan(text, Span{offset, end})
		offset = end + 1
	}
	return magics, string(text)
}

func parseMagic(command string) (magic Magic, isEmpty bool) {
	rest := strings.TrimSpace(command[1:])
	if command[0] == '!' {
		return Magic{Name: "!", Arguments: rest}, rest == "" || rest == "*"
	}
	nameLength := strings.IndexFunc(rest+" ", unicode.IsSpace)
	return Magic{Name: "%" + rest[:nameLength], Arguments: strings.TrimSpace(rest[nameLength:])}, rest == ""
}

func findLineEnd(code string, offset int) int { return findTerminator(code, offset, "\n") }

func findTerminator(code string, offset int, terminator string) int {
	if index := strings.Index(code[offset:], terminator); index >= 0 {
		return offset + index
	}
	return len(code)
}

// skipGoLine returns the offset after the next newline that is outside raw strings and general comments.
func skipGoLine(code string, offset int) int {
	for ; offset < len(code) && code[offset] != '\n'; offset++ {
		switch rest := code[offset:]; {
		case strings.HasPrefix(rest, "//"):
			return findLineEnd(code, offset) + 1
		case strings.HasPrefix(rest, "/*"):
			offset = findTerminator(code, offset+len("/*"), "*/") + 1
		case rest[0] == '`':
			offset = findTerminator(code, offset+1, "`")
		case rest[0] == '"', rest[0] == '\'':
			lineEnd := findLineEnd(code, offset)
			for offset++; offset < lineEnd && code[offset] != rest[0]; offset++ {
				if code[offset] == '\\' {
					offset++
				}
			}
			offset = min(offset, lineEnd-1)
		}
	}
	return offset + 1
}

// blankSpan overwrites a span with spaces, and keeps its newlines.
func blankSpan(text []byte, span Span) {
	for offset := span.Start; offset < span.End; offset++ {
		if text[offset] != '\n' {
			text[offset] = ' '
		}
	}
}
