package valuecodec

import (
	"bytes"
	"slices"

	"github.com/stretchr/testify/require"
)

const testMaxBytes = 1 << 26

func encodeGroup(t require.TestingT, group *Group) []byte {
	var buffer bytes.Buffer
	require.NoError(t, group.Encode(&buffer))
	return buffer.Bytes()
}

// transferVariables saves sources, and restores those that targets name.
func transferVariables(t require.TestingT, sources, targets []Variable) {
	groups, rejected := Partition(sources, testMaxBytes)
	require.Empty(t, rejected)
	for _, group := range groups {
		members := slices.DeleteFunc(slices.Clone(targets), func(target Variable) bool {
			return !slices.ContainsFunc(group.Members, func(member Member) bool { return member.Name == target.Name })
		})
		require.NoError(t, Decode(encodeGroup(t, group), members))
	}
}

func roundTrip[T any](t require.TestingT, value T) (restored T) {
	transferVariables(t, []Variable{{"value", &value}}, []Variable{{"value", &restored}})
	return restored
}
