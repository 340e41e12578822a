package source

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

// inEachKindOfCheckout runs a test with git, without the git command, and without a repository. Git
// tracks the files that the first script writes, and not those of the second.
func inEachKindOfCheckout(t *testing.T, tracked, untracked string, test func(t *testing.T, dir string)) {
	t.Helper()
	dir := t.TempDir()
	shell(t, dir, tracked+"\ngit init -q; git add .\n"+untracked)
	withAndWithoutGit(t, func(t *testing.T) { test(t, dir) })
	shell(t, dir, "rm -rf .git")
	t.Run("without a repository", func(t *testing.T) { test(t, dir) })
}

func needCompiler(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs cc on PATH, making ELF files")
	}
}

const smallProgram = `mkdir src; echo 'int main(void) { return 0; }' >src/main.c; echo 'int f;' >src/a_rather_long_file_name.c`

func TestOwnBuildChangesNothing(t *testing.T) {
	needCompiler(t)
	clean := t.TempDir()
	shell(t, clean, smallProgram)
	want := taken(t, clean, Options{}).Digest
	inEachKindOfCheckout(t, smallProgram, `
cc -MD -fPIC -c src/*.c; cc *.o -o app; cc -s main.o -o main; ar rc libown.a *.o; touch .built
cc -shared a_*.o -o libown.so.1; ln -s libown.so.1 libown.so
mkdir -p out/external out/_deps/fetched CMakeFiles; git -C out/_deps/fetched init -q; touch out/{CMakeCache.txt,external/config.h} CMakeFiles/state CMakeCache.txt
echo '# CMAKE generated file: DO NOT EDIT!' >Makefile
mkdir -p meson/meson-private vpath build/temp.linux; touch meson/{build.ninja,meson-private/coredata.dat} vpath/{config.status,Makefile} build/temp.linux/x`,
		func(t *testing.T, dir string) {
			info := taken(t, dir, Options{})
			wantFiles(t, info.Dir, "src/a_rather_long_file_name.c src/main.c")
			wantNotes(t, info, "output of your own build was left out")
			if info.Digest != want {
				t.Error("the digest is not that of the clean checkout")
			}
		})
}

func TestLinkToABuildFolderElsewhereStaysOut(t *testing.T) {
	elsewhere := t.TempDir()
	shell(t, elsewhere, "mkdir objects cmake data; touch cmake/CMakeCache.txt")
	inEachKindOfCheckout(t, "touch a.c", "e='"+elsewhere+"'; ln -s $e/objects build; ln -s $e/cmake release; ln -s $e/data data", func(t *testing.T, dir string) {
		wantFiles(t, taken(t, dir, Options{}).Dir, "a.c data")
	})
}

func TestConfiguredSourceFolder(t *testing.T) {
	inEachKindOfCheckout(t, "mkdir sub nested nested/src; touch configure Makefile.in sub/config.h.in sub/Makefile nested/src/CMakeLists.txt", `
touch config.status Makefile sub/config.h new.h
printf 'CMAKE_CACHEFILE_DIR:INTERNAL=/p\nCMAKE_HOME_DIRECTORY:INTERNAL=/p/src\n' >nested/CMakeCache.txt`, func(t *testing.T, dir string) {
		wantFiles(t, taken(t, dir, Options{}).Dir, "Makefile.in configure nested/src/CMakeLists.txt new.h sub/Makefile sub/config.h.in")
	})
}

func TestCMakeInTheSourceFolder(t *testing.T) {
	inEachKindOfCheckout(t, "touch CMakeLists.txt version.h.in", "touch CMakeCache.txt compile_commands.json version.h", func(t *testing.T, dir string) {
		wantFiles(t, taken(t, dir, Options{}).Dir, "CMakeLists.txt version.h.in")
	})
}

func TestVendoredBinariesArriveOlderThanTheSource(t *testing.T) {
	needCompiler(t)
	inEachKindOfCheckout(t, smallProgram, `
mkdir -p lib third_party/dep/build; echo 'int g;' | tee vendor.c >third_party/dep/dep.c
cc -fPIC -c vendor.c; cc -shared vendor.o -o lib/libmain.so; ar rc lib/libvendor.a vendor.o; mv vendor.o third_party/blob.o; rm vendor.c
cd third_party/dep/build; cc -c ../dep.c; ar rc libdep.a dep.o; touch CMakeCache.txt config.h`, func(t *testing.T, dir string) {
		var old []string
		copied := taken(t, dir, Options{}).Dir
		wantFiles(t, copied, "lib/libmain.so lib/libvendor.a src/a_rather_long_file_name.c src/main.c "+
			"third_party/blob.o third_party/dep/build/config.h third_party/dep/build/libdep.a third_party/dep/dep.c")
		_ = fs.WalkDir(os.DirFS(copied), ".", func(name string, entry fs.DirEntry, _ error) error {
			if info, _ := entry.Info(); info.ModTime().Equal(prebuiltTime) {
				old = append(old, name)
			}
			return nil
		})
		if got, want := strings.Join(old, " "), "lib/libmain.so lib/libvendor.a third_party/blob.o third_party/dep/build/libdep.a"; got != want {
			t.Errorf("got the old files %s, want %s", got, want)
		}
	})
}

