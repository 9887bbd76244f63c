package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
	"github.com/deepuq/deepuq/uqlib/sweep"
)

func TestStoreListsVerifiesAndRemovesRuns(t *testing.T) {
	f := newSweepFixture(t)
	runStoreCommand := func(arguments ...string) string {
		output, err := f.runDeepuq(slices.Concat([]string{"store"}, arguments, []string{"--store", f.storeDirectory})...)
		return fmt.Sprint(output, "error: ", err)
	}
	assert.Contains(t, runStoreCommand("verify"), "no store at")
	keys := f.fillStore(smallSweep + "seeds: 0-3")
	assertContainsAll(t, runStoreCommand("verify"), "4, all intact", "error: <nil>")

	// Add an unfinished run, a truncated one, one in a newer format, an unrelated file and a quarantined one.
	s, err := store.Open(f.storeDirectory)
	require.NoError(t, err)
	grid, err := sweep.Parse([]byte(smallSweep + "seed: 9"))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = study.Runner{Store: s.Dir(), Progress: func(study.Progress) { cancel() }}.Train(ctx, grid.Cells[0])
	require.ErrorIs(t, err, context.Canceled)
	newerFile := []byte("deepuq run 1000\n{}\n")
	checksum := sha256.Sum256(newerFile)
	require.NoError(t, os.Truncate(s.Path(keys[1]), 100))
	require.NoError(t, os.WriteFile(s.Path(keys[2]), append(newerFile, checksum[:]...), 0o666))
	require.NoError(t, os.WriteFile(s.Path("installer"), nil, 0o666))
	require.NoError(t, os.WriteFile(s.Path(keys[0])+".1.damaged", nil, 0o666))
	originalFiles := f.readFiles(s.Dir())

	assertContainsAll(t, runStoreCommand("list"),
		keys[0]+"  der/1d/output/0.1  paper   200", "finished", "50% trained", "damaged", "upgrade", ": 5\nerror: <nil>")
	assertContainsAll(t, runStoreCommand("verify"),
		keys[1]+".run: damaged", keys[2]+".run: in version 1000", "quarantined earlier: 1", "2 of the 5 runs")
	assert.Contains(t, runStoreCommand("remove", "--yes"), "specify what to remove")
	assertContainsAll(t, runStoreCommand("remove", keys[0]), keys[0], "nothing was removed: add --yes")
	for _, invalidKey := range []string{"", keys[3][:5], "*", "../store/" + keys[3], "installer"} {
		assert.Contains(t, runStoreCommand("remove", "--yes", keys[0], invalidKey), "nothing was removed")
	}
	lock, err := s.TryLock(keys[0])
	require.NoError(t, err)
	assert.Contains(t, runStoreCommand("remove", "--yes", keys[0]), "another process is training it")
	lock.Unlock()
	require.True(t, maps.Equal(originalFiles, f.readFiles(s.Dir())), "the store has changed")

	assertContainsAll(t, runStoreCommand("remove", "--yes", "--damaged"), "Files removed: 2", "error: <nil>")
	assertContainsAll(t, runStoreCommand("remove", "--yes", "--unfinished", keys[0][:6]),
		"Files removed: 2", "error: <nil>")
	assert.ElementsMatch(t,
		[]string{keys[2] + ".run", keys[3] + ".run", "installer.run"}, slices.Collect(maps.Keys(f.readFiles(s.Dir()))))
}

func TestStorePathThatIsAFileIsRefused(t *testing.T) {
	f := newSweepFixture(t)
	require.NoError(t, os.WriteFile(f.storeDirectory, []byte("original"), 0o666))
	for _, arguments := range [][]string{
		f.prepareArguments(smallSweep),
		{"store", "list", "--store", f.storeDirectory},
		{"reproduce", "--out", f.outputDirectory, "--store", f.storeDirectory},
	} {
		_, err := f.runDeepuq(arguments...)
		assertContainsAll(t, fmt.Sprint(err), f.storeDirectory, "not a directory", "DEEPUQ_STORE or --store")
	}
	assert.Equal(t, "original", f.readFiles(f.directory)["store"])
}
