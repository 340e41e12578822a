package codeobject

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// drawMembers returns the files of an archive, and the objects that a reader should find in them.
func drawMembers(t *rapid.T) (members []piece, want []Object) {
	names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-z][a-z0-9 #._-]{0,40}\.o`), 0, 8, rapid.ID).Draw(t, "names")
	for i, name := range names {
		if !rapid.Bool().Draw(t, "has device code") {
			members = append(members, piece{name, []byte(rapid.StringMatching("[a-z`\n]{0,70}").Draw(t, "text"))})
			continue
		}
		kernel := fmt.Sprint("kernel", i)
		file := hostOf(piece{fatbinSection, bundleOf(piece{hipID + "gfx90a", deviceOf(machineGFX90a, kernelsNamed(kernel))})})
		// Members of odd and even length are padded differently.
		members = append(members, piece{name, append(file, make([]byte, rapid.IntRange(0, 3).Draw(t, "extra bytes"))...)})
		want = append(want, inMember(name, []Object{plainObject("gfx90a", kernel)})...)
	}
	return members, want
}

func gnuArchiveOf(members []piece) []byte {
	members = slices.Clone(members)
	var longNames []byte
	for i, member := range members {
		if members[i].name += "/"; len(members[i].name) > 16 {
			members[i].name, longNames = fmt.Sprint("/", len(longNames)), pack(longNames, member.name, "/\n")
		}
	}
	return archiveOf(append([]piece{{"//", longNames}}, members...)...)
}

func bsdArchiveOf(members []piece) []byte {
	members = slices.Clone(members)
	for i, member := range members {
		members[i] = piece{fmt.Sprint("#1/", len(member.name)), pack(member.name, member.data)}
	}
	return archiveOf(members...)
}

func wantMembers(t *rapid.T, archive []byte, members []piece, want []Object) {
	got, err := readBytes(archive)
	if diff := cmp.Diff(want, got, anyUnit); err != nil || diff != "" {
		t.Fatalf("error %v (-want +got):\n%s", err, diff)
	}
	for i, object := range got {
		member := members[slices.IndexFunc(members, func(p piece) bool { return p.name == object.Member })]
		if object.Unit != i || !slices.Equal(archive[object.Host.Offset:][:object.Host.Size], member.data) {
			t.Fatalf("%s is unit %d at %v", object.Member, object.Unit, object.Host)
		}
	}
}

func TestArchivesGiveBackTheirMembers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		members, want := drawMembers(t)
		wantMembers(t, gnuArchiveOf(members), members, want)
		wantMembers(t, bsdArchiveOf(members), members, want)
	})
}

func TestArchivesFromTheRealTool(t *testing.T) {
	if _, err := exec.LookPath("ar"); err != nil {
		t.Skip("ar is not installed")
	}
	newFolder := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		members, want := drawMembers(t)
		command := exec.Command("ar", "qcS", "lib.a")
		command.Dir = newFolder()
		for _, member := range members {
			command.Args = append(command.Args, member.name)
			must(0, os.WriteFile(filepath.Join(command.Dir, member.name), member.data, 0o600))
		}
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		wantMembers(t, must(os.ReadFile(filepath.Join(command.Dir, "lib.a"))), members, want)
	})
}
