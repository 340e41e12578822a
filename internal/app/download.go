package app

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
	"github.com/gfxmatrix/gfxmatrix/internal/text/words"
)

// Download is roughly what an engine that has never built a row fetches and stores for it, in GB.
type Download struct{ Fetched, Unpacked int }

// DownloadOf knows AMD's releases. It is zero for an image of the user's, and for an installed row.
// The sizes are those that users of AMD's images have reported, and vary with the release.
func DownloadOf(row plan.Row) Download {
	switch {
	case !row.Release:
		return Download{}
	case strings.HasSuffix(row.Image, "-full"):
		return Download{8, 28}
	case strings.HasSuffix(row.Image, "-complete"), row.Apt != nil && slices.Contains(row.Apt.Packages, "rocm-libs"):
		return Download{5, 26}
	default:
		return Download{1, 4}
	}
}

// DescribeDownloads says what a first run of the rows downloads. It is empty where none is a release.
func DescribeDownloads(rows []plan.Row) string {
	total, others := totalDownload(rows)
	if total == (Download{}) {
		return ""
	}
	text := fmt.Sprintf("a first run downloads about %d GB, which unpacks to about %d GB", total.Fetched, total.Unpacked)
	if others > 0 {
		text += ", and the images of " + words.Count(others, "other row")
	}
	if slices.ContainsFunc(rows, func(row plan.Row) bool { return row.Release && strings.HasSuffix(row.Image, "-full") }) {
		text += "; from 7.14, AMD's only image is the large -full one"
	}
	return text
}

// totalDownload counts an image once, and also returns how many container rows are of unknown size.
func totalDownload(rows []plan.Row) (total Download, others int) {
	counted := map[string]bool{}
	for _, row := range rows {
		if !row.Release && !row.Installed {
			others++
		}
		if size := DownloadOf(row); row.Release && !counted[row.Version] {
			counted[row.Version] = true
			total = Download{total.Fetched + size.Fetched, total.Unpacked + size.Unpacked}
		}
	}
	return total, others
}
