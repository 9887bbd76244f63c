package valuecodec

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSubslicesStayAliased(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		array := rapid.SliceOfN(rapid.String(), 1, 12).Draw(t, "array")
		expected := make([][]string, rapid.IntRange(1, 5).Draw(t, "sliceCount"))
		for index := range expected {
			bounds := rapid.SliceOfN(rapid.IntRange(0, len(array)), 3, 3).Draw(t, "bounds")
			slices.Sort(bounds)
			expected[index] = array[bounds[0]:bounds[1]:bounds[2]]
		}
		actual := roundTrip(t, expected)
		for index := range expected {
			require.Equal(t, cap(expected[index]), cap(actual[index]))
			value := rapid.String().Draw(t, "value")
			expected[index], actual[index] = append(expected[index], value), append(actual[index], value)
			require.Equal(t, expected, actual)
		}
	})
}

type point struct{ x, y float64 }

func TestVariablesThatShareMemoryFormOneGroup(t *testing.T) {
	points := []point{{1, 2}, {3, 4}}
	field := &points[1].y
	number := 5
	numberPointer := &number
	counts := map[string]int{"a": 1}
	sameCounts := counts
	unrelated := []int{1}
	groups, _ := Partition([]Variable{
		{"points", &points}, {"number", &number}, {"field", &field}, {"numberPointer", &numberPointer},
		{"counts", &counts}, {"sameCounts", &sameCounts}, {"unrelated", &unrelated},
	}, testMaxBytes)

	var actual [][]string
	for _, group := range groups {
		var names []string
		for _, member := range group.Members {
			names = append(names, member.Name)
		}
		actual = append(actual, names)
	}
	expected := [][]string{{"points", "field"}, {"number", "numberPointer"}, {"counts", "sameCounts"}, {"unrelated"}}
	assert.Equal(t, expected, actual)
}

func TestPointersBetweenVariablesArePreserved(t *testing.T) {
	type state struct {
		origin point
		field  *float64
		a, b   map[string]int
	}
	listVariables := func(s *state) []Variable {
		return []Variable{{"origin", &s.origin}, {"field", &s.field}, {"a", &s.a}, {"b", &s.b}}
	}
	source := &state{origin: point{1, 2}, a: map[string]int{}}
	source.field, source.b = &source.origin.y, source.a
	var restored state
	transferVariables(t, listVariables(source), listVariables(&restored))

	*restored.field = 7
	restored.a["key"] = 1
	assert.Equal(t, point{1, 7}, restored.origin)
	assert.Equal(t, map[string]int{"key": 1}, restored.b)
}

func TestPartOfAGroupNeedsOnlyItsOwnTypes(t *testing.T) {
	type holder struct{ values []int }
	values := []int{1, 2}
	outer := &holder{values}
	var restored []int
	transferVariables(t, []Variable{{"outer", &outer}, {"values", &values}}, []Variable{{"values", &restored}})
	assert.Equal(t, values, restored)
}
