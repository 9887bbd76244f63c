package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/deepuq/deepuq/uqlib/backend"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/network"
)

// Adam's constants.
const adamBeta1, adamBeta2, adamEpsilon = 0.9, 0.999, 1e-8

// A step's settings, one set for each member. They are data, so that one graph serves all steps.
const (
	settingStepSize = iota
	settingEpsilon
	settingDecayFactor
	settingProgress
	settingCount
)

// stepSettingsAt returns the settings of step, counted from 0, on a set of rowCount rows. The graph keeps Adam's
// moments as plain discounted sums, so their weights and bias corrections all go into the step size and ε.
func (p Plan) stepSettingsAt(step, stepsPerEpoch, rowCount int) [settingCount]float32 {
	t, rate := float64(step+1), p.learningRateAt(step, p.Epochs*stepsPerEpoch)
	firstScale := (1 - adamBeta1) / -math.Expm1(t*math.Log(adamBeta1))
	secondScale := math.Sqrt((1 - adamBeta2) / -math.Expm1(t*math.Log(adamBeta2)))
	return [settingCount]float32{
		settingStepSize:    float32(-rate * firstScale / secondScale),
		settingEpsilon:     float32(adamEpsilon / secondScale),
		settingDecayFactor: float32(1 - rate*p.effectiveWeightDecay(rowCount)),
		settingProgress:    p.progressAt(step / stepsPerEpoch),
	}
}

func (p Plan) progressAt(epoch int) float32 { return float32(epoch) / float32(p.Epochs) }

// trainingState is what training carries from step to step, for K members.
type trainingState struct {
	weights, firstMoment, secondMoment *Node // [K, P]: the parameters and Adam's moments.
	loss                               *Node // [K]: the sum of the examples' losses so far.
}

func (s trainingState) nodes() []*Node {
	return []*Node{s.weights, s.firstMoment, s.secondMoment, s.loss}
}

const stateTensorCount = 4

func newTrainingState(nodes []*Node) trainingState {
	return trainingState{nodes[0], nodes[1], nodes[2], nodes[3]}
}

// The inputs of the steps graph that follow the state.
const (
	inputX        = iota // [N, inputs]
	inputY               // [N, T], or [N, labelPartCount·T]; see packLabels.
	inputRows            // [S, K, B, 1]: the rows of each step's batch.
	inputSettings        // [S, K, settingCount]
	inputMasks           // [trainingMaskCount, hidden units], only with dropout.
	inputMaskRows        // [S, K, B, 1], only with dropout.
)

// The parts of a row of inputY, if it has more than the labels.
const (
	labelValues = iota
	labelWeights
	labelVariances
	labelPartCount
)

// buildStepsGraph returns a graph that takes S steps, unrolled or in a loop, and returns the new state.
func (e *Ensemble) buildStepsGraph(tuning backend.Tuning) func([]*Node) []*Node {
	return func(in []*Node) []*Node {
		state, inputs := newTrainingState(in), in[stateTensorCount:]
		stepCount := inputs[inputRows].Shape().Dim(0)
		if tuning.UseWhileLoop && stepCount > 1 {
			return e.buildStepLoop(in, stepCount, tuning.Spectral)
		}
		for i := range stepCount {
			sliceStep := func(n *Node) *Node { return SliceAxis(n, 0, AxisElem(i)) }
			state = e.buildStep(state, inputs, sliceStep, tuning.Spectral)
		}
		return state.nodes()
	}
}

// buildStepLoop takes stepCount steps in a While. It carries the step index, then all of in.
func (e *Ensemble) buildStepLoop(in []*Node, stepCount int, spectral bool) []*Node {
	g := in[0].Graph()
	initial := append([]*Node{Const(g, int32(0))}, in...)
	newClosure := func(build func(index *Node, carried []*Node) []*Node) *Function {
		return NewClosure(g, func(g *Graph) []*Node {
			parameters := make([]*Node, len(initial))
			for i, n := range initial {
				parameters[i] = Parameter(g, fmt.Sprint("carried", i), n.Shape())
			}
			return build(parameters[0], parameters[1:])
		})
	}
	condition := newClosure(func(index *Node, _ []*Node) []*Node {
		return []*Node{LessThan(index, Const(g, int32(stepCount)))}
	})
	body := newClosure(func(index *Node, carried []*Node) []*Node {
		sliceStep := func(n *Node) *Node {
			start := slices.Repeat([]*Node{Const(g, int32(0))}, n.Rank())
			start[0] = index
			return DynamicSlice(n, start, append([]int{1}, n.Shape().Dimensions[1:]...))
		}
		inputs := carried[stateTensorCount:]
		state := e.buildStep(newTrainingState(carried), inputs, sliceStep, spectral)
		return slices.Concat([]*Node{OnePlus(index)}, state.nodes(), inputs)
	})
	return While(condition, body, initial...)[1:][:stateTensorCount]
}

