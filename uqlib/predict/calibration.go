package predict

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/deepuq/deepuq/uqlib/calibrate"
	"github.com/deepuq/deepuq/uqlib/score"
)

// Calibration corrects one target's predictions. encoding/json can store it.
type Calibration struct {
	// Scale multiplies every σ of Gaussian predictions.
	Scale calibrate.Scale `json:"scale,omitzero"`
	// Conformal gives their intervals from the scaled total σ.
	Conformal calibrate.Conformal `json:"conformal,omitzero"`
	// CQR gives their interval at the level of a method's own quantiles.
	CQR *calibrate.CQR `json:"cqr,omitempty"`
	// Mixture replaces the other fields for mixture predictions.
	Mixture *MixtureCalibration `json:"mixture,omitempty"`
}

// MixtureCalibration corrects a mixture's variances, and conformalises its quantiles.
type MixtureCalibration struct {
	Variances VarianceModel `json:"variances"`
	// Quantiles applies to quantiles, intervals, samples, PIT and density, but not to the mean and the three σ.
	Quantiles calibrate.Isotonic `json:"quantiles"`
	RowCount  int                `json:"rows"`
}

// Calibrate fits a calibration to the labels y and uncalibrated predictions p of held-out rows.
//
// A mixture gets the [VarianceModel] with the maximum likelihood, and conformalised quantiles. Gaussian predictions get
// one factor for every σ, and symmetric conformal intervals.
func Calibrate(y []float64, p Predictions) (Calibration, error) {
	if err := score.Check(y, p.Mean, p.SigmaTotal); err != nil {
		return Calibration{}, err
	}
	if p.IsMixture {
		return calibrateMixture(y, p)
	}
	return calibrateGaussian(y, p)
}

func calibrateMixture(y []float64, p Predictions) (Calibration, error) {
	c := MixtureCalibration{Variances: fitVarianceModel(y, p), RowCount: len(y)}
	corrected := c.Variances.apply(p)
	probits := make([]float64, len(y))
	for row, label := range y {
		probits[row], _ = corrected.mixture.row(row).computeProbit(label)
	}
	var err error
	c.Quantiles, err = calibrate.FitConformalQuantiles(probits)
	return Calibration{Mixture: &c}, err
}

func calibrateGaussian(y []float64, p Predictions) (c Calibration, err error) {
	if c.Scale, err = calibrate.FitScale(y, p.Mean, p.SigmaTotal); err != nil {
		return c, err
	}
	c.Scale.Factor = shrinkScale(c.Scale.Factor, y, p)
	if c.Conformal, err = calibrate.FitConformal(y, p.Mean, c.Scale.Apply(p.SigmaTotal)); err != nil || p.Level == 0 {
		return c, err
	}
	lower, upper := p.averageBounds()
	cqr, err := calibrate.FitCQR(y, lower, upper)
	c.CQR = &cqr
	return c, err
}

// shrinkScale shrinks factor towards 1 by the positive-part James–Stein rule. On 500 rows its sampling error is about
// 4%, which exceeds the error of a network's own σ. A significant miscalibration is corrected in full.
func shrinkScale(factor float64, y []float64, p Predictions) float64 {
	squares := make([]float64, len(y))
	for i := range y {
		z := (y[i] - p.Mean[i]) / (factor * p.SigmaTotal[i])
		squares[i] = z * z
	}
	logFactor := math.Log(factor)
	samplingVariance := stat.PopVariance(squares, nil) / float64(4*len(y))
	if logFactor*logFactor <= samplingVariance {
		return 1
	}
	return math.Exp(logFactor - samplingVariance/logFactor)
}

// Apply returns the calibrated form of the uncalibrated predictions p.
func (c Calibration) Apply(p Predictions) Predictions {
	p.calibration = &c
	if p.IsMixture = c.Mixture != nil; p.IsMixture {
		return c.Mixture.Variances.apply(p)
	}
	p.SigmaAleatoric = c.Scale.Apply(p.SigmaAleatoric)
	p.SigmaEpistemic = c.Scale.Apply(p.SigmaEpistemic)
	p.SigmaTotal = c.Scale.Apply(p.SigmaTotal)
	return p
}

