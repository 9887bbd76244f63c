package sweep

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/deepuq/deepuq/uqlib/study"
)

// MaxFileBytes is the maximum size of a sweep file.
const MaxFileBytes = 16 << 10

// Read reads a sweep file; see docs/sweeps.md.
func Read(path string) (*Sweep, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	content, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	s, err := Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Parse is [Read] for a file's content.
func Parse(content []byte) (*Sweep, error) {
	if len(content) > MaxFileBytes {
		return nil, fmt.Errorf("a sweep file has at most %d KiB: write seeds as a range, such as 0-99", MaxFileBytes>>10)
	}
	entries, err := parseEntries(content)
	if err != nil {
		return nil, err
	}
	var grid study.Grid
	parsers := newValueParsers(&grid)
	lineNumbers := map[string]int{}
	for _, entry := range entries {
		name := entry.Key.GetToken().Value
		key := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "-", "_"), "s")
		parseValue, known := parsers[key]
		if !known {
			return nil, addLineNumber(entry.Key, fmt.Errorf("unknown key %.40q: use %s", name, keyNames))
		}
		if line, repeated := lineNumbers[key]; repeated {
			return nil, addLineNumber(entry.Key, fmt.Errorf("%s repeats line %d: put all its values in one list", name, line))
		}
		lineNumbers[key] = entry.Key.GetToken().Position.Line
		if err := parseValues(name, entry, parseValue); err != nil {
			return nil, err
		}
	}
	s, err := newSweep(grid)
	if err != nil {
		return nil, err
	}
	s.fileContent = bytes.Clone(content)
	return s, nil
}

// parseEntries returns the key-value pairs of the file's one YAML document.
func parseEntries(content []byte) ([]*ast.MappingValueNode, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	if err != nil {
		return nil, err
	}
	// The parser counts a CRLF after a comment as two lines.
	file, err := parser.ParseBytes(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), 0)
	if syntaxErr, ok := errors.AsType[yaml.Error](err); ok && syntaxErr.GetToken() != nil {
		return nil, fmt.Errorf("line %d: invalid YAML (%.100q)", syntaxErr.GetToken().Position.Line, syntaxErr.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("invalid YAML (%.100q)", err.Error())
	}
	documents := slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool {
		return d.Body == nil || d.Body.Type() == ast.DirectiveType
	})
	if len(documents) > 1 {
		return nil, addLineNumber(documents[1].Body, errors.New("a second document starts: use one file for each sweep"))
	}
	if len(documents) == 1 {
		if mapping, ok := documents[0].Body.(*ast.MappingNode); ok && len(mapping.Values) > 0 {
			return mapping.Values, nil
		}
	}
	return nil, fmt.Errorf("the file has no settings: write lines such as \"seeds: 0-9\", with the keys %s", keyNames)
}

func addLineNumber(node ast.Node, err error) error {
	return fmt.Errorf("line %d: %w", node.GetToken().Position.Line, err)
}

var scalarTypes = []ast.NodeType{ast.StringType, ast.IntegerType, ast.FloatType, ast.BoolType}

// parseValues calls parseValue with the literal text of the entry's value, or of each element of its list.
func parseValues(name string, entry *ast.MappingValueNode, parseValue func(string) error) error {
	values := []ast.Node{entry.Value}
	isSeeds := strings.EqualFold(name, "seeds")
	if list, ok := entry.Value.(*ast.SequenceNode); ok {
		values = list.Values
	} else if n, err := strconv.Atoi(entry.Value.GetToken().Value); err == nil && n > 0 && isSeeds {
		return addLineNumber(entry.Key,
			fmt.Errorf("%s: %d is ambiguous: write 0-%d for that many seeds, or [%d] for that one", name, n, n-1, n))
	}
	if len(values) == 0 || entry.Value.Type() == ast.NullType {
		return addLineNumber(entry.Key, fmt.Errorf("%s has no value: give one, or remove the line for the default", name))
	}
	for _, value := range values {
		text := value.GetToken().Value
		if !slices.Contains(scalarTypes, value.Type()) || strings.Contains(text, ",") {
			return addLineNumber(value,
				fmt.Errorf("%s takes a plain value or a list in brackets, such as [a, b], and numbers without commas", name))
		}
		if err := parseValue(strings.TrimSpace(text)); err != nil {
			return addLineNumber(value, fmt.Errorf("%s: %w", name, err))
		}
	}
	return nil
}
