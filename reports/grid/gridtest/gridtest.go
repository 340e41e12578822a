// Package gridtest makes runs for tests, from a sketch of their grid.
package gridtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

// Run returns a concluded run for a sketch such as
//
//	                   gfx90a  gfx1100
//	6.0.0,backend=HIP  crash   fail:b
//	nightly@7.1        pass    .
//
// A line begins with its row, the version that the row reports, and its custom axes. A cell is a
// status, with a name after a colon to tell different failures apart. A plus joins the failures
// of one cell, "warn" is a warning in a cell that otherwise passes, and a dot is no cell.
func Run(sketch string) *results.Run {
	lines := strings.Split(strings.TrimSpace(sketch), "\n")
	targets := strings.Fields(lines[0])
	run := &results.Run{Schema: results.Schema}
	for _, line := range lines[1:] {
		fields := strings.Fields(line)
		labels := strings.Split(fields[0], ",")
		name, version, _ := strings.Cut(labels[0], "@")
		if !slices.ContainsFunc(run.Rows, func(r results.Row) bool { return r.Name == name }) {
			run.Rows = append(run.Rows, results.Row{Name: name, Version: version})
		}
		for i, outcome := range fields[1:] {
			if outcome == "." {
				continue
			}
			cell := results.Cell{ID: name + "_" + targets[i], ROCm: name, GFX: targets[i], Axes: map[string]string{}, Index: len(run.Cells)}
			for _, pair := range labels[1:] {
				axis, value, _ := strings.Cut(pair, "=")
				cell.Axes[axis], cell.ID = value, cell.ID+"_"+value
				if !slices.Contains(run.Axes, axis) {
					run.Axes = append(run.Axes, axis)
				}
			}
			Settle(&cell, outcome)
			run.Cells = append(run.Cells, cell)
		}
	}
	judge.Conclude(run)
	return run
}

var causes = map[results.Status]results.Cause{
	results.Fail: results.CompileError, results.Crash: results.CompilerCrash,
	results.Known: results.CompilerCrash, results.Error: results.Network,
}

// Settle gives a cell an outcome, written as in a sketch. A known cell is a tolerated crash.
func Settle(cell *results.Cell, outcome string) {
	cell.Status, cell.Log = results.Pass, "logs/"+cell.ID+".log"
	var failures []results.Failure
	for part := range strings.SplitSeq(outcome, "+") {
		status, name, _ := strings.Cut(part, ":")
		if status == "warn" {
			cell.Warnings = append(cell.Warnings, results.Warning{Check: results.WaveWidth, Signature: "warning " + name, Message: "message of " + name})
		} else if cause := causes[results.Status(status)]; cause == "" {
			cell.Status = results.Status(part)
		} else {
			signature := strings.TrimSpace(string(cause) + " " + name)
			failures = append(failures, results.Failure{
				Cause: cause, Signature: signature, Evidence: "evidence of " + signature, Known: status == string(results.Known),
			})
		}
	}
	if failures != nil {
		cell.SetFailures(failures)
	}
}

// Large has 100 cells for each row: 10 targets by 10 values of an axis. Every second cell fails with an
// excerpt of 20 lines, and the others pass with 20 kernels. findings is the number of different failures.
// The run is not concluded.
func Large(rows, findings int) *results.Run {
	targets := strings.Fields("gfx900 gfx906 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1101 gfx1200 gfx1201")
	run := &results.Run{Schema: results.Schema, Axes: []string{"variant"}}
	for i := range rows * 100 {
		row, variant, target := fmt.Sprintf("%d.%d.0", 5+i/1000, i/100%10), fmt.Sprint("v", i/10%10), targets[i%10]
		if i%100 == 0 {
			run.Rows = append(run.Rows, results.Row{Name: row, Version: row, Clang: "17.0.6"})
		}
		cell := results.Cell{
			ID: row + "_" + target + "_" + variant, ROCm: row, GFX: target,
			Axes: map[string]string{"variant": variant}, Index: i, Seconds: 12.5,
		}
		if (i+i/10)%2 == 0 {
			Settle(&cell, fmt.Sprint("fail:", i/2%findings))
			cell.Location = &results.Location{File: "src/reduce.hip", Line: 1 + i%300}
			cell.Excerpt = strings.Repeat("src/reduce.hip:41:9: note: in instantiation of function template 'reduce<float, 64>' requested here\n", 19) + cell.Evidence
			cell.Failures[0].Location, cell.Failures[0].Excerpt = cell.Location, cell.Excerpt
		} else {
			Settle(&cell, "pass")
			cell.Targets, cell.KernelCount = []string{target}, 20
			for k := range cell.KernelCount {
				name := fmt.Sprintf("void reduce<float, %d>(float const*, float*, unsigned long)", 64*(k+1))
				cell.Kernels = append(cell.Kernels, results.Kernel{Name: name, WavefrontSize: 64, VGPRs: 24, SGPRs: 18, LDS: 1024})
			}
		}
		cell.Attempts = []results.Attempt{{Step: "build", Cause: cell.Cause, Seconds: cell.Seconds, Log: cell.Log}}
		run.Cells = append(run.Cells, cell)
	}
	return run
}

