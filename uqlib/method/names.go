package method

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// All returns the built-in methods with their default settings.
func All() []Method {
	return []Method{
		DeepEnsemble{}, Evidential{}, MeanVariance{}, SimpleEvidential{}, Dropout{}, Quantile{},
		Mixture{}, LinearisedLaplace{}, Default(),
	}
}

// Default returns the method that model.Fit uses unless given another: a mixture ensemble with the Laplace term.
func Default() Method { return LinearisedLaplace{Base: Mixture{}} }

// Names returns the names of [All].
func Names() (names []string) {
	for _, m := range All() {
		names = append(names, m.Describe().Name)
	}
	return names
}

// withBeta adds a non-default beta to the name, and titles the method shortTitle and beta.
func (d Description) withBeta(shortTitle string, beta Beta) Description {
	if beta != (Beta{}) {
		d.Name += "-beta-" + beta.format("%v", "linear-%v-%v", "step-%v-%v")
		d.Title = shortTitle + ", " + beta.String()
	}
	return d
}

// withLambda adds a non-zero lambda to the name, and titles the method shortTitle and lambda.
func (d Description) withLambda(shortTitle string, lambda float64) Description {
	if lambda == 0 {
		return d
	}
	if lambda == NoPenalty {
		lambda = 0
	}
	d.Name += fmt.Sprint("-lambda-", lambda)
	d.Title = fmt.Sprintf("%s, λ = %.6g", shortTitle, lambda)
	return d
}

// namePattern captures a name's base, λ, dropout rate, kind of β schedule, and first and last β.
var namePattern = regexp.MustCompile(strings.ReplaceAll(
	`^([a-z]+)(?:-lambda-NUMBER)?(?:-rate-NUMBER)?(?:-beta(?:-(linear|step)-NUMBER)?-NUMBER)?$`,
	"NUMBER", `(\d*\.?\d+(?:e[-+]?\d{1,2})?)`))

// Parse returns the built-in method with the given name, which may carry parameters as [Description.Name] does:
// "der-lambda-0.05", "dropout-rate-0.2", "de-beta-1", "de-beta-linear-1-0", "de-beta-step-1-0.5" or
// "mixture-components-5". The suffix "-lla" adds the Laplace term.
func Parse(name string) (Method, error) {
	normalisedName := strings.ToLower(strings.TrimSpace(name))
	for _, m := range All() {
		if normalisedName == m.Describe().Name {
			return m, nil
		}
	}
	if baseName, hasLaplace := strings.CutSuffix(normalisedName, "-"+laplaceName); hasLaplace {
		base, err := Parse(baseName)
		if err != nil {
			return nil, err
		}
		m := LinearisedLaplace{Base: base}
		return m, validateMethod(m)
	}
	if text, isMixture := strings.CutPrefix(normalisedName, "mixture-components-"); isMixture {
		if count, err := strconv.Atoi(text); err == nil && count > 0 {
			m := Mixture{Components: count}
			return m, m.Check()
		}
	}
	if match := namePattern.FindStringSubmatch(normalisedName); match != nil {
		if m := newParametrisedMethod(match); m != nil {
			return m, validateMethod(m)
		}
	}
	return nil, fmt.Errorf("unknown method %q: use %s, or one with a parameter such as der-lambda-0.05 or de-beta-1",
		name, strings.Join(Names(), ", "))
}

// newParametrisedMethod returns the method of a match of namePattern, or nil if it has no such parameter.
func newParametrisedMethod(match []string) Method {
	const baseGroup, lambdaGroup, rateGroup, kindGroup, firstGroup, lastGroup = 1, 2, 3, 4, 5, 6
	isSet := func(group int) bool { return match[group] != "" }
	parseNumber := func(group int) float64 {
		value, _ := strconv.ParseFloat(match[group], 64) // An unset group is 0; an overflow fails validation.
		return value
	}
	var ensemble DeepEnsemble
	switch {
	case match[kindGroup] == "linear":
		ensemble.Beta = LinearBeta(parseNumber(firstGroup), parseNumber(lastGroup))
	case match[kindGroup] == "step":
		ensemble.Beta = StepBeta(parseNumber(firstGroup), parseNumber(lastGroup))
	case isSet(lastGroup):
		ensemble.Beta = ConstantBeta(parseNumber(lastGroup))
	}
	hasOnlyLambda := !isSet(rateGroup) && !isSet(lastGroup)
	hasOnlyBeta := !isSet(lambdaGroup) && !isSet(rateGroup)
	switch base := match[baseGroup]; {
	case base == "der" && hasOnlyLambda:
		return Evidential{Lambda: cmp.Or(parseNumber(lambdaGroup), NoPenalty)}
	case base == "sder" && hasOnlyLambda:
		return SimpleEvidential{Lambda: cmp.Or(parseNumber(lambdaGroup), NoPenalty)}
	case base == "de" && hasOnlyBeta:
		return ensemble
	case base == "mve" && hasOnlyBeta:
		return MeanVariance{ensemble}
	case base == "dropout" && !isSet(lambdaGroup) && (!isSet(rateGroup) || parseNumber(rateGroup) > 0):
		return Dropout{DeepEnsemble: ensemble, Rate: parseNumber(rateGroup)}
	}
	return nil
}
