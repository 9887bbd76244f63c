package main

import "github.com/deepuq/deepuq/uqlib/table"

// formatFlags are the [table.Options] of every command that reads a user's table.
type formatFlags struct {
	Sheet        string `help:"Sheet of a workbook." placeholder:"NAME"`
	Extension    string `help:"Extensions of a FITS file, by name or index from 0." placeholder:"HDU,..."`
	Channels     string `help:"Axis of the channels in an array of images." placeholder:"first|last"`
	Encoding     string `help:"Character encoding of a text file (default: UTF-8)." placeholder:"NAME"`
	DecimalComma bool   `help:"Read 1,234 as 1.234."`
	DecimalPoint bool   `help:"Read 1,234 as 1234."`
	DateOrder    string `help:"Order of day and month in dates such as 01/02/2024." placeholder:"dmy|mdy"`
}

func (f formatFlags) options() *table.Options {
	return &table.Options{
		Sheet: f.Sheet, Extension: f.Extension, Channels: f.Channels, Encoding: f.Encoding,
		DecimalComma: f.DecimalComma, DecimalPoint: f.DecimalPoint, DateOrder: f.DateOrder,
	}
}
