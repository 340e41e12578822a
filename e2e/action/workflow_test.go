package action_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
)

const token = "s3cret %0A=value"

// privateRegistry serves the tests' registry to the user "ci" with the token, and returns its host and port.
func privateRegistry(t *testing.T) string {
	public := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ci" || password != token {
			w.Header().Set("WWW-Authenticate", `Basic realm="private"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		public.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "http://127.0.0.1", "localhost", 1)
}

// callWorkflow returns a function that pushes a project to a branch. The project builds only if the
// workflow logs in to its registry, passes its secret, and keeps gfxmatrix's own files out of its source.
func callWorkflow(t *testing.T) func(branch, gfx, shards string, flags ...string) *workflowRun {
	registry := privateRegistry(t)
	files := project(".", `secrets: [TOKEN]
tiers: {pr: {gfx: rdna2}}
test: |
  test ! -e .gfxmatrix
  test "$TOKEN" = '`+token+`'
`)
	files["gfxmatrix.yaml"] = strings.Replace(files["gfxmatrix.yaml"], "REGISTRY", registry, 1)
	r := newRepository(t, files)
	return func(branch, gfx, shards string, flags ...string) *workflowRun {
		return r.push(branch, "caller.yml", append(flags, "--var=GFX="+gfx, "--var=SHARDS="+shards, "--var=REGISTRY="+registry, "--secret=TOKEN="+token)...)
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

	// Another selection, narrowed by a tier, in a single shard.
	topic := push("fix#1317", "gfx908,gfx1030", "auto", "--var=TIER=pr")
	same(t, "the branch's check", topic.jobs["verdict"], "success")
	same(t, "its outputs", topic.seen("outputs"), "green "+topic.firstArtifact())
	same(t, "its cells", topic.cells(topic.firstArtifact()), []string{"gfx1030 fail still-failing"})
	contains(t, "its live log", topic.log, "1 error generated when compiling for gfx1030")
	same(t, "it saved a baseline", strings.Contains(topic.calls, "save gfxmatrix-baseline-"), false)

	// The first run again, but one shard's upload is lost. The default branch is compared with no baseline.
	again := push(defaultBranch, "gfx90a,gfx1030", "2", "--env=OUTAGE=2-of-2")
	same(t, "the check without a shard", again.jobs["verdict"], "failure")
	contains(t, "its summary", strings.Join(again.summaries, ""), "shard 2 is missing")
	same(t, "its cells", again.cells(again.firstArtifact()), []string{"gfx90a pass"})
	same(t, "it restored a baseline", strings.Contains(again.calls, "restore gfxmatrix-baseline-"), false)
	contains(t, "its uses of the cache", again.calls, "restore gfxmatrix-program-", "restore gfxmatrix-cache-", "save gfxmatrix-cache-")
}

func TestWorkflowIsNotGreenWithoutAPlan(t *testing.T) {
	run := callWorkflow(t)("topic", "gfx90aa", "auto")
	same(t, "the plan", run.jobs["plan"], "failure")
	same(t, "the check", run.jobs["verdict"], "failure")
	contains(t, "the log", run.log, `"gfx90aa"`, "Plan: failure")
}
