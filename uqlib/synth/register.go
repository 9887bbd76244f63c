package synth

import "github.com/deepuq/deepuq/internal/valuecodec"

// A Spec holds these unexported types in interfaces. Registration lets the kernel restore it in a later notebook cell.
func init() {
	valuecodec.Register(
		lines{}, galaxies{}, wave{},
		stagedNoise{}, gaussianLabelNoise{}, varyingLabelNoise{}, studentLabelNoise{},
		gaussianInputNoise{}, poissonInputNoise{},
	)
}
