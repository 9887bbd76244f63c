package study

import (
	"fmt"

	"github.com/deepuq/deepuq/uqlib/internal/fileformat"
	"github.com/deepuq/deepuq/uqlib/method"
	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/train"
)

var runFormat = fileformat.Format{Kind: "run", Version: 1}

// Record is the content of a run's file.
type Record struct {
	Key       string          `json:"key"`
	Name      Name            `json:"cell"`
	TrainRows int             `json:"train_rows"`
	Finished  bool            `json:"finished"`
	Model     *train.Ensemble `json:"model"`

	arrays fileformat.Arrays
}

// ReadRecord verifies and decodes the content of key's file. Its model needs [Record.Restore] before it can predict.
func ReadRecord(key string, content []byte) (r Record, err error) {
	if r.arrays, err = runFormat.Decode(content, &r); err != nil {
		return Record{}, err
	}
	if r.Key != key || r.Model == nil {
		return Record{}, fmt.Errorf("%w (it holds another run)", store.ErrDamaged)
	}
	if done, total := r.Model.Epochs(); r.Finished && done != total {
		return Record{}, fmt.Errorf("%w (it is marked finished after %d of %d epochs)", store.ErrDamaged, done, total)
	}
	return r, nil
}

// Restore gives the record's model its weights and its method, which is code and so not in the file.
func (r Record) Restore(m method.Method) error {
	if err := r.Model.Restore(m, r.arrays); err != nil {
		return fmt.Errorf("%w (%w)", store.ErrDamaged, err)
	}
	return nil
}
