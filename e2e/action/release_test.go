package action_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The workflow's own steps run here with a go that writes empty programs, and a gh that lists what it gets.
func TestAReleasePublishesEveryArchiveWithItsChecksum(t *testing.T) {
	needProgram(t, "make")
	needProgram(t, "shasum")
	j := newJob(t)
	for _, name := range []string{"Makefile", "scripts/dist.sh", "README.md", "LICENSE", "CHANGELOG.md"} {
		write(t, filepath.Join(j.temp, name), read(t, filepath.Join(root, name)))
	}
	must(t, os.Chmod(filepath.Join(j.temp, "scripts/dist.sh"), 0o755))
	path := fake(t, "go", `while [[ $1 != -o ]]; do shift; done; mkdir -p "$(dirname "$2")"; : >"$2"`) + ":" +
		fake(t, "gh", `echo "$*" >published; cd dist && shasum --check checksums.txt`) + ":" + os.Getenv("PATH")

	for _, step := range stepsOf(t, releaseWorkflow) {
		if printed, status := j.run([]string{"-ec", step.Run}, "PATH="+path, "GITHUB_REF_NAME=v1.2.0"); status != 0 {
			t.Fatal(printed)
		}
	}
	published := read(t, filepath.Join(j.temp, "published"))
	contains(t, "the release", published, "release create v1.2.0 ", "dist/gfxmatrix_v1.2.0_linux_amd64.tar.gz", "dist/checksums.txt")
	same(t, "checksums", strings.Count(read(t, filepath.Join(j.temp, "dist/checksums.txt")), "\n"), strings.Count(published, ".tar.gz"))
	same(t, "it is a prerelease", strings.Contains(published, "--prerelease"), false)
}
