package e2e_test

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestSecretsHoweverTheyArePrinted(t *testing.T) {
	onBothRunners(t, func(t *testing.T, config string) {
		secret := "tok_" + rand.Text()
		p := newProject(t, config+`secrets: TOKEN
build: |
  for user in a ab abc; do printf '%s:%s' $user "$TOKEN" | base64; done
  printf 'a.cpp:1:1: error: bad token %s\n' "$TOKEN" | grep --color=always tok_
  false
`, nil)
		p.env = []string{"TOKEN=" + secret}
		o := p.run(1, "--verbose")
		wantIn(t, o.only("fail compile-error").Evidence, "bad token ***")
		wantIn(t, ansi.Strip(o.printed), "bad token ***")
		o.wantNowhere(secret[4:])
		for _, user := range []string{"a:", "ab:", "abc:"} {
			o.wantNowhere(base64.StdEncoding.EncodeToString([]byte(user + secret))[12:32])
		}
	})
}

func TestArchivesThatHoldASecretAreLeftOut(t *testing.T) {
	t.Parallel()
	needProgram(t, "xz")
	needProgram(t, "zstd")
	p := newProject(t, scriptedRow(t, nil)+oneTarget+noKernels+`secrets: TOKEN
artifacts: '*.tar.*'
build: |
  for i in {1..99}; do echo "${TOKEN:0:9} ${TOKEN:9}"; done >clean; cp clean leak; echo "$TOKEN" >>leak
  for name in clean leak; do for format in gz bz2 xz zst; do tar -caf $name.tar.$format $name; done; done
`, nil)
	p.env = []string{"TOKEN=" + rand.Text()}
	cell := p.run(0).only("pass")
	var kept []string
	for _, name := range cell.Artifacts {
		kept = append(kept, path.Base(name))
	}
	wantEqual(t, "artifacts", kept, []string{"clean.tar.bz2", "clean.tar.gz", "clean.tar.xz", "clean.tar.zst"})
	wantIn(t, strings.Join(cell.Notes, "\n"), "leak.tar.gz", "leak.tar.xz", "holds a secret")
}

func TestPasswordOfTheAptMirrorIsASecret(t *testing.T) {
	engineTest(t)
	password := rand.Text()
	mirror := serve(t, ownAddress, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="mirror"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		aptMirror().ServeHTTP(w, r)
	}), nil)
	p := newProject(t, "rocm: 6.0.3\n"+oneTarget+noKernels+"apt-mirror: http://me:"+password+"@"+mirror+"/rocm/apt\nbuild: cat gfxmatrix.yaml; false", nil)
	o := p.run(1, "--verbose")
	wantIn(t, o.read(o.Cells[0].Log), "http://me:***@")
	o.wantNowhere(password)
}