// buildStep takes one step. sliceStep selects it from an input [S, …], as [1, …].
func (e *Ensemble) buildStep(
	s trainingState,
	inputs []*Node,
	sliceStep func(*Node) *Node,
	spectral bool,
) trainingState {
	selectInput := func(index int) *Node { return Squeeze(sliceStep(inputs[index]), 0) }
	setting := func(index int) *Node { return SliceAxis(selectInput(inputSettings), 1, AxisElem(index)) }
	var mask *Node
	if len(inputs) > inputMasks {
		mask = Gather(inputs[inputMasks], selectInput(inputMaskRows))
	}
	x, y := Gather(inputs[inputX], selectInput(inputRows)), Gather(inputs[inputY], selectInput(inputRows))
	loss, gradient := e.buildGradient(s.weights, x, y, mask, setting(settingProgress), spectral)
	s = e.Plan.applyAdam(s, gradient, setting)
	s.loss = Add(s.loss, loss)
	return s
}

// buildHead runs the networks on x [K, B, inputs], at a progress of shape [K, 1].
func (e *Ensemble) buildHead(weights, x, mask, progress *Node, spectral bool) (method.Head, network.Pullback) {
	raw, pullback := e.Architecture.Apply(weights, x, mask, spectral)
	return method.Head{Raw: raw, Progress: InsertAxes(progress, 2), Parametrisation: e.Plan.Parametrisation()}, pullback
}

// buildGradient returns each member's summed loss [K], and the gradient [K, P] of its mean loss.
func (e *Ensemble) buildGradient(weights, x, y, mask, progress *Node, spectral bool) (loss, gradient *Node) {
	head, pullback := e.buildHead(weights, x, mask, progress, spectral)
	if y.Shape().Dim(2) == e.Architecture.Targets {
		loss = e.Method.Loss(head, y)
	} else {
		parts := Split(y, 2, labelPartCount)
		head.LabelVariance = parts[labelVariances]
		loss = Mul(e.Method.Loss(head, parts[labelValues]), parts[labelWeights])
	}
	loss = ReduceSum(loss, 1, 2)
	mean := MulScalar(ReduceAllSum(loss), 1/float64(y.Shape().Dim(1)*e.Architecture.Targets))
	return loss, pullback(autodiff.Gradient(mean, head.Raw...))
}

// applyAdam takes one step (Kingma and Ba 2015).
func (p Plan) applyAdam(s trainingState, gradient *Node, setting func(int) *Node) trainingState {
	// Without this, the moments of an idle unit decay into subnormal numbers, which are slow.
	const denormalGuard = 1e-16
	if p.Clip > 0 {
		norm := Sqrt(ReduceAndKeep(Square(gradient), ReduceSum, 1))
		gradient = Mul(gradient, Reciprocal(MaxScalar(MulScalar(norm, 1/p.Clip), 1)))
	}
	gradient = AddScalar(gradient, denormalGuard)
	s.firstMoment = Add(MulScalar(s.firstMoment, adamBeta1), gradient)
	s.secondMoment = Add(MulScalar(s.secondMoment, adamBeta2), Square(gradient))
	if p.effectiveWeightDecay(0) > 0 {
		s.weights = Mul(s.weights, setting(settingDecayFactor))
	}
	direction := Div(s.firstMoment, Add(Sqrt(s.secondMoment), setting(settingEpsilon)))
	s.weights = Add(Mul(direction, setting(settingStepSize)), s.weights)
	return s
}
