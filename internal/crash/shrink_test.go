package crash

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (localRow) Follow(ctx context.Context, script, source string, log io.Writer) error {
	bash := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", script)
	bash.Dir, bash.Stdout, bash.Stderr, bash.WaitDelay = source, log, log, time.Second
	return bash.Run()
}

// fakeCVise drops each line that the test can do without, and then runs $AFTER.
const fakeCVise = `#!/usr/bin/env bash
test=$PWD/${@: -2:1} file=${@: -1}
mkdir candidate
for line in $(cat "$file"); do
	grep -vx "$line" "$file" >"candidate/$file"
	if (cd candidate && "$test"); then cp "candidate/$file" "$file"; fi
done
$AFTER
`

// shrinkable is a folder whose source has two crashes, of which the one hides the other.
func shrinkable(t *testing.T) *Folder {
	t.Helper()
	dir, tools := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(tools, "cvise"), []byte(fakeCVise), 0o755))
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	must(t, os.WriteFile(filepath.Join(dir, "source.hipi"), []byte("filler\ndivide\nother\nmore\n"), 0o644))
	script := Origin{Row: "6.0.0", Image: "image@sha256:1"}.comments() + `source=${SOURCE:-source.hipi}
if grep -q divide "$source"; then echo '` + backendError + `' >&2; exit 1; fi
if grep -q other "$source"; then echo 'fatal error: error in backend: other' >&2; exit 1; fi
`
	must(t, os.WriteFile(filepath.Join(dir, Script), []byte(strings.ReplaceAll(script, "\n", "\r\n")), 0o644))
	folder, err := OpenFolder(dir)
	must(t, err)
	return folder
}

func TestShrinkHoldsTheSignatureAndKeepsTheBestWhenInterrupted(t *testing.T) {
	folder := shrinkable(t)
	wantEqual(t, folder.Origin, Origin{Row: "6.0.0", Image: "image@sha256:1"})
	t.Setenv("AFTER", "sleep 8")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var started Size
	o := ShrinkOptions{Scratch: t.TempDir(), Started: func(_ string, size Size) { started = size }, Saved: func(size Size) {
		if size.Lines == 1 {
			interrupt()
		}
	}}
	if err := folder.Shrink(ctx, localRow{}, o); !errors.Is(err, context.Canceled) {
		t.Errorf("Shrink = %v", err)
	}
	shrunk, err := os.ReadFile(folder.Shrunk)
	must(t, err)
	wantEqual(t, string(shrunk), "divide\n")
	wantEqual(t, started, Size{Lines: 4, Bytes: 25})

	t.Setenv("AFTER", "")
	must(t, folder.Shrink(t.Context(), localRow{}, o))
	wantEqual(t, started, Size{Lines: 1, Bytes: 7})
}

func TestShrinkLeavesAnEditedFileAlone(t *testing.T) {
	folder := shrinkable(t)
	must(t, os.WriteFile(folder.Shrunk, []byte("other\n"), 0o644))
	err := folder.Shrink(t.Context(), localRow{}, ShrinkOptions{Scratch: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "does not crash as source.hipi does") {
		t.Errorf("Shrink = %v", err)
	}
}
