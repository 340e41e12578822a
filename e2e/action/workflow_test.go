package action_test

import (
	"strings"
	"testing"
)

const token = "s3cret %0A=value"

// callWorkflow has a project that builds only if it gets its secret, and none of gfxmatrix's own files.
func callWorkflow(t *testing.T) func(branch, gfx, shards string, flags ...string) *workflowRun {
	r := newRepository(t, project(".", `secrets: [TOKEN]
tiers: {pr: {gfx: rdna2}}
test: |
  test ! -e .gfxmatrix
  test "$TOKEN" = '`+token+`'
`))
	return func(branch, gfx, shards string, flags ...string) *workflowRun {
		return r.push(branch, "caller.yml", append(flags, "--var=GFX="+gfx, "--var=SHARDS="+shards, "--secret=TOKEN="+token)...)
	}
}

func TestWorkflowMergesShardsAndKeepsTheBaseline(t *testing.T) {
	push := callWorkflow(t)

	broken := push(defaultBranch, "gfx90a,gfx1030", "2")
	merged := broken.firstArtifact()
	same(t, "the check", broken.jobs["verdict"], "failure")
	same(t, "artifacts", broken.artifacts(), []string{merged, merged + "-shard-1-of-2", merged + "-shard-2-of-2"})
	same(t, "cells", broken.cells(merged), []string{"gfx90a pass", "gfx1030 fail"})
	same(t, "summaries", len(broken.summaries), 1)
	contains(t, "the summary", strings.Join(broken.summaries, ""), "1 passed", "1 failed")
	same(t, "annotations of the finding", strings.Count(strings.Join(broken.errors, "\n"), "file=kernel.hip"), 1)
	same(t, "the log shows the secret", strings.Contains(broken.log, "s3cret"), false)

	// Another selection, narrowed by a tier, and a lone shard.
	topic := push("fix#1317", "gfx908,gfx1030", "auto", "--var=TIER=pr")
	same(t, "the branch's check", topic.jobs["verdict"], "success")
	same(t, "its outputs", topic.seen("outputs"), "green "+topic.firstArtifact())
	same(t, "its cells", topic.cells(topic.firstArtifact()), []string{"gfx1030 fail still-failing"})
	contains(t, "its live log", topic.log, "1 error generated when compiling for gfx1030")
	same(t, "it saved a baseline", strings.Contains(topic.calls, "save gfxmatrix-baseline-"), false)

	again := push(defaultBranch, "gfx1030", "auto")
	same(t, "the default branch's next check", again.jobs["verdict"], "failure")
	same(t, "its cells", again.cells(again.firstArtifact()), []string{"gfx1030 fail"})
}

func TestWorkflowIsNotGreenWithoutAShard(t *testing.T) {
	run := callWorkflow(t)("topic", "gfx90a,gfx908", "2", "--env=OUTAGE=2-of-2")
	same(t, "the check", run.jobs["verdict"], "failure")
	contains(t, "the summary", strings.Join(run.summaries, ""), "shard 2 is missing")
	same(t, "cells", run.cells(run.firstArtifact()), []string{"gfx90a pass"})
}

func TestWorkflowIsNotGreenWithoutAPlan(t *testing.T) {
	run := callWorkflow(t)("topic", "gfx90aa", "auto")
	same(t, "the plan", run.jobs["plan"], "failure")
	same(t, "the check", run.jobs["verdict"], "failure")
	contains(t, "the log", run.log, `"gfx90aa"`, "Plan: failure")
}
