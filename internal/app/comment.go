package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/output"
	"github.com/gfxmatrix/gfxmatrix/internal/output/github"
	"github.com/gfxmatrix/gfxmatrix/reports"
)

// noResultsComment replaces an earlier report, which would otherwise look current.
const noResultsComment = "## ⚠️ No verdict: this run left no complete results\n\nIts log says why.\n"

// Comment keeps the report of a results.json as a comment on the pull request that started this job of
// GitHub Actions. With an empty path it says that there are no results. If there is no pull request, or
// the token may not write, it says so on w and returns no error.
func Comment(ctx context.Context, w io.Writer, key, path string) error {
	number, err := pullRequestNumber(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil {
		return fmt.Errorf("read the event that started the job: %w", err)
	}
	if number == 0 {
		_, err := fmt.Fprintln(w, "This run is not for a pull request, so there is no comment.")
		return err
	}
	body, err := commentBody(path)
	if err != nil {
		return err
	}
	repository := os.Getenv("GITHUB_REPOSITORY")
	runID, _ := strconv.ParseInt(os.Getenv("GITHUB_RUN_ID"), 10, 64) // Without it the latest comment wins.
	body += fmt.Sprintf("\n[The logs and the full report](%s/%s/actions/runs/%d)\n", os.Getenv("GITHUB_SERVER_URL"), repository, runID)

	pr := github.PullRequest{API: os.Getenv("GITHUB_API_URL"), Repository: repository, Number: number, Token: os.Getenv("GITHUB_TOKEN")}
	err = pr.Keep(ctx, github.Comment{Key: key, RunID: runID, Body: body})
	if errors.Is(err, github.ErrForbidden) {
		_, err = fmt.Fprintf(w, "::notice::gfxmatrix: %v. It needs `pull-requests: write`, which a pull request from a fork does not get.\n", err)
	}
	return err
}

// pullRequestNumber returns 0 for an event that is not about a pull request.
func pullRequestNumber(eventFile string) (int, error) {
	content, err := os.ReadFile(eventFile)
	if err != nil {
		return 0, err
	}
	var event struct {
		PullRequest struct {
			Number int `json:"number"`
		} `json:"pull_request"`
	}
	err = json.Unmarshal(content, &event)
	return event.PullRequest.Number, err
}

func commentBody(path string) (string, error) {
	if path == "" {
		return noResultsComment, nil
	}
	run, err := output.Read(path)
	if err != nil {
		return "", err
	}
	var body strings.Builder
	err = reports.Comment(&body, run)
	return body.String(), err
}
