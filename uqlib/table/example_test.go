package table_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/deepuq/deepuq/uqlib/table"
)

func ExampleRead() {
	stars, err := table.Read("testdata/stars.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	radius, err := stars.Column("RADIUS")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(stars.Names(), stars.Len(), radius.Kind())
	fmt.Println(radius.Values())
	_, err = radius.Floats()
	fmt.Println(err)
	// Output:
	// [name mass radius] 3 number
	// [1.2 NaN 7] <nil>
	// testdata/stars.csv, line 5 (data row 2), column "radius": "n/a" is a missing value: fill it in or remove the row
}

// Stream a file, and write it again with one more column.
func ExampleOpen() {
	reader, err := table.Open("testdata/stars.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer reader.Close() //nolint:errcheck // Nothing was written.
	writer := table.NewCSVWriter(os.Stdout)
	for {
		chunk, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		values, err := chunk.Columns[1].Values()
		if err != nil {
			log.Fatal(err)
		}
		for row := range values {
			values[row] /= 2
		}
		extended, _ := chunk.WithColumns(table.NewFloatColumn("half", values))
		if err := writer.Write(extended); err != nil {
			log.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// name;mass;radius;half
	// a;1,50;1,2;0,75
	// b;0,25;n/a;0,125
	// c;12;7;6
}
