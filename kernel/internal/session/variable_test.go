package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/internal/valuecodec"
	"github.com/deepuq/deepuq/kernel/internal/cellreport"
)

func TestUpdateFromAWidgetIsAwaitedAndAdopted(t *testing.T) {
	s := New(Options{ValuesDirectory: t.TempDir()})
	v := variable{Member: valuecodec.Member{Name: "x"}, pathPrefix: filepath.Join(s.options.ValuesDirectory, "x")}
	s.scope.variables["x"] = v
	hasUpdate, err := waitForUpdate(t.Context(), v, func(string) { t.Error("waited without a lock file") })
	require.NoError(t, err)
	assert.False(t, hasUpdate)

	lock := flock.New(v.pathPrefix + cellreport.LockSuffix)
	require.NoError(t, lock.Lock())
	ctx, cancel := context.WithCancel(t.Context())
	_, err = waitForUpdate(ctx, v, func(string) { cancel() })
	require.ErrorIs(t, err, context.Canceled)

	hasUpdate, err = waitForUpdate(t.Context(), v, func(string) {
		groups, _ := valuecodec.Partition([]valuecodec.Variable{{Name: "x", Pointer: new(7)}}, cellreport.MaxVariableBytes)
		file, err := os.Create(v.pathPrefix + cellreport.UpdateSuffix)
		require.NoError(t, err)
		require.NoError(t, errors.Join(cellreport.WriteValues(file, groups[0]), file.Close(), lock.Unlock()))
	})
	require.NoError(t, err)
	assert.True(t, hasUpdate)

	require.NoError(t, s.adoptUpdates(filepath.Join(s.options.ValuesDirectory, "2")))
	s.DeleteUnusedFiles()
	var actual int
	require.NoError(
		t,
		cellreport.ReadValues(s.scope.variables["x"].file, []valuecodec.Variable{{Name: "x", Pointer: &actual}}),
	)
	assert.Equal(t, 7, actual)
}
