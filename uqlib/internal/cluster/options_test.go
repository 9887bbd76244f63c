package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func clearSlurmVariables(t *testing.T) {
	for _, name := range []string{"SBATCH_CLUSTERS", "SLURM_CLUSTERS", "SBATCH_ARRAY_INX"} {
		t.Setenv(name, "")
	}
}

func TestParseOptionsSeparatesTheClusterAndTheThrottle(t *testing.T) {
	clearSlurmVariables(t)
	for arguments, expected := range map[string]Options{
		"-M other":                       {clusterName: "other"},
		"-Mother":                        {clusterName: "other"},
		"--clusters other":               {clusterName: "other"},
		"--cluster=first --clusters=b":   {clusterName: "b"},
		"-HMother -p long":               {clusterName: "other", otherArguments: []string{"-H", "-p", "long"}},
		"--array=0-99%10":                {throttle: "%10"},
		"--hold -a %2 --time 5":          {throttle: "%2", otherArguments: []string{"--hold", "--time", "5"}},
		"--arr=%3":                       {throttle: "%3"},
		"-JWait --wait-all-nodes=1 -kv":  {otherArguments: []string{"-JWait", "--wait-all-nodes=1", "-kv"}},
		"--cluster-constraint=x --qos q": {otherArguments: []string{"--cluster-constraint=x", "--qos", "q"}},
	} {
		actual, err := ParseOptions(strings.Fields(arguments))
		require.NoError(t, err, arguments)
		assert.Equal(t, expected, actual, arguments)
	}
}

func TestParseOptionsReadsDefaultsFromTheEnvironment(t *testing.T) {
	clearSlurmVariables(t)
	t.Setenv("SLURM_CLUSTERS", "other")
	t.Setenv("SBATCH_ARRAY_INX", "0-9%4")
	options, err := ParseOptions(nil)
	require.NoError(t, err)
	assert.Equal(t, Options{clusterName: "other", throttle: "%4"}, options)
	options, err = ParseOptions([]string{"-Mthird"})
	require.NoError(t, err)
	assert.Equal(t, "third", options.clusterName)
}

func TestParseOptionsRefusesUnsupportedOptions(t *testing.T) {
	clearSlurmVariables(t)
	for arguments, expected := range map[string]string{
		"--quiet": "--quiet", "--qui": "--quiet", "-Q": "--quiet", "-HQ": "--quiet", "--hold -vQ": "--quiet",
		"--wait": "--wait", "-W": "--wait", "--test-only": "--test-only", "--test": "--test-only",
		"--wrap=true": "--wrap", "-h": "--help", "--usage": "--usage", "-V": "--version", "--uid=7": "--uid",
		"-D /tmp": "--chdir", "--output=x.log": "--output", "-ox.log": "--output",
		"--array=0-5": "--array=%10", "--array=%0": "--array=%10", "--array": "no value", "-M --hold": "no value",
		"-M a,b": "one cluster", "--clusters=all": "one cluster",
		"job.sh": "script", "--hold job.sh": "script", "-H job.sh": "script", "-p long : -p short": "script", "--": "script",
	} {
		_, err := ParseOptions(strings.Fields(arguments))
		assert.ErrorContains(t, err, expected, arguments)
	}
}
