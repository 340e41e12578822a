package shim

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/job"
)

func TestWhatIsRecordedOfACommand(t *testing.T) {
	for command, want := range map[string]string{
		"clang++ --offload-arch=gfx90a,gfx1100 -c a.hip -o a.c": "/src/a.hip:true [gfx90a gfx1100]",
		"clang++ -x hip a.cpp -x none b.cpp c.o -o app":         "/src/a.cpp:true /src/b.cpp:false []/src/app",
		"clang++ --offload-arch=gfx90a a.o b.o":                 "[gfx90a]/src/a.out",
		"clang++ -c a.hip -o /dev/null":                         "trial",
		"cc -E a.c":                                             "none",
		"cc conftest.c":                                         "none",
		"cc -Wodd -x c -c /dev/null":                            "none",
		"cc -x c -c -":                                          "none",
		"cc -c build/CMakeFiles/3.31.6/CompilerIdC/id.c":        "none",
		"cc -c build/CMakeFiles/CMakeScratch/TryCompile-1/a.c":  "none",
		"cc -c build/CMakeFiles/1.2.3.dir/a.c":                  "/src/build/CMakeFiles/1.2.3.dir/a.c:false []",
	} {
		line := cmdline.Parse(strings.Fields(command), "/src")
		record, got := newRecord(&line, job.Command{Dir: "/src"}), ""
		for _, source := range record.Sources {
			got += fmt.Sprintf("%s:%t ", source.Path, source.Device)
		}
		switch got += fmt.Sprint(record.Targets, record.Linked); {
		case !isRecorded(&line, "/src", job.Exit{}):
			got = "none"
		case record.Trial:
			got = "trial"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestWhichProcessesConfigureABuild(t *testing.T) {
	for command, want := range map[string]bool{
		"/bin/sh ./configure --with-hip": true, "python3 ../configure.py": true, "cmake -S . -B build": true,
		"cmake --build build": false, "cmake -E env hipcc": false, "cmake -P compile.cmake": false,
		"make configure": false, "bash build.sh configure": false, "": false,
	} {
		if got := isConfigure(strings.Split(command, " ")); got != want {
			t.Errorf("%q: got %t", command, got)
		}
	}
}

func TestUnrecordedLinkAloneProvesNothing(t *testing.T) {
	const link = `"ld.lld","out/app",90,70,41000` + "\n"
	if got := unrecordedOutputs(link); len(got) > 0 {
		t.Errorf("got %v", got)
	}
	if got := unrecordedOutputs(`"clang-17","/tmp/k-gfx90a-1f.o",81,60,52000` + "\n" + link); !got["app"] {
		t.Errorf("got %v", got)
	}
}
