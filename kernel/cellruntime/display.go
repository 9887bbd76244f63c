package cellruntime

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/deepuq/deepuq/internal/valueformat"
)

// Display handles the values of an expression statement.
type Display struct {
	// HasError is true for a call whose last result is an error.
	HasError bool
	// Show displays the library's types. If it is nil, the values become the cell's plain-text result.
	Show func(values ...any)
}

// ShowValues displays the cell's last expression. A call's error ends the cell.
func (d Display) ShowValues(values ...any) {
	if d.HasError {
		CheckLast(values...)
		values = values[:len(values)-1]
	}
	if d.Show != nil {
		d.Show(values...)
		return
	}
	texts := make([]string, len(values))
	for index, value := range values {
		texts[index] = valueformat.Format(value)
		if _, isString := value.(string); isString && !strings.Contains(texts[index], "\n") {
			texts[index] = strconv.Quote(texts[index])
		}
	}
	report.Result = strings.Join(texts, ", ")
}

// CheckLast calls [Check] with the last of a call's results.
func CheckLast(results ...any) {
	err, _ := results[len(results)-1].(error)
	Check(err)
}

// Position is a description of a statement's position, such as "In[3], line 2".
type Position string

// WarnOnError prints the last of a call's results, unless it is nil.
func (p Position) WarnOnError(results ...any) {
	if err := results[len(results)-1]; err != nil {
		fmt.Fprintf(os.Stderr, "Warning: ignored error (%s): %v\n", p, err)
	}
}

// DiscardValues receives values that are not displayed.
func DiscardValues(...any) {}
