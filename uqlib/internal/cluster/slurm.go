package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// batchScript is every job's script. The command is passed as its arguments, so no shell parses a user's text,
// and exec lets Slurm's SIGTERM reach the command.
const batchScript = `#!/bin/sh
export GOMAXPROCS="$SLURM_CPUS_ON_NODE"
exec "$@"
`

// job is a command for the cluster. Slurm may requeue it, so it must be idempotent.
type job struct {
	name    string
	command []string
	// directory is the absolute path of the working directory, which also gets the logs.
	directory string
	// taskCount is the size of the array, if isArray. Each task has its index in SLURM_ARRAY_TASK_ID.
	isArray   bool
	taskCount int
	// dependencies holds the IDs of the jobs that must end first, successfully or not.
	dependencies []string
}

var (
	submittedJobPattern = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?\s*$`)
	arrayLimitPattern   = regexp.MustCompile(`(?:MaxArraySize\s*=\s*|max_array_tasks=)(\d{1,9})`)
)

// submitJob queues j, and returns its ID and the name of its cluster, which is empty for the default one.
func submitJob(ctx context.Context, j job, options Options) (id, clusterName string, err error) {
	output := "--output=" + strings.ReplaceAll(j.directory, "%", "%%") // Slurm expands % in the whole path.
	// Of two equal options, sbatch takes the later.
	arguments := slices.Concat(
		[]string{"--parsable", "--job-name=" + j.name, "--requeue"},
		options.otherArguments,
		[]string{"--ntasks=1", "--open-mode=append", "--chdir=" + j.directory})
	if j.isArray {
		arguments = append(arguments, fmt.Sprintf("--array=0-%d%s", j.taskCount-1, options.throttle), output+"/%A_%a.log")
	} else {
		arguments = append(arguments, output+"/%j.log")
	}
	if len(j.dependencies) > 0 {
		arguments = append(arguments, "--dependency=afterany:"+strings.Join(j.dependencies, ":"))
	}
	arguments = slices.Concat(arguments, []string{"/dev/stdin"}, j.command)
	stdout, err := runSlurmCommand(ctx, "sbatch", options.clusterName, batchScript, arguments...)
	if err != nil {
		return "", "", err
	}
	match := submittedJobPattern.FindStringSubmatch(stdout)
	if match == nil {
		return "", "", fmt.Errorf("sbatch printed %.80q instead of a job ID: check its options", stdout)
	}
	return match[1], cmp.Or(match[2], options.clusterName), nil
}

// queuedJob maps the index of each task that has not ended, as squeue prints it, to its state, such as "pending".
type queuedJob map[string]string

// readQueue returns the user's jobs that have not ended, by ID.
func readQueue(ctx context.Context, clusterName string) (map[string]queuedJob, error) {
	stdout, err := runSqueue(ctx, clusterName, "%F %K %T")
	jobs := map[string]queuedJob{}
	for line := range strings.Lines(stdout) {
		var id, index, state string
		if _, err := fmt.Sscan(line, &id, &index, &state); err != nil {
			continue // The heading "CLUSTER: name".
		}
		if jobs[id] == nil {
			jobs[id] = queuedJob{}
		}
		jobs[id][index] = strings.ToLower(state)
	}
	return jobs, err
}

// findJobsByDirectory returns the IDs of the queued array and of the queued single job whose working directory is
// directory. The ID of one that is not queued is empty.
func findJobsByDirectory(ctx context.Context, clusterName, directory string) (arrayID, singleID string, err error) {
	stdout, err := runSqueue(ctx, clusterName, "%F %K %Z")
	for rest := stdout; rest != ""; _, rest, _ = strings.Cut(rest, "\n") {
		// The directory may contain a line break, so it is compared with all the remaining output.
		fields := strings.SplitN(rest, " ", 3)
		if len(fields) < 3 || !strings.HasPrefix(fields[2], directory+"\n") || strings.Contains(fields[1], "\n") {
			continue
		}
		if _, err := strconv.Atoi(fields[1]); err == nil {
			arrayID = fields[0]
		} else {
			singleID = fields[0]
		}
	}
	return arrayID, singleID, err
}

func runSqueue(ctx context.Context, clusterName, format string) (string, error) {
	return runSlurmCommand(ctx, "squeue", clusterName, "", "--me", "--all", "--array", "--noheader", "--format="+format)
}

// readMaxArraySize returns the cluster's limit on the tasks of one array.
func readMaxArraySize(ctx context.Context, clusterName string) (int, error) {
	stdout, err := runSlurmCommand(ctx, "scontrol", clusterName, "", "show", "config")
	if err != nil {
		return 0, err
	}
	maxSize := math.MaxInt
	for _, match := range arrayLimitPattern.FindAllStringSubmatch(stdout, -1) {
		limit, _ := strconv.Atoi(match[1]) // Nine digits cannot overflow.
		maxSize = min(maxSize, limit)
	}
	if maxSize == 0 {
		return 0, errors.New("job arrays are disabled on this cluster: run the whole sweep inside one job")
	}
	return maxSize, nil
}

// ignoredVariablePrefixes match the environment variables that would hide jobs from squeue, block sbatch, or apply
// a cluster or array indices to the wrong command.
var ignoredVariablePrefixes = []string{
	"SQUEUE_", "SBATCH_WAIT=", "SBATCH_ARRAY_INX=", "SBATCH_CLUSTERS=", "SLURM_CLUSTERS=",
}

// runSlurmCommand runs program against the named cluster, or the default one, and returns its standard output.
func runSlurmCommand(ctx context.Context, program, clusterName, stdin string, arguments ...string) (string, error) {
	if clusterName != "" {
		arguments = append([]string{"--clusters=" + clusterName}, arguments...)
	}
	command := exec.CommandContext(ctx, program, arguments...)
	command.Stdin = strings.NewReader(stdin)
	command.WaitDelay = time.Second / 2 // A site's wrapper script may leave a child that holds the pipes.
	command.Env = slices.DeleteFunc(command.Environ(), func(variable string) bool {
		return slices.ContainsFunc(ignoredVariablePrefixes, func(p string) bool { return strings.HasPrefix(variable, p) })
	})
	stdout, err := command.Output()
	switch {
	case err == nil:
		return string(stdout), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not in PATH: run this on a login node of a Slurm cluster", program)
	}
	if exitErr, ok := errors.AsType[*exec.ExitError](err); ok {
		stderr := strings.Join(strings.Fields(string(exitErr.Stderr)), " ")
		return "", fmt.Errorf("%s failed: %s", program, cmp.Or(stderr, exitErr.String()))
	}
	return "", fmt.Errorf("%s failed: %w", program, err)
}
