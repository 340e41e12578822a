package cache

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// watchedInputs are paths in a folder, with a watcher that is asked about them.
type watchedInputs struct {
	*watcher
	folder string
	inputs []input
}

func newWatchedInputs(t *testing.T, inputs []input) *watchedInputs {
	t.Helper()
	w := &watchedInputs{watcher: &watcher{store: store(t.TempDir()), files: newFileStates(&hashTable{})}, folder: t.TempDir(), inputs: inputs}
	t.Cleanup(w.changes.close)
	t.Chdir(w.folder)
	return w
}

// now is the question of an entry that is stored at this moment.
func (w *watchedInputs) now() question {
	return question{
		Folder: w.folder, Inputs: w.store.write([]byte(formatInputs(w.inputs))), InputsHash: newFileStates(&hashTable{}).hashInputs(w.inputs, markers{}),
	}
}

func TestWatcherSeesWhatAFreshLookSees(t *testing.T) {
	names := []string{"a", "b", "a/a", "a/b", "b/a", "b/b", "a/a/a", "a/../b/a", "other"}
	var inputs []input
	for i, name := range names[:len(names)-1] {
		inputs = append(inputs, input{[]use{opened, opened | resolved, examined}[i%3], name})
	}
	changes := []func(one, other string) error{
		func(one, _ string) error { return os.Mkdir(one, 0o755) },
		func(one, other string) error { return os.WriteFile(one, []byte(other), 0o644) },
		func(one, _ string) error { return os.RemoveAll(one) },
		func(one, _ string) error { return os.Chmod(one, 0o755) },
		os.Rename, os.Link, os.Symlink,
	}
	confirmed := 0
	for seed := range uint64(30) {
		w, random := newWatchedInputs(t, inputs), rand.New(rand.NewPCG(seed, 1))
		for step := range 60 {
			before := w.now()
			// Many of the changes are impossible, and then nothing changes.
			_ = changes[random.IntN(len(changes))](names[random.IntN(len(names))], names[random.IntN(len(names))])
			after := w.now()
			if before.InputsHash != after.InputsHash && w.confirms(before) {
				t.Fatalf("seed %d, step %d: a change went unnoticed", seed, step)
			}
			// A loop of links ends the watching.
			if w.confirms(after) {
				confirmed++
			} else if !w.changes.broken {
				t.Fatalf("seed %d, step %d: unchanged inputs were not confirmed", seed, step)
			}
		}
	}
	if confirmed < 500 {
		t.Errorf("the watcher answered only %d of 1800 questions", confirmed)
	}
}

func TestWatcherKeepsWhatItKnowsWhileTheBuildWritesObjects(t *testing.T) {
	w := newWatchedInputs(t, []input{{opened, "a.h"}, {examined, "absent/b.h"}})
	must(t, os.WriteFile("a.h", nil, 0o644))
	if !w.confirms(w.now()) {
		t.Fatal("unchanged inputs were not confirmed")
	}
	must(t, os.WriteFile("a.o", nil, 0o644))
	if w.changes.happened() {
		t.Error("a new object counted as a change")
	}
	elsewhere := w.now()
	if elsewhere.View = "a sandbox"; w.confirms(elsewhere) {
		t.Error("the watcher answered for another view of the files")
	}
}

func TestHitLeavesItsHeadersToTheWatcher(t *testing.T) {
	c := newContainer(t, files{"a.cpp": "#include <vector>\n"})
	c.settings.Scratch = t.TempDir() // It has no watcher yet.
	const line = "g++ -c a.cpp"
	c.wantRuns(1, line)
	headersExaminedByAHit := func() (count int) {
		command, _ := newCommand(c.command(line))
		defer command.close()
		command.read()
		must(t, command.runAsOne())
		for path := range command.files.known {
			if filepath.Ext(path) == ".h" {
				count++
			}
		}
		return count
	}
	alone := headersExaminedByAHit()
	defer Watch(c.settings)()
	if watched := headersExaminedByAHit(); alone < 10 || watched > 0 {
		t.Errorf("a hit examined %d headers alone and %d with a watcher, want many and none", alone, watched)
	}
}
