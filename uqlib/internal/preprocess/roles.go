package preprocess

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/deepuq/deepuq/uqlib/table"
)

// columnRoles holds a table's columns by their use.
type columnRoles struct {
	targets, numbers, categories, images []*table.Column
	// errorBars maps a number or a target to its error column.
	errorBars map[*table.Column]*table.Column
	// group, time and weight are the columns that the options name, or nil.
	group, time, weight *table.Column
	// requestedInputs are the columns that the options name as inputs or as categorical.
	requestedInputs []*table.Column
	// identifiers are the excluded columns that name rows or objects, and counter is the first row counter.
	identifiers []*table.Column
	counter     *table.Column
}

// columnSelector finds columns by name, and retains the first error.
type columnSelector struct {
	table *table.Table
	// roles holds the role of each column that the options name, as error messages word it.
	roles map[*table.Column]string
	err   error
}

func (s *columnSelector) selectColumns(names ...string) (columns []*table.Column) {
	if s.err == nil {
		columns, s.err = s.table.Select(names...)
	}
	return columns
}

// selectOptional returns nil for an empty name.
func (s *columnSelector) selectOptional(name string) *table.Column {
	if name == "" {
		return nil
	}
	if columns := s.selectColumns(name); len(columns) == 1 {
		return columns[0]
	}
	return nil
}

// assignRole records an exclusive role for the columns that are not nil.
func (s *columnSelector) assignRole(role string, columns ...*table.Column) {
	for _, column := range columns {
		if column == nil {
			continue
		}
		if other, ok := s.roles[column]; ok && other != role && s.err == nil {
			s.err = newRoleConflictError(column, other, role)
		}
		s.roles[column] = role
	}
}

func newRoleConflictError(column *table.Column, role, otherRole string) error {
	return fmt.Errorf("column %q is named both as %s and as %s: choose one", column.Name, role, otherRole)
}

const (
	roleTarget      = "a target"
	roleIgnored     = "ignored"
	roleCategorical = "categorical"
	roleMeasured    = "a number with an error bar"
	roleErrorBar    = "an error bar"
	roleWeight      = "the weight"
)

// assignRoles follows the options, and infers the roles of the columns that they do not name.
func assignRoles(t *table.Table, o Options, notes *noteList) (r columnRoles, err error) {
	if len(o.Targets) == 0 {
		return r, errors.New("no target is named: name the column to predict")
	}
	s := columnSelector{table: t, roles: map[*table.Column]string{}}
	r = columnRoles{
		targets:   s.selectColumns(o.Targets...),
		errorBars: map[*table.Column]*table.Column{},
		group:     s.selectOptional(o.Group),
		time:      s.selectOptional(o.Time),
		weight:    s.selectOptional(o.Weight),
	}
	inputs := s.selectColumns(o.Inputs...)
	categorical := s.selectColumns(o.Categorical...)
	r.requestedInputs = slices.Concat(inputs, categorical)
	s.assignRole(roleTarget, r.targets...)
	s.assignRole(roleIgnored, s.selectColumns(o.Ignore...)...)
	s.assignRole(roleCategorical, categorical...)
	s.assignRole(roleWeight, r.weight)
	measuredNames := slices.Sorted(maps.Keys(o.Errors))
	for i, measured := range s.selectColumns(measuredNames...) {
		if s.roles[measured] != roleTarget {
			s.assignRole(roleMeasured, measured)
		}
		errorBar := s.selectColumns(o.Errors[measuredNames[i]])
		s.assignRole(roleErrorBar, errorBar...)
		if s.err == nil {
			r.errorBars[measured] = errorBar[0]
		}
	}
	if s.err != nil {
		return r, s.err
	}
	for _, column := range inputs {
		if role := s.roles[column]; role == roleTarget || role == roleIgnored || role == roleWeight {
			return r, newRoleConflictError(column, "an input", role)
		}
	}
	if s.roles[r.group] == roleTarget {
		return r, newRoleConflictError(r.group, "the group", roleTarget)
	}
	if s.roles[r.time] == roleTarget {
		return r, newRoleConflictError(r.time, "the time", roleTarget)
	}

	for _, column := range t.Columns {
		switch role := s.roles[column]; {
		case role == roleCategorical:
			r.categories = append(r.categories, column)
		case role == roleMeasured:
			r.numbers = append(r.numbers, column)
		case role != "":
		case slices.Contains(inputs, column):
			r.addInput(column)
		case len(inputs) > 0 || column == r.group:
		case column == r.time:
			r.addInput(column)
		default:
			r.inferRole(column, t.Len(), notes)
		}
	}
	r.reportIdentifiers(notes)
	return r, nil
}

func (r *columnRoles) addInput(column *table.Column) {
	switch column.Kind() {
	case table.KindImage:
		r.images = append(r.images, column)
	case table.KindText:
		r.categories = append(r.categories, column)
	default:
		r.numbers = append(r.numbers, column)
	}
}

// inferRole adds a column that no option names to the inputs or the identifiers.
func (r *columnRoles) inferRole(column *table.Column, rowCount int, notes *noteList) {
	if column.Kind() == table.KindUnreadable {
		notes.addf("Column %q is not used, as it holds neither numbers, text nor images.", column.Name)
		return
	}
	if isEmptyColumn(column) {
		notes.addf("Column %q is not used, as it has no values.", column.Name)
		return
	}
	switch classifyIdentifier(column, rowCount) {
	case rowCounter:
		if r.counter == nil {
			r.counter = column
		}
		r.identifiers = append(r.identifiers, column)
	case objectIdentifier:
		r.identifiers = append(r.identifiers, column)
	case categoryCode:
		r.categories = append(r.categories, column)
	case notIdentifier:
		r.addInput(column)
	}
}

func isEmptyColumn(column *table.Column) bool {
	for row := range column.Len() {
		if !column.IsMissing(row) {
			return false
		}
	}
	return true
}

// reportIdentifiers adds a note for each identifier. A row counter in a table without other inputs becomes the
// input, since x = 1, 2, 3, … is then the independent variable.
func (r *columnRoles) reportIdentifiers(notes *noteList) {
	if len(r.numbers)+len(r.categories)+len(r.images) == 0 {
		for _, column := range slices.Backward(r.identifiers) {
			if column.Kind() == table.KindNumber && !hasIdentifierName(column) {
				r.numbers = append(r.numbers, column)
				r.identifiers = slices.DeleteFunc(r.identifiers, func(other *table.Column) bool { return other == column })
				r.counter = nil
				break
			}
		}
	}
	for _, column := range r.identifiers {
		notes.addf("Column %q is not used, as it is an identifier. To use it, name it among the inputs.", column.Name)
	}
}