// Markup is a text that every kind of report would act on if it were not kept as text. Whatever
// it would make, be it an element, a link or a command, has "planted" in it.
const Markup = "::error::planted <b class=planted>x</b> | [planted](https://planted.example) ![](planted.png) " +
	"www.planted.example me@planted.example **planted** ~~planted~~ `` ` \\| ]]> --> &lt; %0A ##[group]planted " +
	"\x1b[31mred\x1b]8;;https://planted.example\x07 \x00\x07\x08\xff\u009b\u202e\r::warning::planted\n" +
	"  ::add-mask::planted\n```\n# planted\n</pre></details></script><script>planted()</script>\n::\x1b[0m:planted"

// Hostile returns a run with a cell of every status, and with this text in every field that takes one.
func Hostile(text string) *results.Run {
	run := &results.Run{
		Schema: results.Schema, Version: text, Compared: true, Axes: []string{text}, Notes: []string{text},
		Source: &results.Source{Commit: text, Digest: text},
		Rows:   []results.Row{{Name: text, Version: text, Clang: text, Banner: text, Image: text, Source: text + ".", Notes: []string{text}}},
		Known:  []results.KnownEntry{{Entry: text, Reason: text, Cells: []string{text + "pass"}}},
		Reproducers: []results.Reproducer{
			{Signature: text, Cell: text + "crash", Folder: text, Files: []string{"repro.sh", text}, Note: text,
				Location: &results.Location{File: text, Line: 1, Function: text}, Unfinished: text,
				Workarounds: []results.Workaround{{Flags: []string{text}, Without: []string{text}}},
				Reduced:     text, ReducedText: text, ReducedCommand: text},
		},
	}
	for i, status := range []results.Status{
		results.Pass, results.Flaky, results.Fail, results.Crash, results.Error,
		results.Known, results.Unsupported, results.Skipped, results.Status(text),
	} {
		cell := results.Cell{
			ID: text + string(status), ROCm: text, GFX: text, Axes: map[string]string{text: fmt.Sprint(text, i)},
			Status: status, Cause: causes[status], Evidence: text, Signature: text, Hint: text, Reason: text,
			Location: &results.Location{File: text, Line: 1}, Excerpt: text, Log: text, Rerun: text, Shell: text,
			Targets: []string{text}, Unverified: text, GPUTest: results.GPUTestNotRun, Artifacts: []string{text},
			Kernels: []results.Kernel{{Name: text, VGPRSpills: 1}}, Notes: []string{text}, NewSpills: []string{text},
			WorseKernels: []results.KernelChange{{Name: text + "worse", After: results.KernelCost{Scratch: 1}}}, OtherSignatures: []string{text},
			Warnings:      []results.Warning{{Check: results.Check(text), Signature: text, Message: text, Kernel: text, Hint: text, Location: &results.Location{File: text, Line: 1}}},
			SkippedChecks: []results.SkippedCheck{{Check: results.Check(text), Reason: text}},
			Attempts:      []results.Attempt{{Step: text, Cause: results.Cause(text), Evidence: text, Log: text}},
		}
		if status == results.Fail {
			cell.Cause, cell.Change = results.Unknown, results.NewFailure
		}
		run.Cells = append(run.Cells, cell)
	}
	judge.Conclude(run)
	return run
}
