package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Options are a user's sbatch options, with those that affect more than one command separated.
type Options struct {
	// clusterName is empty for the default cluster.
	clusterName string
	// throttle is the suffix "%N" of the array's indices, or empty.
	throttle string
	// otherArguments are passed to every job unchanged.
	otherArguments []string
}

// refusedOptions gives the reason for each sbatch option that a sweep cannot use.
var refusedOptions = map[string]string{
	"quiet":     "hides the job ID",
	"wait":      "blocks until the job ends",
	"test-only": "submits no job",
	"help":      "submits no job",
	"usage":     "submits no job",
	"version":   "submits no job",
	"wrap":      "replaces the sweep's command",
	"uid":       "hides the job from the user's queue",
	"chdir":     "moves the job out of its submission directory",
	"output":    "moves the log out of the submission directory",
}

// longNames maps the short options that are refused or interpreted to their long names.
var longNames = map[byte]string{
	'Q': "quiet", 'W': "wait", 'h': "help", 'V': "version", 'D': "chdir", 'o': "output", 'M': "clusters", 'a': "array",
}

// These sbatch options never take the next argument as their value.
const shortFlags = "HOsv"

var longFlags = []string{
	"contiguous", "exclusive", "get-user-env", "hold", "ignore-pbs", "nice", "no-kill", "no-requeue", "overcommit",
	"oversubscribe", "parsable", "propagate", "reboot", "requeue", "spread-job", "use-min-nodes", "verbose",
}

var (
	clusterNamePattern = regexp.MustCompile(`^[^\s,]+$`)
	throttlePattern    = regexp.MustCompile(`%[1-9]\d*$`)
)

// ParseOptions reads arguments as sbatch does, with abbreviated long options and grouped short ones, and refuses
// those that a sweep cannot use. The environment variables for --clusters and --array give their defaults.
func ParseOptions(arguments []string) (options Options, err error) {
	values := map[string]string{
		"clusters": cmp.Or(os.Getenv("SBATCH_CLUSTERS"), os.Getenv("SLURM_CLUSTERS")),
		"array":    os.Getenv("SBATCH_ARRAY_INX"),
	}
	for i := 0; i < len(arguments); i++ {
		option, err := parseOption(arguments[i])
		if err != nil {
			return options, err
		}
		if reason, refused := refusedOptions[option.name]; refused {
			return options, fmt.Errorf("the sbatch option %q is --%s, which %s: remove it", arguments[i], option.name, reason)
		}
		tokens := []string{arguments[i]}
		if option.needsValue && i+1 < len(arguments) && !strings.HasPrefix(arguments[i+1], "-") {
			i++
			option.value = arguments[i]
			tokens = append(tokens, option.value)
		}
		if _, interpreted := values[option.name]; interpreted {
			if option.value == "" {
				return options, fmt.Errorf("the sbatch option --%s has no value", option.name)
			}
			values[option.name] = option.value
			tokens = nil
			if option.precedingFlags != "" {
				tokens = []string{"-" + option.precedingFlags}
			}
		}
		options.otherArguments = append(options.otherArguments, tokens...)
	}
	name := values["clusters"]
	options.clusterName = name
	if name != "" && (!clusterNamePattern.MatchString(name) || strings.EqualFold(name, "all")) {
		return options, fmt.Errorf("the sbatch option --clusters, or its environment variable, is %q: "+
			"name one cluster, since jobs cannot depend on those of another", name)
	}
	options.throttle = throttlePattern.FindString(values["array"])
	if values["array"] != "" && options.throttle == "" {
		return options, fmt.Errorf("the sbatch option --array is %q, but the sweep sets the indices: "+
			"give only a limit on simultaneous tasks, such as --array=%%10", values["array"])
	}
	return options, nil
}

// option is one argument of sbatch.
type option struct {
	// name is the long name of an option that is refused or interpreted, and otherwise empty.
	name, value string
	// needsValue reports that the value may be the next argument.
	needsValue bool
	// precedingFlags are the letters before the option in a group of short ones: "H" in "-HMother".
	precedingFlags string
}

func parseOption(argument string) (option, error) {
	if !strings.HasPrefix(argument, "-") || strings.Trim(argument, "-") == "" {
		return option{}, fmt.Errorf("sbatch would take %q as its script: give only options, as --name=value", argument)
	}
	if long, isLong := strings.CutPrefix(argument, "--"); isLong {
		prefix, value, hasValue := strings.Cut(long, "=")
		isFlag := slices.ContainsFunc(longFlags, func(name string) bool { return strings.HasPrefix(name, prefix) })
		return option{name: expandLongName(prefix), value: value, needsValue: !hasValue && !isFlag}, nil
	}
	letters := strings.TrimLeft(argument[1:], shortFlags)
	if letters == "" {
		return option{}, nil
	}
	return option{
		name:           longNames[letters[0]],
		value:          letters[1:],
		needsValue:     len(letters) == 1 && letters != "k", // The value of -k is optional.
		precedingFlags: strings.TrimSuffix(argument[1:], letters),
	}, nil
}

// expandLongName returns the refused or interpreted option that prefix abbreviates, or "". sbatch accepts any
// unambiguous prefix, and rejects an ambiguous one itself.
func expandLongName(prefix string) string {
	names := slices.Sorted(maps.Keys(refusedOptions))
	for _, name := range append(names, "clusters", "array") {
		if len(prefix) > 1 && strings.HasPrefix(name, prefix) {
			return name
		}
	}
	return ""
}
