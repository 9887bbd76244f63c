package synth

import (
	"fmt"
	"strconv"
	"strings"
)

// Sources returns the built-in sources, the paper's two first.
func Sources() []Source { return []Source{Lines, Galaxies, Wave} }

// Noises returns the built-in noises, the paper's two first.
func Noises() []Noise { return []Noise{Output, Input, Varying, Poisson, Heavy, Both} }

// ParseSource returns the built-in source with the given case-insensitive name.
// A name such as "2d-64" gives [GalaxiesOfSize].
func ParseSource(name string) (Source, error) {
	if digits, ok := strings.CutPrefix(normalizeName(name), Galaxies.Name()+"-"); ok {
		if size, err := strconv.Atoi(digits); err == nil {
			return GalaxiesOfSize(size)
		}
	}
	return findByName("data set", name, Sources())
}

// ParseNoise returns the built-in noise with the given case-insensitive name.
func ParseNoise(name string) (Noise, error) { return findByName("noise", name, Noises()) }

func normalizeName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

func findByName[T interface{ Name() string }](kind, name string, candidates []T) (T, error) {
	names := make([]string, len(candidates))
	for i, candidate := range candidates {
		if names[i] = candidate.Name(); names[i] == normalizeName(name) {
			return candidate, nil
		}
	}
	var zero T
	return zero, fmt.Errorf("unknown %s %q: use one of %s", kind, name, strings.Join(names, ", "))
}
