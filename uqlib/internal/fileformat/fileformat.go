// Package fileformat is the versioned, checksummed envelope of stored runs, models and submissions.
package fileformat

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// ErrDamaged is wrapped by the error for a file that is truncated, altered or not deepuq's.
var ErrDamaged = errors.New("damaged")

// Format is a kind of file, with the version that this release writes. All have the same envelope:
//
//	deepuq KIND VERSION\n
//	{"arrays": {NAME: LENGTH, …}, "content": …}\n
//	the arrays in the order of their names, as little-endian float32
//	the SHA-256 of all that
type Format struct {
	Kind    string
	Version int
}

// Arrays are a file's bulk numbers, by name.
type Arrays = map[string][]float32

type header struct {
	Arrays  map[string]int `json:"arrays"`
	Content any            `json:"content"`
}

// Encode returns the file for some content, which goes through encoding/json, and its arrays.
func (f Format) Encode(content any, arrays Arrays) ([]byte, error) {
	h := header{map[string]int{}, content}
	for name, values := range arrays {
		h.Arrays[name] = len(values)
	}
	text, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	file := fmt.Appendf(nil, "deepuq %s %d\n%s\n", f.Kind, f.Version, text)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		if file, err = binary.Append(file, binary.LittleEndian, arrays[name]); err != nil {
			return nil, err
		}
	}
	sum := sha256.Sum256(file)
	return append(file, sum[:]...), nil
}

// Decode verifies a file, reads its content into the value that content points to, and returns its arrays.
func (f Format) Decode(file []byte, content any) (Arrays, error) {
	body := file[:max(len(file)-sha256.Size, 0)]
	if !bytes.HasPrefix(file, []byte("deepuq ")) {
		return nil, fmt.Errorf("%w or not a deepuq %s file", ErrDamaged, f.Kind)
	}
	if sum := sha256.Sum256(body); !bytes.Equal(sum[:], file[len(body):]) {
		return nil, fmt.Errorf("%w (its checksum does not match)", ErrDamaged)
	}
	title, body, _ := bytes.Cut(body, []byte("\n"))
	text, body, _ := bytes.Cut(body, []byte("\n"))
	var found Format
	_, err := fmt.Sscanf(string(title), "deepuq %s %d", &found.Kind, &found.Version)
	if err != nil || found.Kind != f.Kind {
		return nil, fmt.Errorf("not a deepuq %s file (it says %.40q)", f.Kind, title)
	}
	if found.Version > f.Version {
		return nil, fmt.Errorf("in version %d of the %s format, and this deepuq reads up to %d: upgrade deepuq",
			found.Version, f.Kind, f.Version)
	}
	h := header{Content: content}
	if err := json.Unmarshal(text, &h); err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	arrays := Arrays{}
	for _, name := range slices.Sorted(maps.Keys(h.Arrays)) {
		length := h.Arrays[name]
		if length < 0 || length > len(body)/4 {
			return nil, fmt.Errorf("%w (its array %.40q is truncated)", ErrDamaged, name)
		}
		arrays[name] = make([]float32, length)
		if _, err := binary.Decode(body, binary.LittleEndian, arrays[name]); err != nil {
			return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
		}
		body = body[4*length:]
	}
	return arrays, nil
}
