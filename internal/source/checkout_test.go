package source

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

const monorepo = `
mkdir -p mono/app mono/common/inner mono/third mono/private outside; cd mono
echo '*.o' >.gitignore; echo private/ >>.gitignore
echo shared >common/a.h; touch common/a.o third/t.h LICENSE private/key ../outside/key app/main.c
ln -s ../common app/common; ln -s ../common/a.h app/second.h; ln -s ../LICENSE app/LICENSE
ln -s ../../third common/inner/third; ln -s ../app/main.c common/back.c; ln -s ../common third/cycle
`

func wantNotes(t *testing.T, info Snapshot, parts ...string) {
	t.Helper()
	notes := strings.Join(slices.Concat(info.Notes, info.FailureNotes), "\n")
	for _, part := range parts {
		if !strings.Contains(notes, part) {
			t.Errorf("want %q in the notes:\n%s", part, notes)
		}
	}
	if len(parts) == 0 && notes != "" {
		t.Errorf("want no notes, got:\n%s", notes)
	}
}

func TestLinksIntoAMonorepoAreFollowed(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, monorepo+"git init -q; git add .")
	var copies []string
	withAndWithoutGit(t, func(t *testing.T) {
		info := taken(t, dir+"/mono/app", Options{})
		wantFiles(t, info.Dir, "LICENSE common/a.h common/back.c common/inner/third/cycle common/inner/third/t.h main.c second.h")
		wantNotes(t, info)
		copies = append(copies, info.Dir)
	})
	shell(t, dir, "mv mono moved")
	for _, copied := range copies {
		if got := shell(t, copied, "cat second.h common/back.c common/inner/third/cycle/a.h"); got != "shared\nshared\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestLinksOutsideARepository(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, monorepo)
	if got := shell(t, snapshot(t, dir+"/mono/app", Options{}), "cat common/a.h"); got != "shared\n" {
		t.Errorf("got %q", got)
	}
	t.Setenv("HOME", dir+"/mono")
	info := taken(t, dir+"/mono/app", Options{})
	wantFiles(t, info.Dir, "LICENSE common main.c second.h")
	wantNotes(t, info, "common -> ../common")
}

func TestLinksBringInNothingPrivate(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, monorepo+`cd app; rm common second.h LICENSE
ln -s ../private a; ln -s ../private/key b; ln -s ../../outside c; ln -s ../.git/config d; ln -s /opt/no-such-rocm e; git init -q ..`)
	withAndWithoutGit(t, func(t *testing.T) {
		info := taken(t, dir+"/mono/app", Options{})
		for _, name := range []string{"a", "b", "c", "d", "e"} {
			if _, err := os.Readlink(info.Dir + "/" + name); err != nil {
				t.Errorf("%s is no longer a link: %v", name, err)
			}
		}
		wantNotes(t, info, "(a -> ../private, b -> ../private/key, c -> ../../outside and 1 more)")
	})
}

func TestLinkToTheRepositorysRoot(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir app; touch top app/a; ln -s .. app/root; git init -q")
	withAndWithoutGit(t, func(t *testing.T) {
		wantFiles(t, taken(t, dir+"/app", Options{}).Dir, "a root/app/a root/app/root root/top")
	})
}

func TestWhatACheckoutLacksIsNamed(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, repositories+`
printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 12345\n' 0 >weights.bin; git add weights.bin; git commit -qm weights
cd ..; git clone -q main plain; git clone -q --recurse-submodules main sparse; git -C sparse sparse-checkout set other; rm sparse/weights.bin`)
	withAndWithoutGit(t, func(t *testing.T) {
		wantNotes(t, taken(t, dir+"/plain", Options{}), "not initialised (lib)", "git submodule update", "(weights.bin)", "git lfs pull")
		wantNotes(t, taken(t, dir+"/plain", Options{Ignore: []string{"lib/", "*.bin"}}))
		wantNotes(t, taken(t, dir+"/sparse", Options{}), "the sparse checkout leaves out sub/tracked.gen:")
		wantNotes(t, taken(t, dir+"/tree", Options{}))
	})
}

func TestKeptGitHasWhatItBorrowed(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, repositories+`cd ..; git clone -q --shared main middle; git clone -q --reference middle "file://$PWD/main" clone; git -C clone gc -q`)
	clone := snapshot(t, dir+"/clone", Options{KeepGit: true})
	shell(t, dir, "rm -rf main middle")
	if got := shell(t, clone, "git describe --tags --dirty; git fsck --no-progress --no-dangling"); got != "v1\n" {
		t.Errorf("got %q", got)
	}
	for _, checkout := range []string{"clone", "tree"} {
		_, err := take(t, dir+"/"+checkout, Options{KeepGit: true})
		if _, refused := errors.AsType[InputError](err); !refused || !strings.Contains(err.Error(), "which is not here") {
			t.Errorf("%s without its repository: %v", checkout, err)
		}
	}
}

