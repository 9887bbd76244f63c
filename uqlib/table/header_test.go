package table

import "testing"

func TestHeaders(t *testing.T) {
	assertSummaries(t, map[string]string{
		"1.0 \t2 \n3 \t4 \n\n":                           "column1=[1 3] column2=[2 4]",
		"a,1\nb,2\n":                                     `column1=["a" "b"] column2=[1 2]`,
		"Title\n1,2,3\n":                                 "column1=[1] column2=[2] column3=[3]",
		",y\n0,5\n1,6\n":                                 "column1=[0 1] y=[5 6]",
		"0,1,2\n7,8,9\n":                                 "0=[7] 1=[8] 2=[9]",
		"y,400,401\n1,2,3\n":                             "y=[1] 400=[2] 401=[3]",
		"# id,400,401\na,2,3\n":                          `id=["a"] 400=[2] 401=[3]`,
		"#,y\n1,2\n":                                     "#=[1] y=[2]",
		"PAR1,Na\n1,2\n":                                 "PAR1=[1] Na=[2]",
		"y\n1\n2\n\n":                                    "y=[1 2]",
		"x,y\nNA,NA\n1,2\n3,4\n":                         "x=[NaN 1 3] y=[NaN 2 4]",
		"x,y\n---,---\n1,2\n":                            "x=[1] y=[2]",
		"# x b y\n# mm mm kg\n1 2 3\n":                   "x=[1] b=[2] y=[3]",
		"# my own data\n# g r z\n1 2 3\n":                "g=[1] r=[2] z=[3]",
		"# x b y\n# data from lab\n1 2 3\n":              "x=[1] b=[2] y=[3]",
		"# Pendulum data\n# L T\n1 2\n":                  "L=[1] T=[2]",
		"# L T\n# m s\n1 2\n":                            "L=[1] T=[2]",
		"# t_obs y\n# Generated today\n1 2\n":            "t_obs=[1] y=[2]",
		"# mass height\n# kg m\n1 2\n":                   "mass=[1] height=[2]",
		"# x y\nmm kg\n1 2\n3 4\n":                       "x=[1 3] y=[2 4]",
		"# two words\nm g\n1 2\n3 4\n":                   "m=[1 3] g=[2 4]",
		"x,y\nfurlong,U/mL\n1,2\n3,4\n":                  "x=[1 3] y=[2 4]",
		"\"y\"\n\"1\" 5\n\"2\" 6\n":                      "column1=[1 2] y=[5 6]",
		"\"x\"\t\"y\"\n\"b\"\t1\t2\n\"a\"\t3\t4\n":       `column1=["b" "a"] x=[1 3] y=[2 4]`,
		"x y\n1 0.5 2\n2 1.5 3\n":                        "column1=[1 2] x=[0.5 1.5] y=[2 3]",
		"\"id\"\n\"1\" \"7a\"\n\"2\" \"8\"\n\"3\" \"9\"": `column1=[1 2 3] id=["7a" "8" "9"]`,
		"id;y\nfoo;bar\n---;---\n7a;1\n8;2\n9;3\n":       `id=["7a" "8" "9"] y=[1 2 3]`,
		"x y\n4 0.5 2\n9 1.5 3\n":                        "column1=[4 9] x=[0.5 1.5] y=[2 3]",
		"\"x\" \"y\"\n\"1\" \"a\" 2\n\"2\" NA 3\n":       `column1=[1 2] x=["a" ""] y=[2 3]`,
		"\"x\" \"y\"\n\"1\" 1 \"a\"\n\"2\" 2 \"b\"":      `column1=[1 2] x=[1 2] y=["a" "b"]`,
	})
}

func TestHeaderErrors(t *testing.T) {
	assertErrors(t, map[string]string{
		"x,y\n1,oops\n2,3\n4,5\n":        `line 2 (data row 1), column "y": "oops"`,
		",x,y\n0,a,oops\n1,b,3\n":        `line 2 (data row 1), column "y": "oops"`,
		"k,y\na,oops\nb,3\nc,4\n":        `line 2 (data row 1), column "y": "oops"`,
		"1 2\n3 4 5\n6 7 8\n":            `line 1 ("1 2") has 2 fields but line 2`,
		"x,y,z\n1,2\n3,4\n":              "has 3 fields but line 2",
		"x,y\n0.5,1,2\n1.5,3,4\n":        "has 2 fields but line 2",
		"id,x\n1,0.5,2\n2,1.5,4\n":       "has 2 fields but line 2",
		"y\n1,5\n2,5\n":                  "a single column with decimal points",
		"x,y\nformer,latter\n1,2\n3,4\n": "both look like column names",
		"":                               "no rows",
		"x,y\n":                          "no rows",
	})
}
