// Package github keeps a report as one comment on a pull request.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"
)

const (
	// commentsPerPage is the largest page that GitHub gives.
	commentsPerPage = 100
	// maxPages is more than the 2,500 comments at which GitHub locks a pull request.
	maxPages       = 30
	requestTimeout = 30 * time.Second
	maxResponse    = 32 << 20
)

// ErrForbidden says that the token may not write comments, as in a pull request from a fork.
var ErrForbidden = errors.New("the token may not comment on the pull request")

// PullRequest is where a comment goes.
type PullRequest struct {
	// API is the address of GitHub's REST API, and Repository is OWNER/NAME.
	API, Repository string
	Number          int
	Token           string
}

// Comment is the text that one job keeps on a pull request.
type Comment struct {
	// Key is the same in every run of the job, and differs from those of other jobs. It holds letters and digits.
	Key string
	// RunID orders the runs of the job.
	RunID int64
	Body  string
}

// marker is the first line of a comment, which GitHub does not show. It holds the key and the run's id.
var marker = regexp.MustCompile(`\A<!-- gfxmatrix (\w+) run (\d+) -->`)

type postedComment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	User struct {
		Type string `json:"type"`
	} `json:"user"`
}

// Keep posts the comment, or replaces the one with the same key. It leaves the comment of a later run
// alone, since runs can end out of order.
func (p PullRequest) Keep(ctx context.Context, c Comment) error {
	id, runID, err := p.find(ctx, c.Key)
	if err != nil || runID > c.RunID {
		return err
	}
	content := map[string]string{"body": fmt.Sprintf("<!-- gfxmatrix %s run %d -->\n%s", c.Key, c.RunID, c.Body)}
	request, err := json.Marshal(content)
	if err != nil {
		return err
	}
	if id == 0 {
		_, err = p.call(ctx, http.MethodPost, fmt.Sprintf("%d/comments", p.Number), request)
	} else {
		_, err = p.call(ctx, http.MethodPatch, fmt.Sprintf("comments/%d", id), request)
	}
	return err
}

// find returns the id of the comment with a key, and that of the run that wrote it. Both are 0 if there is
// none. It skips the comments of people, who may have copied one of ours.
func (p PullRequest) find(ctx context.Context, key string) (id, runID int64, err error) {
	for page := 1; page <= maxPages; page++ {
		response, err := p.call(ctx, http.MethodGet, fmt.Sprintf("%d/comments?per_page=%d&page=%d", p.Number, commentsPerPage, page), nil)
		if err != nil {
			return 0, 0, err
		}
		var comments []postedComment
		if err := json.Unmarshal(response, &comments); err != nil {
			return 0, 0, fmt.Errorf("read the pull request's comments: %w", err)
		}
		for _, comment := range comments {
			if m := marker.FindStringSubmatch(comment.Body); m != nil && m[1] == key && comment.User.Type != "User" {
				runID, _ := strconv.ParseInt(m[2], 10, 64) // The marker holds only digits there.
				return comment.ID, runID, nil
			}
		}
		if len(comments) < commentsPerPage {
			break
		}
	}
	return 0, 0, nil
}

// call sends a request for a path below the repository's issues, which include its pull requests.
func (p PullRequest) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("%s/repos/%s/issues/%s", p.API, p.Repository, path), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+p.Token)
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	rateLimited := response.Header.Get("Retry-After") != "" || response.Header.Get("X-Ratelimit-Remaining") == "0"
	switch status := response.StatusCode; {
	case status/100 == 2:
		return io.ReadAll(io.LimitReader(response.Body, maxResponse))
	// GitHub answers 404 where the token may not even read.
	case !rateLimited && (status == http.StatusUnauthorized || status == http.StatusForbidden || status == http.StatusNotFound):
		return nil, ErrForbidden
	default:
		return nil, fmt.Errorf("GitHub answered %s", response.Status)
	}
}
