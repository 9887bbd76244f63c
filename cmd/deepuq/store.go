package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/deepuq/deepuq/uqlib/store"
	"github.com/deepuq/deepuq/uqlib/study"
)

func init() { addCommand[storeCommand]("store", "List, verify and remove stored runs.") }

const minKeyPrefixLength = 6

type storeCommand struct {
	List   storeListCommand   `cmd:"" default:"withargs" help:"List the runs."`
	Verify storeVerifyCommand `cmd:"" help:"Check every run's file, and change nothing."`
	Remove storeRemoveCommand `cmd:"" help:"Remove runs. Without --yes, only show which."`
}

type storeFlag struct {
	Store string `placeholder:"DIR" help:"The store, instead of DEEPUQ_STORE or the default."`
}

// addStoreFlagHint completes the advice of [store.ErrUnusable].
func addStoreFlagHint(err error) error {
	if errors.Is(err, store.ErrUnusable) {
		return fmt.Errorf("%w or --store", err)
	}
	return err
}

// storedRun describes a run's file. If the file cannot be read, only key and err are set.
type storedRun struct {
	key      string
	err      error
	finished bool
	// columns holds the tab-separated fields after the key.
	columns string
}

func inspectRun(s *store.Store, key string) storedRun {
	content, err := s.Read(key)
	if err != nil {
		return storedRun{key: key, err: err}
	}
	record, err := study.ReadRecord(key, content)
	if err != nil {
		return storedRun{key: key, err: err}
	}
	plan, state := record.Model.Plan, "finished"
	if done, total := record.Model.Epochs(); !record.Finished {
		state = fmt.Sprintf("%d%% trained", min(100*done/max(total, 1), 99))
	}
	columns := fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d\t%d\t%s",
		stripControlCharacters(record.Name.String()), stripControlCharacters(string(plan.Recipe)),
		record.TrainRows, plan.Members, plan.Epochs, plan.Seed, (len(content)+1023)/1024, state)
	return storedRun{key: key, finished: record.Finished, columns: columns}
}

// stripControlCharacters keeps terminal escape sequences in a file from being printed.
func stripControlCharacters(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
}

// storeListing is a store with its runs, sorted by name, and the names of its quarantined files.
type storeListing struct {
	*store.Store
	runs             []storedRun
	quarantinedNames []string
}

func (f storeFlag) readListing(c *console) (listing storeListing, err error) {
	if listing.Store, err = store.Open(f.Store); err != nil {
		return listing, err
	}
	if _, err := os.Stat(listing.Dir()); f.Store != "" && errors.Is(err, os.ErrNotExist) {
		return listing, fmt.Errorf("there is no store at %s: check --store", listing.Dir())
	}
	keys, err := listing.ListKeys()
	if err != nil {
		return listing, addStoreFlagHint(err)
	}
	for _, key := range keys {
		if err := c.ctx.Err(); err != nil {
			return listing, err
		}
		listing.runs = append(listing.runs, inspectRun(listing.Store, key))
	}
	slices.SortStableFunc(listing.runs, func(a, b storedRun) int { return strings.Compare(a.columns, b.columns) })
	listing.quarantinedNames, err = listing.ListQuarantinedFiles()
	return listing, addStoreFlagHint(err)
}

func printRuns(c *console, runs []storedRun) error {
	const metadataHeader = "EXPERIMENT\tRECIPE\tROWS\tMEMBERS\tEPOCHS\tSEED\tKIB\t"
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	if len(runs) > 0 {
		fmt.Fprintln(w, "KEY\t"+metadataHeader+"STATE")
	}
	for _, run := range runs {
		if run.err != nil {
			run.columns = strings.Repeat("-\t", strings.Count(metadataHeader, "\t")) + stripControlCharacters(run.err.Error())
		}
		fmt.Fprintf(w, "%s\t%s\n", run.key, run.columns)
	}
	return w.Flush()
}

type storeListCommand struct{ storeFlag }

func (l *storeListCommand) Run(c *console) error {
	listing, err := l.readListing(c)
	if err != nil {
		return err
	}
	defer c.logf("Runs in %s: %d", listing.Dir(), len(listing.runs))
	return printRuns(c, listing.runs)
}