// CrossValidation describes the ensemble whose out-of-fold predictions a calibration was fitted to.
type CrossValidation struct {
	// MemberCount counts the members of all folds, each of which held out HeldOutFraction of the rows.
	MemberCount     int
	HeldOutFraction float64
	// GroupCount is the number of independent held-out rows.
	GroupCount int
}

// ForEnsemble converts a mixture calibration from the few members that held each row out to the whole ensemble.
// heldOut holds the predictions that c was fitted to.
//
// More members have a lower error and yet a higher variance between them, so the components must be narrower. With S
// the variance between single members, going from G to M of them takes 2S·(1/G − 1/M) off. Different folds differ by a
// further f/(1 − f) of the mean's error, for a held-out fraction f, which comes off twice likewise.
//
// The held-out rows also chose the settings and the calibration, so on few of them the residuals are too small.
// Akaike's final prediction error corrects that. With under ten of them in each tail of a 90% interval, its conformal
// bounds are too noisy to overrule the likelihood, and may only widen it.
func (c Calibration) ForEnsemble(heldOut Predictions, cv CrossValidation) Calibration {
	const minFactor, parameterCount, minGroupCount = 0.5, 6, 20
	const minNarrowingGroups = 200
	mixtureCalibration := *c.Mixture
	v := &mixtureCalibration.Variances
	builder := newRowBuilder(&heldOut)
	var sums varianceParts
	var buffer rowMixture
	for row := range heldOut.Len() {
		var parts varianceParts
		buffer, parts = builder.appendRow(buffer[:0], *v, row)
		weight := 1 / (parts.total() + minVariance)
		sums.aleatoric += weight * parts.aleatoric
		sums.epistemic += weight * parts.epistemic
		sums.betweenMembers += weight * parts.betweenMembers
	}
	foldSize, ensembleSize := float64(len(heldOut.Members)), float64(cv.MemberCount)
	meanError := sums.epistemic + (1-v.NoiseFraction)*sums.aleatoric
	excess := 2 * meanError * cv.HeldOutFraction / (1 - cv.HeldOutFraction) * (1 - foldSize/ensembleSize)
	if foldSize > 1 {
		excess += 2 * sums.betweenMembers / (1 - 1/foldSize) * (1/foldSize - 1/ensembleSize)
	}
	factor := max(1-excess/(sums.aleatoric+sums.epistemic), minFactor)
	groupCount := float64(max(cv.GroupCount, minGroupCount))
	factor *= (groupCount + parameterCount) / (groupCount - parameterCount)
	v.NoiseScale *= factor
	v.NoiseFloor *= factor
	v.EpistemicScale *= factor
	v.NoiseFraction = min(v.NoiseFraction/factor, 1) // The noise itself does not change.
	if cv.GroupCount < minNarrowingGroups {
		mixtureCalibration.Quantiles = mixtureCalibration.Quantiles.WithoutNarrowing()
	}
	return Calibration{Mixture: &mixtureCalibration}
}

// CheckLevel returns an error unless c was fitted on enough rows for intervals of the given level.
func (c Calibration) CheckLevel(level float64) error {
	if c.Mixture != nil {
		return calibrate.CheckRowCount(c.Mixture.RowCount, level)
	}
	return calibrate.CheckRowCount(c.Conformal.RowCount, level)
}

// Check returns an error if a factor of c is out of range, as it may be in a file.
func (c Calibration) Check() error {
	isPositive := func(value float64) bool { return value > 0 && value <= math.MaxFloat32 }
	isValid := isPositive(c.Scale.Factor)
	if c.Mixture != nil {
		v := c.Mixture.Variances
		isValid = isPositive(v.NoiseScale) && isPositive(v.EpistemicScale) && c.Mixture.Quantiles.Check() == nil &&
			min(v.NoiseFloor, v.TailWeight, v.TailScale, v.NoiseFraction) >= 0 && max(v.TailWeight, v.NoiseFraction) <= 1 &&
			math.Abs(v.WeightShift) <= maxWeightShift
	}
	if !isValid {
		return errors.New("a calibration factor is out of range")
	}
	return nil
}
