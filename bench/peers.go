package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// framework is a peer. Each has its own environment, because in a shared one JAX pins PyTorch to an old release.
type framework struct {
	name          string
	condaPackages []string
}

var (
	pyTorch = framework{"torch", []string{"pytorch-cpu"}}
	jax     = framework{"jax", []string{"jax", "jaxlib=*=cpu*"}}
)

// peerTimes are microseconds for one step of one network.
type peerTimes struct {
	// Plain is PyTorch as the paper's package uses it, and Best is the fastest configuration found in any framework.
	Plain, Best float64
}

// measurePeers runs the peers' scripts on one core, once for each data set. Each prints part of the result.
func (b *bench) measurePeers(w workload) (peerTimes, error) {
	dataName := w.source.Name()
	times, ok := b.peerTimesByData[dataName]
	if ok {
		return times, nil
	}
	for _, f := range w.frameworks {
		python, err := f.findOrInstallPython()
		if err != nil {
			return times, err
		}
		output, err := newCommand(
			"taskset",
			"-c",
			oneCore,
			python,
			"-B",
			"bench/peers/"+f.name+"_steps.py",
			dataName,
		).Output()
		if err != nil {
			return times, err
		}
		if err := json.Unmarshal(output, &times); err != nil {
			return times, err
		}
	}
	b.peerTimesByData[dataName] = times
	return times, nil
}

// findOrInstallPython returns the interpreter in $PEERS_ENV, or else in an environment in the user's
// cache directory, which micromamba creates if it is missing.
func (f framework) findOrInstallPython() (string, error) {
	if environment := os.Getenv("PEERS_ENV"); environment != "" {
		return filepath.Join(environment, "bin", "python"), nil
	}
	cacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	environment := filepath.Join(cacheDirectory, "deepuq-peers", f.name)
	python := filepath.Join(environment, "bin", "python")
	if _, err := os.Stat(python); err != nil {
		arguments := append([]string{"create", "-y", "-q", "-p", environment, "-c", "conda-forge"}, f.condaPackages...)
		if err := newCommand("micromamba", arguments...).Run(); err != nil {
			return "", fmt.Errorf("%w: install micromamba, or set PEERS_ENV to a Python environment with PyTorch and JAX", err)
		}
	}
	return python, nil
}
