package table

import "testing"

func TestCommentsAreDistinguishedFromLabels(t *testing.T) {
	assertSummaries(t, map[string]string{
		"k,y\na,1\n# c,9\nb,2\n":             `k=["a" "b"] y=[1 2]`,
		"k,y\na,1\n#c,9\nb,2\n":              `k=["a" "b"] y=[1 2]`,
		"k,y\na,1\n#1,9\nb,2\n":              `k=["a" "#1" "b"] y=[1 9 2]`,
		"k,y\nred,1\n#ff0000,9\nblue,2\n":    `k=["red" "#ff0000" "blue"] y=[1 9 2]`,
		"k,y\na,1\n\"# c\",9\nb,2\n":         `k=["a" "# c" "b"] y=[1 9 2]`,
		"id,y\n#12,1\n#13,2\n":               `id=["#12" "#13"] y=[1 2]`,
		"tag,y\n#go,1\n#stars,2\n# note,3\n": `tag=["#go" "#stars"] y=[1 2]`,
		"x,y\n#N/A,1\n2,3\n":                 "x=[NaN 2] y=[1 3]",
		"x,y\n#1.5,1\n#2.5,1\n2,3\n":         "x=[2] y=[3]",
	})
}
