package e2e_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"dagger.io/dagger"
)

const (
	emptyBuild  = benchRow + oneTarget + "verify: never\nbuild: 'true'\n"
	sourceBytes = 200_000_000
)

// largeProject has files that no cache has seen, 50 to a folder.
func largeProject(b *testing.B, count int) *project {
	b.Helper()
	p := newProject(b, emptyBuild, nil)
	content := make([]byte, sourceBytes/count)
	for i := range count {
		name := p.path(largeProjectFile(i))
		_, _ = rand.Read(content)
		must(b, os.MkdirAll(filepath.Dir(name), 0o755))
		must(b, os.WriteFile(name, content, 0o644))
	}
	// A file that is less than two seconds old is read again by the next run, as few real ones are.
	time.Sleep(2 * time.Second)
	return p
}

func largeProjectFile(i int) string { return fmt.Sprintf("lib%d/part%d/file%d.h", i/1000, i/50, i) }

func timedRun(p *project) float64 { return timed(func() { p.run(0) }) }

// engineMegabytes is the size of the engine's cache.
func engineMegabytes(b *testing.B) float64 {
	b.Helper()
	client, err := dagger.Connect(b.Context())
	must(b, err)
	defer client.Close()
	bytes, err := client.Engine().LocalCache().EntrySet().DiskSpaceBytes(b.Context())
	must(b, err)
	return float64(bytes) / 1e6
}

// BenchmarkScale times whole runs of one cell in a container, whose build does next to nothing.
func BenchmarkScale(b *testing.B) {
	needEngine(b)
	newProject(b, emptyBuild, nil).run(0) // This pulls the image and prepares the row.
	b.Run("files=10000", func(b *testing.B) { benchmarkSource(b, 10_000, rounds) })
	b.Run("files=100000", func(b *testing.B) { benchmarkSource(b, 100_000, 1) })
	b.Run("artifacts=10000", func(b *testing.B) {
		benchmarkAgainstOne(b, 10_000, "verify: never\nartifacts: out\nbuild: mkdir out; for i in $(seq COUNT); do echo $i >out/$i; done")
	})
	b.Run("objects=3000", func(b *testing.B) {
		benchmarkAgainstOne(b, 3_000, `build: |
  hipcc -O2 -c kernel.hip -o 1.o
  seq -f %g.o 2 COUNT | xargs -r -n 500 sh -c 'tee "$@" <1.o >/dev/null' sh
  for ((i = 2; i <= COUNT; i++)); do echo $i >>$i.o; done`)
	})
}

func benchmarkSource(b *testing.B, count, rounds int) {
	s := samples{}
	for range rounds {
		p := largeProject(b, count)
		cold := timedRun(p)
		before := engineMegabytes(b)
		unchanged := timedRun(p)
		s.add("unchanged-engine-MB", engineMegabytes(b)-before)
		p.write(files{largeProjectFile(count / 2): rand.Text()})
		edited := timedRun(p)
		s.add("cold-s", cold)
		s.add("unchanged-s", unchanged)
		s.add("edited-s", edited)
		s.add("unchanged/cold", unchanged/cold)
		s.add("edited/cold", edited/cold)
	}
	s.report(b)
}

// benchmarkAgainstOne compares a build that makes count files with one that makes a single one.
func benchmarkAgainstOne(b *testing.B, count int, config string) {
	run := func(count int) float64 {
		config := benchRow + oneTarget + strings.ReplaceAll(config, "COUNT", fmt.Sprint(count))
		return timedRun(newProject(b, config, files{"kernel.hip": fresh(kernelSource)}))
	}
	s := samples{}
	for range rounds {
		one, many := run(1), run(count)
		s.add("one-s", one)
		s.add("many-s", many)
		s.add("many/one", many/one)
	}
	s.report(b)
}
