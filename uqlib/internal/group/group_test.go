package group_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/deepuq/deepuq/uqlib/internal/group"
)

func TestGroupsKeepTheOrderOfFirstAppearance(t *testing.T) {
	items := []string{"b", "a", "B", "c", "A"}
	assert.Equal(t, [][]string{{"b", "B"}, {"a", "A"}, {"c"}}, group.By(items, strings.ToLower))
	assert.Equal(t, []string{"b", "a", "c"}, group.Distinct(items, strings.ToLower))
}
