// Package sweeps holds the sweep files that the notebooks use, and their saved results.
package sweeps

import _ "embed"

// SeedsCSV is the results.csv of seeds.yaml: the paper's 24 experiments for seeds 0 to 4.
//
//go:embed seeds.csv
var SeedsCSV string
