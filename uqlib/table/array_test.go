package table

import (
	"fmt"
	"strings"
	"testing"
)

func TestArrayMemoryOrders(t *testing.T) {
	pixels := make([]int, 48)
	for i := range pixels {
		pixels[i] = i
	}
	summary := fmt.Sprintf("@_table_1=[0 3] @_table_2=[1 4] @_table_3=[2 5] "+
		"@_grey=[1 4 6] %[1]v @_first=[2 3 4] %[1]v @_last=[2 3 4] %[1]v", pixels)
	expected := strings.ReplaceAll(summary, "@", "c") + " " + strings.ReplaceAll(summary, "@", "f")
	assertFileSummary(t, expected, "testdata/orders.npz", nil)
	assertFileSummary(t, expected, "testdata/orders_compressed.npz", nil)
}

func TestChannelsOption(t *testing.T) {
	cube := makeNpy(t, "'|u1'", false, "1, 2, 2, 2", []uint8{0, 1, 2, 3, 4, 5, 6, 7})
	assertErrors(t, map[string]string{cube: "set the channels option"})
	path := writeTemporaryFile(t, cube)
	assertFileSummary(t, "images=[2 2 2] [0 1 2 3 4 5 6 7]", path, &Options{Channels: "first"})
	assertFileSummary(t, "images=[2 2 2] [0 2 4 6 1 3 5 7]", path, &Options{Channels: "last"})
}

func TestArrayChunks(t *testing.T) {
	const rowCount = 70000
	inC, inFortran := make([]int32, 2*rowCount), make([]int32, 2*rowCount)
	for i := range int32(rowCount) {
		inC[2*i+1], inFortran[rowCount+i] = i, i
	}
	for _, file := range []string{
		makeNpy(t, "'<i4'", false, "70000, 2", inC), makeNpy(t, "'<i4'", true, "70000, 2", inFortran),
	} {
		assertCountsInChunks(t, writeTemporaryFile(t, file), 1, rowCount)
		assertCountsInChunks(t, writeTemporaryFile(t, makeZip(t, "x.npy", file)), 1, rowCount)
	}
}
