package widgets

import (
	"context"
	"errors"
	"os"
	"os/signal"
)

// ErrInterrupted is what training returns outside a notebook after Ctrl-C. In a notebook, an interrupt ends the cell.
var ErrInterrupted = errors.New("interrupted: every finished epoch is saved, so run this again to resume")

// runInterruptible calls work with a context that SIGINT cancels. After an interrupt it ends the cell or, outside a
// notebook, returns an error. That is [ErrInterrupted] unless work failed for another reason, such as a failed save.
func runInterruptible(work func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	err := work(ctx)
	if ctx.Err() == nil {
		return err
	}
	if err == nil || errors.Is(err, context.Canceled) {
		err = ErrInterrupted
	}
	if currentDisplay.supportsUpdates() {
		currentDisplay.fail(err)
	}
	return err
}
