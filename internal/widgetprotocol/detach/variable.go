package detach

// SavedVariable is a top-level variable of the running cell, as the kernel has saved it.
type SavedVariable struct {
	// Value is the variable's value.
	Value any
	// Save atomically replaces the saved value with the variable's current value.
	// It has no effect on a variable that a later cell has declared again.
	Save func() error
	// LockPath names a lock file. A later cell takes a shared flock on it before it restores the variable.
	LockPath string
}

var saveObservers []func(SavedVariable)

// ObserveSaves registers a function for [NotifySaved] to call. A widget uses it to update a variable after its cell.
func ObserveSaves(observe func(SavedVariable)) { saveObservers = append(saveObservers, observe) }

// NotifySaved must be called for each variable that the cell saves, before [AfterMain].
func NotifySaved(variable SavedVariable) {
	for _, observe := range saveObservers {
		observe(variable)
	}
}
