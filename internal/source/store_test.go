package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// retaken is a run that has ended.
func retaken(t *testing.T, dir string) Snapshot {
	t.Helper()
	info := taken(t, dir, Options{})
	info.Release()
	return info
}

func TestCopyIsBroughtUpToDate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shell(t, dir, "mkdir d gone; for f in same edited deleted becomes-folder d/f gone/f lost; do echo 1 >$f; done; ln -s same link")
	time.Sleep(clockResolution)
	first := retaken(t, dir)
	_, before, _ := lstat(first.Dir + "/same")
	shell(t, first.Dir, "rm lost; echo 3 >d/f; touch stray")
	shell(t, dir, "echo 2 >edited; rm -r deleted becomes-folder gone; mkdir becomes-folder; touch becomes-folder/f new; ln -sf edited link")

	second := retaken(t, dir)
	if _, after, _ := lstat(second.Dir + "/same"); second.Dir != first.Dir || after != before {
		t.Errorf("an unchanged file was copied again, to %s from %s", second.Dir, first.Dir)
	}
	shell(t, dir, "diff -r --no-dereference . "+second.Dir)
}

func TestOtherContentNeverHasAPathSizeAndTimeOfBefore(t *testing.T) {
	dir := t.TempDir()
	seen := map[string]bool{}
	for _, content := range []string{"a", "b", "", "c"} {
		shell(t, dir, "touch other; echo "+content+" >f; touch -t 200101010000 f; [ -n '"+content+"' ] || rm f")
		info := retaken(t, dir)
		if got, _ := os.ReadFile(info.Dir + "/f"); content != "" && (seen[info.Dir] || string(got) != content+"\n") {
			t.Errorf("%q is in %s, as %q", content, info.Dir, got)
		}
		seen[info.Dir] = true
	}
}

func TestTwoRunsAtOnceHaveACopyEach(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "touch a")
	first := taken(t, dir, Options{})
	shell(t, dir, "mv a b")
	wantFiles(t, taken(t, dir, Options{}).Dir, "b")
	wantFiles(t, first.Dir, "a")
}

func TestUnusedCopiesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "for p in gone old held recent; do mkdir $p; touch $p/f; done")
	gone, old, held, recent := retaken(t, dir+"/gone"), retaken(t, dir+"/old"), taken(t, dir+"/held", Options{}), retaken(t, dir+"/recent")
	shell(t, dir, "rm -r gone held; touch -t 200101010000 "+filepath.Join(old.Dir, "..", "..", projectPathFile))
	retaken(t, t.TempDir())
	for copied, want := range map[string]bool{gone.Dir: false, old.Dir: false, held.Dir: true, recent.Dir: true} {
		if _, err := os.Stat(copied); (err == nil) != want {
			t.Errorf("%s: want it kept: %v; got %v", copied, want, err)
		}
	}
}

func TestWithoutACacheFolderTheCopyLastsForTheRun(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "touch a")
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", dir)
	info := taken(t, dir, Options{})
	wantFiles(t, info.Dir, "a")
	info.Release()
	wantFiles(t, dir, "a")
}

func TestPartsAddUpToTheSource(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shell(t, dir, "mkdir wide d{1..9}; touch wide/{1..2100} d{1..9}/f; ln -s ../wide d1/link")
	for _, change := range []string{"true", "echo edit >wide/7; rm -r d2; touch d3/new"} {
		shell(t, dir, change)
		info := retaken(t, dir)
		if len(info.Parts) != 2 {
			t.Fatalf("got the parts %v", info.Parts)
		}
		shell(t, t.TempDir(), "cp -al "+strings.Join(info.Parts, "/. ")+"/. .; diff -r --no-dereference . "+dir)
	}
	shell(t, dir, "rm -r wide")
	if info := retaken(t, dir); info.Parts != nil || shell(t, info.Dir, "ls ..") != fullCopyFolder+"\n" {
		t.Errorf("a small source keeps parts: %v", info.Parts)
	}
}

func TestSourcePastALimitIsRefused(t *testing.T) {
	released := limits
	t.Cleanup(func() { limits = released })
	limits.files = 20
	for want, script := range map[string]string{
		`more than 20 files, such as those in "data"`:     "touch data/{1..30}",
		`more than 20 GiB, and the largest is "data/big"`: "truncate -s 21G data/big",
		`more than 100 deep under "data/a/a"`:             `d=data$(printf '/a%.0s' {1..101}); mkdir -p $d; touch $d/f`,
	} {
		dir := t.TempDir()
		shell(t, dir, "git init -q; mkdir data; touch a z; "+script)
		withAndWithoutGit(t, func(t *testing.T) {
			_, err := take(t, dir, Options{})
			if _, refused := errors.AsType[InputError](err); !refused || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got %v", want, err)
			}
			wantFiles(t, taken(t, dir, Options{Ignore: []string{"data"}}).Dir, "a z")
		})
	}
}
