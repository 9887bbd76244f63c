// Package casetest tests package model, at its defaults, on data that break common assumptions: replicates, drift,
// heavy tails, missing values and sentinels. Its benchmarks measure the time and memory of the deepuq command.
package casetest
