package action_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/judge"
	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

type comment struct {
	ID   int    `json:"id"`
	Body string `json:"body"`
	User struct {
		Type string `json:"type"`
	} `json:"user"`
}

// commentServer stands in for the part of GitHub's API that holds the comments of pull request 7 of
// acme/app. The token "write" may comment, "read" may not, and "outage" gets a server error.
type commentServer struct {
	mu       sync.Mutex
	comments []comment
}

func (s *commentServer) add(author, body string) {
	c := comment{ID: len(s.comments) + 1, Body: body}
	c.User.Type = author
	s.comments = append(s.comments, c)
}

// bodies returns the text of the comments by a kind of author.
func (s *commentServer) bodies(author string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var bodies []string
	for _, c := range s.comments {
		if c.User.Type == author {
			bodies = append(bodies, c.Body)
		}
	}
	return bodies
}

func (s *commentServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	token, path := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), strings.TrimPrefix(r.URL.Path, "/repos/acme/app/issues/")
	id, _ := strconv.Atoi(strings.TrimPrefix(path, "comments/"))
	var sent comment
	switch {
	case token == "outage":
		w.WriteHeader(http.StatusBadGateway)
	case r.Method == http.MethodGet && path == "7/comments":
		page, _ := strconv.Atoi(r.FormValue("page"))
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		_ = json.NewEncoder(w).Encode(s.comments[min((page-1)*size, len(s.comments)):min(page*size, len(s.comments))])
	case token != "write":
		w.WriteHeader(http.StatusForbidden)
	case json.NewDecoder(r.Body).Decode(&sent) != nil || len(sent.Body) > 65536:
		w.WriteHeader(http.StatusUnprocessableEntity)
	case r.Method == http.MethodPost && path == "7/comments":
		s.add("Bot", sent.Body)
		w.WriteHeader(http.StatusCreated)
	case r.Method == http.MethodPatch && id > 0:
		s.comments[id-1].Body = sent.Body
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func TestOneCommentIsKeptUpToDate(t *testing.T) {
	j, github := newJob(t), &commentServer{}
	for i := range 150 {
		github.add("User", fmt.Sprint("remark ", i))
	}
	server := httptest.NewServer(github)
	defer server.Close()

	saved := func(name string, run *results.Run) string {
		file, err := os.Create(filepath.Join(j.temp, name))
		must(t, err)
		defer file.Close()
		judge.Conclude(run)
		must(t, run.Write(file))
		return "_RESULTS=" + file.Name()
	}
	red, green := saved("red.json", gridtest.Large(4, 200)), saved("green.json", gridtest.Run("gfx90a\n6.2 pass"))
	write(t, filepath.Join(j.temp, "pull.json"), `{"pull_request": {"number": 7}}`)
	write(t, filepath.Join(j.temp, "push.json"), `{"ref": "refs/heads/main"}`)

	// step checks that the job goes on, and how many comments of ours there are afterwards.
	step := func(comments int, variables ...string) (printed, first string) {
		t.Helper()
		defaults := []string{"GITHUB_API_URL=" + server.URL, "GITHUB_SERVER_URL=https://github.example", "GITHUB_TOKEN=write",
			"GITHUB_EVENT_PATH=pull.json", "GITHUB_RUN_ID=5", "_COMMENT_KEY=job"}
		printed, status := j.run([]string{script(t, "comment.sh")}, append(defaults, variables...)...)
		bodies := github.bodies("Bot")
		if status != 0 || len(bodies) != comments {
			t.Fatalf("with %q the status is %d, and there are %d comments:\n%s", variables, status, len(bodies), printed)
		}
		return printed, append(bodies, "")[0]
	}

	printed, _ := step(0, red, "GITHUB_EVENT_PATH=push.json")
	contains(t, "a push", printed, "not for a pull request")
	printed, _ = step(0, red, "GITHUB_TOKEN=read")
	contains(t, "a fork", printed, "::notice::", "pull-requests: write")
	printed, _ = step(0, red, "GITHUB_TOKEN=outage")
	contains(t, "an outage", printed, "502", "::warning::")

	_, body := step(1, red)
	contains(t, "the first comment", body, "Red: 200 cells failed", "shortened", "(https://github.example/acme/app/actions/runs/5)")
	github.mu.Lock()
	github.comments[0].Body = body // Somebody has copied it.
	github.mu.Unlock()
	_, updated := step(1, green, "GITHUB_RUN_ID=7")
	contains(t, "the next run's", updated, "Green")
	same(t, "the copy", github.bodies("User")[0], body)
	_, body = step(1, red, "GITHUB_RUN_ID=6")
	same(t, "the comment after a run that ended late", body, updated)
	_, body = step(1, "_RESULTS=", "GITHUB_RUN_ID=8")
	contains(t, "the comment of a run without results", body, "No verdict")
	step(2, green, "_COMMENT_KEY=another job")
}
