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
)

// How many entries of one key a lookup tries: with the same macro definitions, and with others.
const maxEntries, maxOtherDefinitions = 32, 3

// runs counts the compiles that were not found in the cache, for tests.
var runs atomic.Int64

var errBusy = errors.New("another cell is compiling this")

// compile is one process whose result can be cached: a whole command, or one of a driver's jobs.
type compile struct {
	*command
	process process
	output  string
	// live passes the output on as it comes.
	live bool

	key string
	// defines are the -D and -U options, and undefined all the other arguments.
	defines, undefined []string
	// stem is the command's output without its extension, or empty if the name matters.
	stem string
	// namesFolder says that the compiler is told the cell's own folder.
	namesFolder bool
	// mark replaces the cell's own paths by markers, and unmark puts them back.
	mark, unmark func(string) string

	files        *fileStates
	preprocessed map[string]*preprocessed
}

// result is what a process that passed left behind.
type result struct {
	// files holds the output and then any dependency file. It is empty if the process wrote others too.
	files          []file
	stdout, stderr []byte
	// fresh says that the process has just run, so that its files are in place.
	fresh bool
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
	// Compilers replace their output, and so leave other links to the old file alone.
	if err := os.Remove(r.files[0].path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, f := range r.files {
		if err := os.WriteFile(f.path, f.data, mode); err != nil {
			return err
		}
	}
	return nil
}

// obtain finds the result in the cache or makes it. If another cell is making it, obtain waits for
// that one, or returns errBusy if it may not.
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

func (k *compile) lookUp() *result {
	entries := k.store.entries(k.key)
	for _, e := range entries {
		if slices.Equal(e.Defines, k.defines) && k.inputsHold(e) {
			if found := k.load(e); found != nil {
				return found
			}
		}
	}
	tried := 0
	for _, e := range entries {
		if slices.Equal(e.Defines, k.defines) || e.CitesCommandLine || !k.inputsHold(e) {
			continue
		}
		if e.Preprocessed == "" {
			if tried++; tried > maxOtherDefinitions {
				continue
			}
		}
		if !k.sameSource(e) {
			continue
		}
		if found := k.load(e); found != nil {
			// With an entry of its own, the next such compile needs no preprocessor.
			e.Defines, e.Preprocessed = k.defines, k.preprocess(k.defines).digest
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
	own := k.preprocess(k.defines).digest
	if own != "" && e.Preprocessed == "" {
		e.Preprocessed = k.preprocess(e.Defines).digest
	}
	return own != "" && own == e.Preprocessed
}

func (k *compile) load(e entry) *result {
	object, ok := k.store.read(e.Output)
	if !ok {
		return nil
	}
	found := &result{files: []file{{k.output, object}}, stderr: []byte(k.unmark(string(e.Stderr)))}
	if e.Dependencies != "" {
		text, ok := k.store.read(e.Dependencies)
		if !ok {
			return nil
		}
		found.files = append(found.files, file{k.unmark(string(e.DependencyFile)), []byte(k.unmark(string(text)))})
	}
	k.store.touch(k.key, e)
	return found
}

// run runs the process itself.
func (k *compile) run(keep bool) (*result, error) {
	runs.Add(1)
	var stdout, stderr bytes.Buffer
	cmd := k.prepare(k.process, &stdout, &stderr)
	if k.live {
		cmd.Stdout, cmd.Stderr = alsoTo(&stdout, k.compiler.Stdout), alsoTo(&stderr, k.compiler.Stderr)
	}
	seen, err := trace(cmd)
	if errors.Is(err, errCannotTrace) {
		seen, err = &accesses{incomplete: true}, cmd.Run()
	}
	if err != nil {
		return nil, err
	}
	made := &result{files: k.collect(seen), stdout: stdout.Bytes(), stderr: stderr.Bytes(), fresh: true}
	if k.asks {
		made.files, made.stdout = []file{{data: made.stdout}}, nil
	}
	if keep {
		k.keep(made, seen)
	}
	return made, nil
}

func alsoTo(buffer *bytes.Buffer, stream io.Writer) io.Writer {
	if stream == nil {
		return buffer
	}
	return io.MultiWriter(buffer, stream)
}

// collect reads the output and the dependency file. It returns nil if the process left any other.
func (k *compile) collect(seen *accesses) []file {
	paths := []string{k.output}
	for path := range seen.written {
		if _, err := os.Lstat(path); err != nil || path == k.output {
			continue
		}
		args := k.process.args
		if len(paths) > 1 || !strings.HasSuffix(path, ".d") && path != valueOf(args, "-MF") && path != valueOf(args, "-dependency-file") {
			return nil
		}
		paths = append(paths, path)
	}
	if !seen.written[k.output] {
		return nil
	}
	var files []file
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil
		}
		files = append(files, file{path, data})
	}
	return files
}

// keep stores a result, unless something shows that it could be wrong for another cell.
func (k *compile) keep(made *result, seen *accesses) {
	if len(made.files) == 0 || len(made.stdout) > 0 || k.stem != "" && bytes.Contains(made.stderr, []byte(k.command.output)) {
		return
	}
	inputs, ok := k.describeInputs(seen)
	object := made.files[0].data
	if !ok || k.movable() && (bytes.Contains(object, []byte(k.Source)) || bytes.Contains(object, []byte(k.Scratch))) ||
		slices.ContainsFunc([][]byte{inputs, made.stderr, object, made.files[len(made.files)-1].data}, k.holdsSecret) {
		return
	}
	e := entry{
		Defines: k.defines, Inputs: k.store.write(inputs), Output: k.store.write(object), Stderr: []byte(k.mark(string(made.stderr))),
		CitesCommandLine: bytes.Contains(made.stderr, []byte("<command")) || bytes.Contains(made.stderr, []byte("<built-in>")),
	}
	if own := k.preprocessed[sumOf(k.defines...)]; own != nil {
		e.Preprocessed = own.digest
	}
	for _, dependencies := range made.files[1:] {
		e.DependencyFile = []byte(k.mark(k.markOutput(dependencies.path)))
		e.Dependencies = k.store.write([]byte(k.mark(k.markTargets(string(dependencies.data)))))
	}
	k.store.add(k.key, e)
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
