package cache

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/analysis"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

const (
	// maxEntries limits how many entries of one key a lookup tries.
	maxEntries = 32
	// maxOtherDefinitions limits for how many of them it runs the preprocessor, to compare macro definitions.
	maxOtherDefinitions = 3
)

// misses counts the processes that ran because the cache had no result, for tests.
var misses atomic.Int64

var errBusy = errors.New("another cell is compiling this")

// compile is one process whose result can be cached: a whole command, or one of a driver's jobs.
type compile struct {
	*command
	process process
	// output is empty for a process that only prints.
	output string
	// live passes what the process prints on to the build as it comes.
	live bool
	// verbatim keeps the macro definitions and the output's name in the key, which otherwise leaves them out.
	verbatim bool
	// final says that the result is not joined with others, so the cell's watcher may check its inputs. The
	// inputs of a joint result are hashed again, which must see them just as this process's check did.
	final bool

	key string
	// defines are the -D and -U options, and otherArgs all the other arguments.
	defines, otherArgs []string
	// namesFolder says that an argument or a variable holds the path of the cell's own folder.
	namesFolder bool
	markers

	preprocessed map[string]*preprocessed
}

// result is what a successful process produced.
type result struct {
	// files holds the output and then any dependency file. It is empty if the process wrote others too.
	files          []file
	stdout, stderr []byte
	// facts are those of a half of a HIP source, or of all the sources of a whole command.
	facts []facts.Unit
	// fresh says that the process has just run, so that its files are in place.
	fresh bool
	// stored says that the cache holds this result. inputs are then the paths on which it depends, unless
	// the compile is final.
	stored bool
	inputs []input
	// sawPlaceholder says that one of those paths is a placeholder of a dry run.
	sawPlaceholder bool
}

type file struct {
	path string
	data []byte
}

func (r *result) writeFiles(isProgram bool) error {
	mode := fs.FileMode(0o666)
	if isProgram {
		mode = 0o777
	}
	for i, f := range r.files {
		// Compilers replace their output, and so leave other hard links to the old file alone.
		if i == 0 {
			if err := os.Remove(f.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		if err := os.WriteFile(f.path, f.data, mode); err != nil {
			return err
		}
	}
	return nil
}

// obtain finds the result in the cache, or runs the process. If another cell is running it, obtain waits
// for that cell, or returns errBusy if mayWait is false.
func (k *compile) obtain(mayWait bool) (*result, error) {
	if found := k.lookUp(); found != nil {
		return found, nil
	}
	if k.namesFolder && !k.preprocess(k.defines).movable {
		return k.run(false)
	}
	lock := k.store.lock(k.key, k.defines)
	defer lock.release()
	if theirs, busy := lock.holder(); busy {
		if !mayWait {
			return nil, errBusy
		}
		if theirs == nil || k.sameSource(entry{Defines: theirs}) {
			lock.wait()
		}
	}
	if found := k.lookUp(); found != nil {
		return found, nil
	}
	return k.run(true)
}

// lookUp returns nil on a miss. It prefers an entry with the same macro definitions, since comparing
// others takes the preprocessor.
func (k *compile) lookUp() *result {
	entries := k.store.entries(k.key)
	for _, e := range entries {
		if !slices.Equal(e.Defines, k.defines) {
			continue
		}
		if inputs, ok := k.unchangedInputs(e); ok {
			if found := k.load(e, inputs); found != nil {
				return found
			}
		}
	}
	tried := 0
	for _, e := range entries {
		if slices.Equal(e.Defines, k.defines) || e.CitesMacros {
			continue
		}
		inputs, ok := k.unchangedInputs(e)
		if ok && e.Preprocessed == "" {
			tried++
			ok = tried <= maxOtherDefinitions
		}
		if !ok || !k.sameSource(e) {
			continue
		}
		if found := k.load(e, inputs); found != nil {
			// With an entry of its own, the next such compile needs no preprocessor.
			e.Defines, e.Preprocessed = k.defines, k.preprocess(k.defines).hash
			k.store.add(k.key, e)
			return found
		}
	}
	return nil
}

// sameSource reports whether the entry's macro definitions give the same source as the compile's own.
func (k *compile) sameSource(e entry) bool {
	if slices.Equal(e.Defines, k.defines) {
		return true
	}
	own := k.preprocess(k.defines).hash
	if own != "" && e.Preprocessed == "" {
		e.Preprocessed = k.preprocess(e.Defines).hash
	}
	return own != "" && own == e.Preprocessed
}

// load returns nil if one of the entry's blobs is missing or damaged.
func (k *compile) load(e entry, inputs []input) *result {
	found := &result{
		stdout: []byte(k.unmark(string(e.Stdout))), stderr: []byte(k.unmark(string(e.Stderr))),
		stored: true, inputs: inputs, sawPlaceholder: e.SawPlaceholder,
	}
	if k.output != "" {
		object, ok := k.store.read(e.Output)
		if !ok {
			return nil
		}
		found.files = []file{{k.output, object}}
	}
	if e.Dependencies != "" {
		text, ok := k.store.read(e.Dependencies)
		if !ok {
			return nil
		}
		found.files = append(found.files, file{k.unmark(string(e.DependencyFile)), []byte(k.unmark(string(text)))})
	}
	var ok bool
	if found.facts, ok = k.store.readFacts(e.Facts); !ok {
		return nil
	}
	k.store.touch(k.key, e)
	return found
}

// run runs the process, and stores its result if keep is set.
func (k *compile) run(keep bool) (*result, error) {
	misses.Add(1)
	made, seen, err := k.execute(k.process, true, k.live)
	if err != nil {
		return nil, err
	}
	var complete bool
	if made.files, complete = k.collect(seen); keep && complete {
		if inputs, ok := k.inputsOf(seen); ok {
			k.keep(made, inputs)
		}
	}
	return made, nil
}

// execute runs a process for the command, and returns what it printed. If it is traced, execute also
// lists the paths that it used. live passes what it prints on to the build as well.
func (c *command) execute(p process, traced, live bool) (*result, *accesses, error) {
	var stdout, stderr bytes.Buffer
	cmd := c.prepare(p, &stdout, &stderr)
	if live {
		cmd.Stdout, cmd.Stderr = alsoTo(&stdout, c.compiler.Stdout), alsoTo(&stderr, c.compiler.Stderr)
	}
	var tap *analysis.Tap
	if c.Analyzer != "" {
		tap = analysis.NewTap(cmd, c.temporary)
	}
	var seen *accesses
	err := errCannotTrace
	if traced {
		seen, err = trace(cmd, c.files)
	}
	if errors.Is(err, errCannotTrace) {
		seen, err = &accesses{incomplete: true}, cmd.Run()
	}
	made := &result{fresh: true}
	if tap != nil {
		made.facts = tap.Close(err == nil)
	}
	made.stdout, made.stderr = stdout.Bytes(), stderr.Bytes()
	return made, seen, err
}

func alsoTo(buffer *bytes.Buffer, stream io.Writer) io.Writer {
	if stream == nil {
		return buffer
	}
	return io.MultiWriter(buffer, stream)
}

// collect reads the output and the dependency file. It reports false if the process left any other file.
func (k *compile) collect(seen *accesses) ([]file, bool) {
	written := seen.leftBehind()
	if k.output == "" {
		return nil, len(written) == 0
	}
	// Newer clangs write their output by its full path.
	others := slices.DeleteFunc(slices.Clone(written), func(path string) bool { return k.absolute(path) == k.absolute(k.output) })
	if len(others) == len(written) || len(others) > 1 || len(others) == 1 && !k.isDependencyFile(others[0]) {
		return nil, false
	}
	files, err := readFiles(append([]string{k.output}, others...))
	return files, err == nil
}

func readFiles(paths []string) ([]file, error) {
	var files []file
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{path, data})
	}
	return files, nil
}

