package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/synth"
)

// CPU lists for taskset.
const oneCore, twoCores = "0", "0,1"

// The sizes of the paper's study.
const (
	membersPerEnsemble = 10
	networksPerDataSet = 66
	studyEpochCount    = 100
)

// workload is one data set of the paper.
type workload struct {
	source        synth.Source
	stepsPerEpoch float64
	// timedEpochCount is the length of the training that timeSteps runs.
	timedEpochCount float64
	frameworks      []framework
	bestPeerName    string
}

var (
	tableWorkload = workload{
		source: synth.Lines, stepsPerEpoch: 900, timedEpochCount: 100,
		frameworks: []framework{pyTorch, jax}, bestPeerName: "JAX",
	}
	imageWorkload = workload{
		source: synth.Galaxies, stepsPerEpoch: 45, timedEpochCount: 30,
		frameworks: []framework{pyTorch}, bestPeerName: "grouped PyTorch",
	}
)

// resourceUsage is that of an entire process.
type resourceUsage struct {
	wallTime, cpuTime time.Duration
	peakBytes         float64
}

// runReproduce runs deepuq reproduce on an empty store, pinned to cpuList. The usage includes data
// generation, shuffling, validation, restarts of dead members, saving and figures.
func (b *bench) runReproduce(cpuList string, flags ...string) (resourceUsage, error) {
	outputDirectory, err := os.MkdirTemp(b.tempDirectory, "run")
	if err != nil {
		return resourceUsage{}, err
	}
	c := exec.Command("taskset", "-c", cpuList,
		b.executablePath, "reproduce", "--out", outputDirectory, "--store", filepath.Join(outputDirectory, "store"))
	c.Args = append(c.Args, flags...)
	start := time.Now()
	if output, err := c.CombinedOutput(); err != nil {
		return resourceUsage{}, fmt.Errorf("%w: %s", err, output)
	}
	return resourceUsage{
		wallTime:  time.Since(start),
		cpuTime:   c.ProcessState.UserTime() + c.ProcessState.SystemTime(),
		peakBytes: 1024 * float64(c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss),
	}, nil
}

// timeSteps times one ensemble for each workload.
func (b *bench) timeSteps(workloads ...workload) error {
	defaultBackend, err := backend.Default()
	if err != nil {
		return err
	}
	printResult("Backend", "%s", defaultBackend.Label())
	for _, w := range workloads {
		if err := b.timeEnsemble(w); err != nil {
			return err
		}
	}
	return nil
}

// timeEnsemble times one ensemble on one core and on two, and the generation of its data.
func (b *bench) timeEnsemble(w workload) error {
	peers, err := b.measurePeers(w)
	if err != nil {
		return err
	}
	dataName := w.source.Name()
	flags := []string{
		"--method=de", "--data=" + dataName, "--inject=output", "--noise=0.05", fmt.Sprint("--epochs=", w.timedEpochCount),
	}
	serial, err := b.runReproduce(oneCore, flags...)
	if err != nil {
		return err
	}
	parallel, err := b.runReproduce(twoCores, flags...)
	if err != nil {
		return err
	}
	stepTime := float64(serial.cpuTime.Microseconds()) / (membersPerEnsemble * w.timedEpochCount * w.stepsPerEpoch)
	printResult(dataName+" step on one core", "%.1f µs: %.2f× %s (%.1f µs), %.1f× plain PyTorch (%.0f µs)",
		stepTime, peers.Best/stepTime, w.bestPeerName, peers.Best, peers.Plain/stepTime, peers.Plain)
	printResult(dataName+" on two cores against one", "%.2f×", serial.wallTime.Seconds()/parallel.wallTime.Seconds())

	start := time.Now()
	if _, err := (synth.Spec{Source: w.source, Noise: synth.Input, Sigma: 0.05}).Splits(); err != nil {
		return err
	}
	printResult(dataName+" data for one experiment", "%.3f s", time.Since(start).Seconds())
	return nil
}

// timeStudy times all 132 networks of the paper on two cores.
func (b *bench) timeStudy() error {
	var peerTime time.Duration
	for _, w := range []workload{tableWorkload, imageWorkload} {
		peers, err := b.measurePeers(w)
		if err != nil {
			return err
		}
		peerTime += time.Duration(networksPerDataSet*studyEpochCount*w.stepsPerEpoch*peers.Best) * time.Microsecond
	}
	usage, err := b.runReproduce(twoCores, "--seed=1")
	if err != nil {
		return err
	}
	printResult("The entire study", "%.1f core-minutes (%.1f on two cores): %.2f× the best peers' steps (%.1f)",
		usage.cpuTime.Minutes(), usage.wallTime.Minutes(), peerTime.Minutes()/usage.cpuTime.Minutes(), peerTime.Minutes())
	printResult("Its peak memory", "%.2f GB", usage.peakBytes/1e9)
	return nil
}

// timeShapes runs the library's benchmarks on one core: other ensemble sizes, widths, batch sizes and
// image sizes on every backend and in plain GoMLX, then prediction and rendering.
func timeShapes() error {
	c := newCommand("taskset", "-c", oneCore,
		"go", "test", "-run=NONE", "-bench=.", "-benchtime=1x", "-timeout=1h", "./uqlib/train", "./uqlib/figure")
	c.Stdout = os.Stdout
	return c.Run()
}
