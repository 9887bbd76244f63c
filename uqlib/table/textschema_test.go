package table

import "testing"

func TestDeclaredSchemas(t *testing.T) {
	const ipac = `\fixlen = T
\ a comment, with 1 | 2
|  ra  |--name--|   y |
|double|  char  | int |
|  deg |        |     |
| null |   --   | -99 |
   1.5   Zoë Ann    -99
  null   --           7
`
	const mrt = `Title: A 1, 2, 3 survey
Byte-by-byte Description of file: t.txt
--------------------------------------------------------------------------------
   Bytes Format Units   Label     Explanations
--------------------------------------------------------------------------------
   1-  2  I2    ---     n         Number (1)
       3  A1    ---     f         Flag
   5-  9  F5.1  mag     y         [0/30]?=-99.0 Magnitude, continued
                                   on 2 lines
--------------------------------------------------------------------------------
Note (1): 1 = first.
--------------------------------------------------------------------------------
12a -99.0
 3   17.5
`
	const vizier = "#\n#   VizieR Astronomical Server\n#INFO\t-out.max=50\t\n\n#RESOURCE=yCat_1\n#Name: I/1\n" +
		"#Column\tHIP\t(I6)\tIdentifier [1/120416]\nHIP;RAhms;y\n ;\"h:m:s\";mag\n------;-----------;-----\n" +
		"     1;00 00 00.22; 9.10\n     2;00 00 00.91;     \n\n"
	assertSummaries(t, map[string]string{
		ipac:   `ra=[1.5 NaN] name=["Zoë Ann" ""] y=[NaN 7]`,
		mrt:    `n=[12 3] f=["a" ""] y=[NaN 17.5]`,
		vizier: `HIP=[1 2] RAhms=["00 00 00.22" "00 00 00.91"] y=[9.1 NaN]`,

		"# %ECSV 1.0\n# ---\n# delimiter: ','\n400,k\n1,m s\n":       `400=[1] k=["m s"]`,
		"#   1 NUMBER  Running number\n#   2 FLUX  [count]\n1 2 3\n": "NUMBER=[1] FLUX=[2] FLUX_1=[3]",
		"# 1 first note\n# 2 second note\nx y\n1 2\n":                "x=[1] y=[2]",
		"x y\n--- ---\n1 2\n10 20\n":                                 "x=[1 10] y=[2 20]",
		"  x   y\n  1   2\n--- ---\n":                                "x=[1] y=[2]",
	})
	assertErrors(t, map[string]string{"|  x|  y|\n   1234 5\n": "line 2 (\"   1234 5\") is not aligned"})
}
