package docker

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// standInDocker has one image, as INSPECTED describes it. Each archive that it saves has new content.
const standInDocker = `#!/bin/sh
case $1 in
image) echo "$INSPECTED"; [ "$INSPECTED" != [] ] ;;
save) echo "$4 $$" >"$3" ;;
esac
`

func useStandIn(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "docker"), []byte(standInDocker), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
}

func TestFindImage(t *testing.T) {
	useStandIn(t)
	built, pulled := Image{Runtime{"docker"}, "a:1", "sha256:1f", "amd64", true}, Image{Runtime{"docker"}, "a:1", "sha256:1f", "amd64", false}
	for inspected, want := range map[string]Image{
		`[{"Id": "sha256:1f", "Architecture": "amd64", "RepoDigests": []}]`:                 built,
		`[{"Id": "1f", "Architecture": "amd64", "RepoDigests": ["localhost/a@sha256:2e"]}]`: built,
		`[{"Id": "sha256:1f", "Architecture": "amd64", "RepoDigests": ["a@sha256:2e"]}]`:    pulled,
		`[]`: {},
	} {
		t.Setenv("INSPECTED", inspected)
		if got, found := FindImage(t.Context(), "a:1"); got != want || found != (want != Image{}) {
			t.Errorf("%s: got %+v and %t, want %+v", inspected, got, found, want)
		}
	}
}

func TestAnImageIsSavedOnceAndOldArchivesGo(t *testing.T) {
	useStandIn(t)
	dir := t.TempDir()
	archive := func(name, id string) (path, content string) {
		path, err := Image{Runtime: Runtime{"docker"}, Name: name, ID: id}.Archive(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(path)
		return path, string(saved)
	}
	replaced, first := archive("acme/a:1", "sha256:1f")
	if _, again := archive("acme/a:1", "sha256:1f"); again != first || first == "" {
		t.Errorf("the archive held %q and then %q", first, again)
	}
	recent, _ := archive("b:1", "sha256:3d")
	unused, _ := archive("c:1", "sha256:4c")
	if err := os.Chtimes(filepath.Dir(unused), time.Time{}, time.Now().Add(-2*unusedArchiveLifetime)); err != nil {
		t.Fatal(err)
	}
	current, _ := archive("acme/a:1", "sha256:2e")
	for path, want := range map[string]bool{replaced: false, unused: false, recent: true, current: true} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: want it kept: %t, got %v", path, want, err)
		}
	}
}
