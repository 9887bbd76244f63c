// Command deepuq reproduces the DeepUQ paper, starts its notebooks, and puts error bars on your own data.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/alecthomas/kong"
)

// commands are the subcommands. Each file of this package adds its own in init.
var commands []kong.Option

// addCommand registers a subcommand: a struct of flags with a method Run(*console) error.
func addCommand[T any](name, help string) {
	commands = append(commands, kong.OptionFunc(func(k *kong.Kong) error {
		return kong.DynamicCommand(name, help, "", new(T)).Apply(k)
	}))
}

// console is what a subcommand runs with: results go to out, progress and messages to log.
type console struct {
	ctx      context.Context
	out, log io.Writer
}

// logf writes one line for the user. A closed terminal is no reason to stop work.
func (c *console) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.log, format+"\n", args...)
}

// exitInterrupted is the shell's exit code for SIGINT. It is used for every signal.
const exitInterrupted = 130

func main() {
	c := &console{out: os.Stdout, log: os.Stderr}
	err := runUntilSignal(func(ctx context.Context) error {
		c.ctx = ctx
		return run(c, os.Args[1:])
	})
	switch {
	case errors.Is(err, context.Canceled):
		c.logf("deepuq: interrupted")
		os.Exit(exitInterrupted)
	case err != nil:
		c.logf("deepuq: %s", strings.ReplaceAll(err.Error(), "\n", "; "))
		os.Exit(1)
	}
}

func run(c *console, args []string) error {
	options := append([]kong.Option{
		kong.Name("deepuq"),
		kong.Description("Reproduce the DeepUQ paper, and put honest error bars on your own data."),
		kong.Writers(c.out, c.log),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	}, commands...)
	parser, err := kong.New(&struct{}{}, options...)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see deepuq --help)", err)
	}
	return command.Run(c)
}