func (k *compile) isDependencyFile(path string) bool {
	return strings.HasSuffix(path, ".d") || path == valueOf(k.process.args, "-MF") || path == valueOf(k.process.args, "-dependency-file")
}

// keep stores a result, unless it holds a secret or could be wrong for another cell.
func (k *compile) keep(made *result, inputs []input) {
	paths := []byte(k.mark(formatInputs(inputs)))
	factsText := encodeFacts(made.facts)
	contents := [][]byte{paths, made.stdout, made.stderr, factsText}
	for _, f := range made.files {
		contents = append(contents, f.data)
	}
	if slices.ContainsFunc(contents, k.holdsSecret) || k.output != "" && k.isTiedToCell(made) {
		return
	}
	e := entry{
		Defines: k.defines, Inputs: k.store.write(paths), InputsHash: k.files.hashInputs(inputs, k.markers),
		Stdout: []byte(k.mark(string(made.stdout))), Stderr: []byte(k.mark(string(made.stderr))),
		CitesMacros: containsAny(made.stderr, "<command", "<built-in>", "from macro", "of macro"), SawPlaceholder: containsAny(paths, placeholderFile),
	}
	if own := k.preprocessed[hashOf(k.defines...)]; own != nil {
		e.Preprocessed = own.hash
	}
	if factsText != nil {
		e.Facts = k.store.write(factsText)
	}
	for i, f := range made.files {
		if i == 0 {
			e.Output = k.store.write(f.data)
			continue
		}
		e.DependencyFile = []byte(k.mark(k.markOutput(f.path)))
		e.Dependencies = k.store.write([]byte(k.mark(k.markTargets(string(f.data)))))
	}
	k.store.add(k.key, e)
	made.stored, made.inputs, made.sawPlaceholder = true, inputs, e.SawPlaceholder
}

// isTiedToCell reports whether a result holds a path that the key leaves out, where no marker can replace it.
func (k *compile) isTiedToCell(made *result) bool {
	object := made.files[0].data
	return k.Stem != "" && containsAny(slices.Concat(made.stdout, made.stderr), k.command.output) ||
		k.movable() && containsAny(object, k.Source, k.Scratch) || containsAny(object, k.trial.folder, k.trial.target)
}

// containsAny ignores empty texts.
func containsAny(data []byte, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return text != "" && bytes.Contains(data, []byte(text)) })
}

// markTargets marks the output's name where it is a target of a dependency file's first rule.
func (k *compile) markTargets(rules string) string {
	targets, rest, ok := strings.Cut(rules, ":")
	if !ok {
		return rules
	}
	words := strings.Split(targets, " ")
	for i, word := range words {
		words[i] = k.markOutput(word)
	}
	return strings.Join(words, " ") + ":" + rest
}
