package preprocess

import (
	"encoding/json"
	"slices"

	"github.com/deepuq/deepuq/uqlib/table"
)

// MigrateVersion1 builds the Pipeline of a version 1 model file from its "inputs" and "domain" objects.
// [Pipeline.Encode] and [Pipeline.Draws] then return the same values as the release that wrote the file.
func MigrateVersion1(inputs, domain json.RawMessage, targetNames []string) (*Pipeline, error) {
	const maxIndicatorCount = 500
	p := &Pipeline{}
	if err := json.Unmarshal(inputs, p); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(domain, &p.Detector); err != nil {
		return nil, err
	}
	p.FeaturesAsChannels = len(p.Images) > 0
	for _, name := range targetNames {
		p.Targets = append(p.Targets, TargetColumn{Name: name})
	}
	for j, extent := range p.Detector.Extents[:min(len(p.Numbers), len(p.Detector.Extents))] {
		margin := (extent.High - extent.Low) / 6 // Version 1 widened the range by a quarter on each side.
		p.Numbers[j].Low, p.Numbers[j].High = extent.Low+margin, extent.High-margin
	}
	for j := range p.Categories {
		c := &p.Categories[j]
		c.Width = min(len(c.Levels), maxIndicatorCount)
		c.normalizeLevels()
	}
	if err := p.Restore(nil); err != nil {
		return nil, err
	}
	return p, nil
}

// normalizeLevels respells each level as [table.Column.Labels] does, unless another level has that spelling.
func (c *Category) normalizeLevels() {
	counts := countLabels(c.Levels)
	for index, label := range slices.Clone(c.Levels) {
		normalized := table.NormalizeLabel(label)
		switch {
		case normalized == label:
		case counts[normalized] > 0:
			c.MatchSpelling = true
		default:
			c.Levels[index] = normalized
			counts[normalized]++
		}
	}
}
