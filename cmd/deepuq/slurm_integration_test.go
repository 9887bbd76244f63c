//go:build slurm

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestSlurm runs a sweep on a private Slurm cluster, through a killed submission, a preemption and a resubmission.
func TestSlurm(t *testing.T) {
	clusterDirectory := os.Getenv("DEEPUQ_TEST_SLURM")
	if clusterDirectory == "" {
		program := filepath.Join(t.TempDir(), "deepuq")
		t.Setenv("DEEPUQ_TEST_PROGRAM", program)
		runProgram(t, "go", "build", "-o", program, ".")
		t.Log(runProgram(t, "testdata/with-slurm.sh", os.Args[0], "-test.run=^TestSlurm$", "-test.timeout=5m", "-test.v"))
		return
	}
	// The cluster allows three tasks in an array, so part 0 has the long run and one of the three short ones.
	const sweepText = "recipe: paper\nmethod: der\ndata: 1d\ninject: output\nnoise: 0.1\n" +
		"train_rows: [200, 20000]\nepochs: [2, 400]\n"
	const specialCharacters = ` it's "a" $(touch evaluated) ; %j, é` + "\n#SBATCH --hold"
	program := os.Getenv("DEEPUQ_TEST_PROGRAM")
	local, f := newSweepFixture(t), newSweepFixture(t)
	f.storeDirectory += specialCharacters
	f.outputDirectory += specialCharacters
	runSweep := func(flags ...string) string {
		return runProgram(t, program, f.prepareArguments(sweepText, flags...)...)
	}
	waitUntil := func(description string, condition func() bool) {
		for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("timeout waiting for %s:\n%s%s", description, runProgram(t, "squeue"), runSweep("--status"))
			}
		}
	}

	output, err := exec.CommandContext(t.Context(), program,
		f.prepareArguments(sweepText, "--slurm", "--", "--partition=none")...).CombinedOutput()
	require.Error(t, err)
	assertContainsAll(t, string(output), "deepuq: sbatch failed", "invalid partition")
	assert.Contains(t, runSweep("--status"), "not submitted: 4 of 4")

	// A wrapper kills deepuq after sbatch has queued the array, and before deepuq has read its ID.
	sbatchPath, err := exec.LookPath("sbatch")
	require.NoError(t, err)
	wrapper := fmt.Appendf(nil, "#!/bin/sh\n%s \"$@\" >/dev/null && kill -KILL $PPID\n", sbatchPath)
	require.NoError(t, os.WriteFile(filepath.Join(f.directory, "sbatch"), wrapper, 0o755))
	killed := exec.CommandContext(t.Context(), program,
		f.prepareArguments(sweepText, "--slurm", "--", "--hold", "--array=%2", "--comment", "a, b; $(touch evaluated)")...)
	killed.Env = append(os.Environ(), "PATH="+f.directory+":"+os.Getenv("PATH"))
	require.ErrorContains(t, killed.Run(), "killed")
	arrayID := regexp.MustCompile(`^\d+`).FindString(runProgram(t, "squeue", "--noheader", "--format=%F"))
	assertContainsAll(t, runProgram(t, "scontrol", "show", "job", arrayID),
		"Comment=a, b; $(touch evaluated)", "ArrayTaskId=0-2%2")
	assertContainsAll(t, runSweep("--status"), "pending: 4 of 4", "jobs in the queue: 1")
	assert.Contains(t, runSweep("--slurm", "--", "--array=%2"), "will write the report")
	assertContainsAll(t, runSweep("--status"), "pending: 4 of 4", "jobs in the queue: 2")
	assert.Contains(t, runSweep("--slurm"), "Nothing to submit")

	// Part 0 starts alone, and an urgent job preempts it.
	readLog := func() string {
		content, _ := os.ReadFile(filepath.Join(f.outputDirectory, "slurm", "2", arrayID+"_0.log")) // Absent at first.
		return string(content)
	}
	runProgram(t, "scontrol", "release", arrayID+"_0")
	waitUntil("training", func() bool { return strings.Contains(readLog(), "left") })
	// SIGSTOP keeps the task from finishing first. Slurm sends SIGCONT before SIGTERM.
	pidText, err := os.ReadFile(filepath.Join(clusterDirectory, "task.pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(pidText)))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	runProgram(t, "sbatch", "--partition=urgent", "--exclusive", "--output=/dev/null", "--wrap=true")
	waitUntil("preemption", func() bool { return strings.Contains(readLog(), "deepuq: interrupted") })
	assert.Contains(t, readLog(), "DUE TO PREEMPTION")
	assert.Contains(t, runProgram(t, program, "store", "list", "--store", f.storeDirectory), "% trained")

	// Part 1 is cancelled, and is resubmitted while part 0 is still queued.
	runProgram(t, "scancel", arrayID+"_1")
	assertContainsAll(t, runSweep("--status"), "failed: 1 of 4", "Part "+arrayID+"_1 ended without der/1d/output/0.1")
	assert.Contains(t, runSweep("--slurm"), "Runs: 1. Parts: 1.")
	// Slurm delays a requeued job by two minutes, unless its start time is reset.
	waitUntil("requeueing", func() bool {
		return exec.CommandContext(t.Context(), "scontrol", "update", "JobId="+arrayID+"_0", "StartTime=now").Run() == nil
	})
	pendingIDs := strings.Fields(runProgram(t, "squeue", "--noheader", "--array", "--states=pending", "--format=%i"))
	runProgram(t, "scontrol", "release", strings.Join(pendingIDs, ","))

	_, err = local.runSweep(sweepText)
	require.NoError(t, err)
	waitUntil("an empty queue", func() bool { return runProgram(t, "squeue", "--noheader") == "" })
	assertContainsAll(t, readLog(), "resuming with", "This part is finished")
	assertContainsAll(t, runSweep("--status"), "finished: 4 of 4", "jobs in the queue: 0")
	assert.Equal(t, local.readFiles(local.outputDirectory)["results.csv"], f.readFiles(f.outputDirectory)["results.csv"])
	assert.True(t, maps.Equal(local.readFiles(local.storeDirectory), f.readFiles(f.storeDirectory)), "the stores differ")
	assert.Empty(t, runProgram(t, "find", f.directory, ".", "-name", "evaluated"), "a shell evaluated a user's text")
}

func runProgram(t *testing.T, name string, arguments ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), name, arguments...).CombinedOutput()
	require.NoError(t, err, "%s %q:\n%s", name, arguments, output)
	return string(output)
}