func TestKeptGitHasNoCredentials(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, repositories+`for repository in . lib; do (cd $repository
git config remote.fork.url 'https://me:SEC/R@ET@example.org/a.git?token=SECRET'
git config remote.ssh.url ssh://git@example.org/a.git
git config branch.b.remote https://SECRET@example.org/a.git
git config http.https://example.org/.extraheader 'AUTHORIZATION: basic SECRET'
git config url.https://SECRET@example.org/.insteadOf git@example.org:
git config credential.helper '!echo password=SECRET'
git config core.sshCommand 'sshpass -p SECRET ssh'
git config github.token SECRET
); done`)
	withAndWithoutGit(t, func(t *testing.T) {
		info := taken(t, dir+"/main", Options{KeepGit: true})
		for _, name := range []string{"/.git/config", "/lib/.git/config"} {
			config, err := os.ReadFile(info.Dir + name)
			if got := string(config); err != nil || strings.Contains(got, "SEC") || strings.Contains(got, "ET@") ||
				!strings.Contains(got, "url = https://example.org/a.git\n") || !strings.Contains(got, "url = ssh://git@example.org/a.git\n") {
				t.Errorf("%s (%v):\n%s", name, err, config)
			}
		}
	})
}

func TestKeptGitInASubfolder(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, monorepo+"git init -q; git add .; git commit -qm one; git tag v1")
	const script = "git describe --tags --dirty; git rev-parse HEAD; git ls-files '*.c'; git diff --name-only HEAD"
	commit := shell(t, dir+"/mono", "git rev-parse HEAD")
	if got := shell(t, snapshot(t, dir+"/mono/app", Options{KeepGit: true}), script); got != "v1\n"+commit+"main.c\n" {
		t.Errorf("clean: %q", got)
	}
	shell(t, dir, "echo edit >mono/app/main.c")
	if got := shell(t, snapshot(t, dir+"/mono/app", Options{KeepGit: true}), script); got != "v1-dirty\n"+commit+"main.c\nmain.c\n" {
		t.Errorf("edited: %q", got)
	}
	t.Setenv("PATH", "")
	wantNotes(t, taken(t, dir+"/mono/app", Options{KeepGit: true}), "keep-git is used in a subfolder")
}

func TestCommitAndDigest(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, repositories+`cd ..; (umask 077; git clone -q --recurse-submodules main clone); git -C clone pack-refs --all
git clone -q --recurse-submodules main detached; git -C detached checkout -q --detach; mkdir detached/empty`)
	commit := strings.TrimSpace(shell(t, dir+"/main", "git rev-parse HEAD"))
	digest := taken(t, dir+"/tree", Options{KeepGit: true}).Digest
	withAndWithoutGit(t, func(t *testing.T) {
		for _, checkout := range []string{"tree", "clone", "detached"} {
			if info := taken(t, dir+"/"+checkout, Options{}); info.Commit != commit || info.Digest != digest {
				t.Errorf("%s: got %s and %s, want %s and %s", checkout, info.Commit, info.Digest, commit, digest)
			}
		}
		if info := taken(t, dir+"/main/build", Options{}); info.Commit != "" {
			t.Errorf("an ignored folder has the commit %s", info.Commit)
		}
	})
	seen := map[string]bool{digest: true}
	for _, change := range []string{"echo x >deleted", "chmod +x deleted", "mv deleted renamed", "ln -s a link", "ln -sf b link"} {
		shell(t, dir+"/clone", change)
		if digest = taken(t, dir+"/clone", Options{}).Digest; seen[digest] {
			t.Errorf("the digest is an earlier one after %s", change)
		}
		seen[digest] = true
	}
}

// Results of different releases are merged by this value, so it must not change.
func TestDigestIsFixed(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "echo a >a; ln -s a b")
	want := shell(t, dir, `printf 'file a\0%s\0link b\0a\0' 87428fc522803d31065e7bce3cf03fe475096631e5e07bbd7a0fde60c4cf25c7 | sha256sum`)
	if got := taken(t, dir, Options{}).Digest; got != "sha256:"+want[:64] {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestIgnoreFilesReadAsGitReadsThem(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, `git init -q; mkdir -p app/{build,doc/x/y,sub/top,logs}; cd app
printf '%s\n' '*.tmp' 'app/doc/**/*.pdf' >../.gitignore; echo excluded >>../.git/info/exclude
printf '%s\n' 'build/**' '!build/keep' '/top' '{a,b}' '[!k]1' '\#x' '\!y' 'space\ ' 'trailing  ' logs/ '!logs/back' 'm**n' >.gitignore
echo '!*.tmp' >sub/.gitignore
touch build/{keep,drop} doc/{a.pdf,x/y/b.pdf,c} top sub/top/f '{a,b}' a k1 j1 '#x' '!y' 'space ' trailing logs/back sub/logs a.tmp sub/a.tmp excluded mxn`)
	withAndWithoutGit(t, func(t *testing.T) {
		wantFiles(t, taken(t, dir+"/app", Options{}).Dir, ".gitignore a build/keep doc/c k1 sub/.gitignore sub/a.tmp sub/logs sub/top/f")
	})
}
