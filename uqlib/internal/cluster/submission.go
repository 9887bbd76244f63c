package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/deepuq/deepuq/internal/atomicfile"
	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
)

// Version 2 adds the cluster's name.
var submissionFormat = fileformat.Format{Kind: "submission", Version: 2}

const (
	sweepFileName      = "sweep.yaml"
	submissionFileName = "submission"
)

// Submission is one job array and its report job. Its directory holds their logs and a copy of the sweep file.
type Submission struct {
	Directory string `json:"-"`
	Store     string `json:"store"`
	// Parts holds the runs of each task. It is empty if only the report was submitted.
	Parts [][]RunAssignment `json:"parts"`
	// ClusterName is empty for the default cluster.
	ClusterName string `json:"cluster"`
	// ArrayID and ReportID are Slurm's job IDs. Each is empty until sbatch has returned it.
	ArrayID  string `json:"array"`
	ReportID string `json:"report"`
}

// RunAssignment is a run in a part: the index of its experiment in the sweep, and its key.
type RunAssignment struct {
	ExperimentIndex int    `json:"cell"`
	Key             string `json:"key"`
}

// ReadPart returns the runs of one task of an array. sweepPath is the argument that the task's command received.
func ReadPart(sweepPath string, partIndex int) ([]RunAssignment, error) {
	s := Submission{Directory: filepath.Dir(sweepPath)}
	if err := s.readFile(); err != nil {
		return nil, err
	}
	if partIndex < 0 || partIndex >= len(s.Parts) {
		return nil, fmt.Errorf("part index %d is out of range: %s has %d parts", partIndex, s.Directory, len(s.Parts))
	}
	return s.Parts[partIndex], nil
}

func (s *Submission) writeFile() error {
	content, err := submissionFormat.Encode(s, nil)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(s.Directory, submissionFileName), content)
}

// readFile sets the fields that the file in s.Directory has.
func (s *Submission) readFile() error {
	path := filepath.Join(s.Directory, submissionFileName)
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if _, err := submissionFormat.Decode(content, s); err != nil {
		return fmt.Errorf("%s is %w; the runs are in the store, so another output directory loses none", path, err)
	}
	return nil
}

// submissionDirectory returns the directory of the submission with the given index. Their names count from 1.
func (q Queue) submissionDirectory(index int) string {
	return filepath.Join(q.Directory, strconv.Itoa(index+1))
}

// readSubmissions returns all submissions, oldest first. Those of version 1 get the cluster of q.Options.
func (q Queue) readSubmissions() (submissions []*Submission, err error) {
	for {
		s := &Submission{Directory: q.submissionDirectory(len(submissions)), ClusterName: q.Options.clusterName}
		if err := s.readFile(); errors.Is(err, fs.ErrNotExist) {
			return submissions, nil
		} else if err != nil {
			return nil, err
		}
		submissions = append(submissions, s)
	}
}
