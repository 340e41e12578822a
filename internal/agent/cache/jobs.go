package cache

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"github.com/gfxmatrix/gfxmatrix/internal/agent/facts"
)

// runJobs does the driver's work: it runs the jobs that the driver lists, each through the cache.
// Nothing is printed until all have passed. If one fails, the ordinary command runs, because only the
// driver knows how to word a failure and which exit status to give.
func (c *command) runJobs() ([]facts.Unit, error) {
	whole := c.wholeCommand()
	if whole != nil {
		if found := whole.lookUp(); found != nil && found.writeFiles(false) == nil {
			c.print(found)
			return found.facts, nil
		}
	}
	made, err := c.tryJobs(whole)
	if wasInterrupted(err) {
		return nil, err
	} else if err != nil {
		return c.runOrdinarily()
	}
	c.print(made)
	if whole != nil && made.stored {
		whole.keep(made, made.inputs)
	}
	return made.facts, nil
}

// wholeCommand is the key under which the joint result of all jobs is stored. A hit there spares starting
// the driver to list them. It is nil for a command that links, has several outputs or asks for this machine's GPU.
func (c *command) wholeCommand() *compile {
	if c.links || len(c.sources) != 1 || slices.Contains(c.args, "--offload-arch=native") {
		return nil
	}
	return c.newVerbatimCompile(process{c.compiler.Path, slices.Concat(c.compiler.Args[:1], c.args), c.env}, c.output)
}

// join adds up the results of a command's jobs. The sum counts as stored, and so may be stored itself,
// if each of them was and they left only the output and a dependency file.
func (c *command) join(parts []*result) *result {
	sum := &result{stored: true}
	var inputs [][]input
	var output, others []file
	for _, part := range parts {
		sum.stdout, sum.stderr = append(sum.stdout, part.stdout...), append(sum.stderr, part.stderr...)
		sum.stored, inputs = sum.stored && part.stored, append(inputs, part.inputs)
		for _, f := range part.files {
			switch {
			case f.path == c.output:
				output = []file{f}
			case !within(f.path, c.temporary):
				// Several jobs may write the dependency file, and the last one counts.
				others = append(slices.DeleteFunc(others, func(earlier file) bool { return earlier.path == f.path }), f)
			}
		}
	}
	if sum.stored = sum.stored && len(output) == 1 && len(others) <= 1; sum.stored {
		sum.files, sum.inputs = slices.Concat(output, others), mergeInputs(inputs...)
	}
	return sum
}

func wasInterrupted(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return false
	}
	status, ok := exit.Sys().(syscall.WaitStatus)
	return ok && slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}, status.Signal())
}

// tryJobs returns the joint result of the driver, which may warn, and of each job.
func (c *command) tryJobs(whole *compile) (joint *result, err error) {
	// With link-time optimisation, gcc's jobs read the driver's options from their environment.
	if anyHasPrefix(c.args, "-flto") {
		return nil, errNotUnderstood
	}
	if c.temporary, err = os.MkdirTemp(c.Scratch, "jobs"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(c.temporary)
	jobs, driver, err := c.listJobs(whole)
	if err != nil {
		return nil, err
	}
	// With the cache off, every byte must be that of an ordinary compile, even the id's.
	if c.Dir == "" && slices.ContainsFunc(jobs, func(job driverJob) bool { return job.otherUnit }) {
		return nil, errNotUnderstood
	}
	// A host half that no other cell has begun is compiled first, so that it is ready when they want
	// it. One that another cell is compiling is waited for last, after the device's jobs.
	halves := make([]*hostHalf, len(jobs))
	for i, job := range jobs {
		if halves[i], err = c.beginHostHalf(job.process); err != nil {
			return nil, err
		}
	}
	parts := []*result{driver}
	for i, job := range jobs {
		var made *result
		if halves[i] != nil {
			made, err = halves[i].finish()
		}
		if made == nil && err == nil {
			made, err = c.runJob(job.process, c.links && i == len(jobs)-1)
		}
		if err == nil && !made.fresh {
			err = made.writeFiles(false)
		}
		if err != nil {
			return nil, err
		}
		if c.verbose {
			made.stderr = append([]byte(job.line), made.stderr...)
		}
		parts = append(parts, made)
	}
	joint = c.join(parts)
	joint.facts = c.gatherFacts(jobs, parts[1:])
	return joint, nil
}

func (c *command) runJob(job process, isLink bool) (*result, error) {
	if output := outputOf(job.args); output != "" && !isLink {
		if cached := c.newCompile(job, output); cached != nil {
			return cached.obtain(true)
		}
	}
	made, _, err := c.execute(job, false, false)
	return made, err
}
