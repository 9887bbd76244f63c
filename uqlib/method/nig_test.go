package method

import (
	"fmt"
)

func ExampleNIG() {
	p := NIG{Nu: 2, Alpha: 3, Beta: 4}
	fmt.Printf("Amini: aleatoric variance %v, epistemic %v. The paper: w = %.4f\n",
		p.AminiAleatoricVariance(), p.AminiEpistemicVariance(), p.Width())
	// Output: Amini: aleatoric variance 2, epistemic 1. The paper: w = 1.4142
}