func TestFilesThatOnlyResembleBuildOutputStay(t *testing.T) {
	inEachKindOfCheckout(t, "touch a.c", `mkdir build; touch Makefile Makefile.in build/build.sh timestamp.h
echo 'import std.stdio : writeln;' >a.d; echo 'v 0 0 0' >a.obj; echo '#!/bin/sh' >a; chmod +x a; echo notes >done`, func(t *testing.T, dir string) {
		info := taken(t, dir, Options{})
		wantFiles(t, info.Dir, "Makefile Makefile.in a a.c a.d a.obj build/build.sh done timestamp.h")
		wantNotes(t, info)
	})
}

func TestUntrackedCredentialsStayOut(t *testing.T) {
	inEachKindOfCheckout(t, "touch a.c", "mkdir -p sub/.env; touch .env .env.local .env.example .netrc sub/.env/file a.o", func(t *testing.T, dir string) {
		info := taken(t, dir, Options{})
		wantFiles(t, info.Dir, ".env.example a.c sub/.env/file")
		if len(info.Notes) != 1 || !strings.Contains(info.Notes[0], "(.env, .env.local and .netrc)") {
			t.Errorf("got the notes %q", info.Notes)
		}
		wantFiles(t, taken(t, dir, Options{Ignore: []string{"!/.env", "!*.o"}}).Dir, ".env .env.example a.c a.o sub/.env/file")
	})
	dir := t.TempDir()
	shell(t, dir, "touch .env a.c a.o CMakeCache.txt; git init -q; git add .")
	wantFiles(t, taken(t, dir, Options{}).Dir, ".env CMakeCache.txt a.c a.o")
}

func TestFSShowsWhatTheCopyWillHold(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, monorepo+"git init -q; git add .; touch app/ignored.o; mkdir app/a app/a.b; echo x >app/a/f; touch app/a.b/f; ln -s loop app/loop; ln -s /etc app/etc")
	listing, err := List(t.Context(), dir+"/mono/app", Options{})
	if err != nil {
		t.Fatal(err)
	}
	files := listing.FS()
	for name, want := range map[string]string{"second.h": "shared\n", "common/inner/third/cycle/a.h": "shared\n", "a/f": "x\n"} {
		if got, err := fs.ReadFile(files, name); string(got) != want {
			t.Errorf("%s: got %q (%v)", name, got, err)
		}
	}
	for _, name := range []string{"ignored.o", "common/a.o", "loop", "etc/passwd", "../LICENSE", "a/f/x"} {
		if _, err := fs.Stat(files, name); err == nil {
			t.Errorf("%s is there", name)
		}
	}
	shell(t, dir, "find mono/app -type l -delete")
	if listing, err = List(t.Context(), dir+"/mono/app", Options{}); err == nil {
		err = fstest.TestFS(listing.FS(), "a/f", "a.b/f", "main.c")
	}
	if err != nil {
		t.Error(err)
	}
}

// archive writes members as GNU ar does.
func archive(names []string, size int) []byte {
	member := func(name, content string) string {
		return fmt.Sprintf("%-48s%-10d`\n%s%s", name, len(content), content, "\n"[:len(content)%2])
	}
	var table, members string
	for _, name := range names {
		header := name + "/"
		if len(header) > 16 {
			header, table = fmt.Sprintf("/%d", len(table)), table+name+"/\n"
		}
		members += member(header, strings.Repeat("x", size))
	}
	return []byte(archiveMagic + member("/", "symbols") + member("//", table) + members)
}

func TestArchiveMembersAreReadBackAndDamageOnlyShortensThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfN(rapid.StringMatching(`[a-z0-9_]{1,30}\.o`), 0, 8).Draw(t, "names")
		content := archive(names, rapid.IntRange(0, 70).Draw(t, "size"))
		if got := archiveMembers(bytes.NewReader(content)); !slices.Equal(got, names) {
			t.Fatalf("got %q", got)
		}
		got := archiveMembers(bytes.NewReader(content[:rapid.IntRange(0, len(content)).Draw(t, "cut")]))
		if !slices.Equal(got, names[:len(got)]) {
			t.Fatalf("cut short: got %q", got)
		}
	})
}

func FuzzArchiveMembers(f *testing.F) {
	f.Add(archive([]string{"a.o", "a_rather_long_file_name.o"}, 3))
	f.Fuzz(func(t *testing.T, content []byte) {
		if names := archiveMembers(bytes.NewReader(content)); len(names) > len(content)/60 {
			t.Errorf("%d names in %d bytes", len(names), len(content))
		}
	})
}