type storeVerifyCommand struct{ storeFlag }

func (v *storeVerifyCommand) Run(c *console) error {
	listing, err := v.readListing(c)
	if err != nil {
		return err
	}
	if count := len(listing.quarantinedNames); count > 0 {
		c.logf("Damaged files quarantined earlier: %d. To delete them: deepuq store remove --damaged", count)
	}
	unreadableCount := 0
	for _, run := range listing.runs {
		if run.err != nil {
			unreadableCount++
			fmt.Fprintf(c.out, "%s: %s\n", listing.Path(run.key), stripControlCharacters(run.err.Error()))
		}
	}
	if unreadableCount > 0 {
		return fmt.Errorf("%d of the %d runs in %s cannot be read; a damaged one is trained again when it is next requested",
			unreadableCount, len(listing.runs), listing.Dir())
	}
	c.logf("Runs in %s: %d, all intact", listing.Dir(), len(listing.runs))
	return nil
}

type storeRemoveCommand struct {
	storeFlag
	Keys       []string `arg:"" optional:"" name:"key" help:"Keys, or prefixes of 6 or more characters."`
	Unfinished bool     `help:"Every run that is not fully trained."`
	Damaged    bool     `help:"Every damaged file."`
	Yes        bool     `help:"Confirm the removal."`
}

func (r *storeRemoveCommand) Run(c *console) error {
	if len(r.Keys) == 0 && !r.Unfinished && !r.Damaged {
		return errors.New("specify what to remove: keys from deepuq store list, --unfinished or --damaged")
	}
	listing, err := r.readListing(c)
	if err != nil {
		return err
	}
	if err := r.checkKeys(listing.runs); err != nil {
		return err
	}
	runs := slices.DeleteFunc(listing.runs, func(run storedRun) bool { return !r.isSelected(run) })
	var quarantinedNames []string
	if r.Damaged {
		quarantinedNames = listing.quarantinedNames
	}
	if err := printRuns(c, runs); err != nil {
		return err
	}
	for _, name := range quarantinedNames {
		fmt.Fprintln(c.out, name)
	}
	selectedCount := len(runs) + len(quarantinedNames)
	if selectedCount > 0 && !r.Yes {
		return fmt.Errorf("nothing was removed: add --yes to remove the %d above from %s permanently",
			selectedCount, listing.Dir())
	}
	var errs []error
	for _, run := range runs {
		errs = append(errs, r.removeRun(listing.Store, run.key))
	}
	for _, name := range quarantinedNames {
		errs = append(errs, os.Remove(filepath.Join(listing.Dir(), name)))
	}
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	c.logf("Files removed: %d", selectedCount-len(errs))
	if len(errs) > 0 {
		return fmt.Errorf("files kept: %d; the first: %w", len(errs), errs[0])
	}
	return nil
}

// checkKeys requires each key prefix to match exactly one run.
func (r *storeRemoveCommand) checkKeys(runs []storedRun) error {
	for _, prefix := range r.Keys {
		matchCount := 0
		for _, run := range runs {
			if strings.HasPrefix(run.key, prefix) {
				matchCount++
			}
		}
		if len(prefix) < minKeyPrefixLength || matchCount != 1 {
			return fmt.Errorf("nothing was removed: %q is a prefix of %d keys, so give %d or more characters of one from "+
				"deepuq store list", prefix, matchCount, minKeyPrefixLength)
		}
	}
	return nil
}

func (r *storeRemoveCommand) isSelected(run storedRun) bool {
	return r.Damaged && errors.Is(run.err, store.ErrDamaged) ||
		r.Unfinished && run.err == nil && !run.finished ||
		slices.ContainsFunc(r.Keys, func(prefix string) bool { return strings.HasPrefix(run.key, prefix) })
}

// removeRun keeps a run that is being trained, or has been trained since it was listed.
func (r *storeRemoveCommand) removeRun(s *store.Store, key string) error {
	lock, err := s.TryLock(key)
	if err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	defer lock.Unlock()
	if !r.isSelected(inspectRun(s, key)) {
		return fmt.Errorf("%s: it has just been trained", key)
	}
	return lock.RemoveFile()
}
