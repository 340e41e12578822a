package cache

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/analysis"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/cmdline"
	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

// half is a job that compiles a half of a HIP source, with the facts that it gave.
type half struct {
	job process
	facts.Unit
}

// gatherFacts joins the facts of a command's jobs into a unit for each source. made holds the result of
// each job, if they have run. A half that has not printed its IR is compiled now.
func (c *command) gatherFacts(jobs []driverJob, made []*result) []facts.Unit {
	var sources []string
	halves := map[string][]half{}
	for i, job := range jobs {
		if c.Analyzer == "" || !analysis.Job(job.args).IsHalf() {
			continue
		}
		h, source := half{job: job.process}, analysis.Job(job.args).Source()
		if made != nil && len(made[i].facts) == 1 {
			h.Unit = made[i].facts[0]
		} else {
			h.Unit = c.analyze(job.process)
		}
		if halves[source] == nil {
			sources = append(sources, source)
		}
		halves[source] = append(halves[source], h)
	}
	var units []facts.Unit
	for _, source := range sources {
		c.addLines(halves[source])
		unit := joinHalves(halves[source]).Pruned()
		unit.Source = strings.TrimPrefix(c.absolute(source), c.Source+"/")
		units = append(units, unit)
	}
	return units
}

func joinHalves(halves []half) (unit facts.Unit) {
	for _, h := range halves {
		unit.Host, unit.Devices, unit.Unread = cmp.Or(unit.Host, h.Host), append(unit.Devices, h.Devices...), cmp.Or(unit.Unread, h.Unread)
	}
	return unit
}

// addLines compiles again, with line tables, each half in which a problem lies. Line tables in the first
// compile would change its output.
func (c *command) addLines(halves []half) {
	var problems []facts.Problem
	unit := joinHalves(halves)
	again := func(h *half) {
		if located := c.analyze(h.job); located.Unread == "" {
			h.Unit = located
		}
	}
	for i, h := range halves {
		for _, device := range h.Devices {
			found := unit.Suspects(device)
			if slices.ContainsFunc(found, facts.Problem.LacksDeviceLine) {
				again(&halves[i])
			}
			problems = append(problems, found...)
		}
	}
	for i, h := range halves {
		if h.Host != nil && slices.ContainsFunc(problems, facts.Problem.LacksHostLine) {
			again(&halves[i])
		}
	}
}

// analyze compiles a half for its facts alone.
func (c *command) analyze(job process) facts.Unit {
	job.args = analysis.Job(job.args).ForAnalysis(c.Source, c.cwd)
	var made *result
	var err error
	if k := c.newCompile(job, ""); k != nil {
		made, err = k.obtain(true)
	} else {
		made, _, err = c.execute(job, false, false)
	}
	if err != nil || len(made.facts) != 1 {
		return facts.Unit{Unread: "the compiler failed when it was asked for its IR"}
	}
	return made.facts[0]
}

// analyzeCommand gets the facts of a command that has run in the ordinary way, by compiling its HIP
// sources a second time.
func (c *command) analyzeCommand() []facts.Unit {
	line := cmdline.Parse(c.compiler.Args, c.cwd)
	// Without these options the driver lists one job for each half, and writes no file.
	args := c.compiler.Args[:1:1]
	for _, a := range line.Arguments {
		if a.Name != "-v" && !hasPrefix(a.Name, "--verbose", "-save-temps", "--save-temps", "-MJ", "-gen-cdb", "-time") {
			args = append(args, a.Words...)
		}
	}
	compiler := *c.compiler
	compiler.Args, compiler.Stdin, c.compiler = args, nil, &compiler
	var err error
	if c.temporary, err = os.MkdirTemp(c.Scratch, "jobs"); err != nil {
		return nil
	}
	defer os.RemoveAll(c.temporary)
	jobs, _, _ := c.listJobs(nil) // Without jobs there are no facts, and the checks say that they did not run.
	return c.gatherFacts(jobs, nil)
}

func encodeFacts(units []facts.Unit) []byte {
	if units == nil {
		return nil
	}
	text, _ := json.Marshal(units) // Facts hold nothing that JSON cannot.
	return text
}

func (s store) readFacts(blob string) (units []facts.Unit, ok bool) {
	if blob == "" {
		return nil, true
	}
	text, ok := s.read(blob)
	ok = ok && json.Unmarshal(text, &units) == nil
	return units, ok
}
