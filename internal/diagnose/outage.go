package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

var (
	// forLackOfDownload is what tools say when something did not arrive.
	forLackOfDownload = anyOf(
		`(?i)download|fetch|\bclon(?:e|ing)\b|\bpull|retriev|\bhttps?\b|\burl\b|network|connect|mirror|registry|remote|proxy|\b(?:ssl|tls)\b|certificate|submodule|populate`,
		`^(?:tar|gzip|xz|bzip2|unzip|gpg|curl|wget|dpkg\S*|sha\d+sum)\b|index-pack|early EOF|end of file|zipfile|archive`,
		`from versions: none|No matching distribution|Unable to locate package|no installation candidate|index page|Could not find suitable distribution|Couldn't find any package`,
		`(?:failed|unable|could not|error) (?:to |while )?(?:install|build package|resolve|get|load|update|transfer)|step for \S+ failed|giving up|gave up|attempts|no such package|unable to select packages`,
	)
	// carriesOn is a script's word that it does without.
	carriesOn = regexp.MustCompile(`(?i)continuing|proceeding|carrying on|going on|skipping|ignoring|optional|non-?fatal|fall(?:ing)? ?back|using (?:the )?(?:cached|bundled|vendored|local|system)`)
	// saysNothing is the advice and bookkeeping that follows any failure.
	saysNothing = anyOf(
		`(?i)retry|trying again|^attempt|^sleep|^waiting|^(?:note|hint|help|warning|\[notice\]|W):? |^[\W\d]*$|^at \S+\(|^\^`,
		`^establish a secure|^how to fix it|^More details here|^please make sure|^and the repository exists|^of Certificate Authority|^bundle|^using the --cacert|^the bundle|^problem with the|^not match the domain|^the -k`,
		`^Traceback|^File "|^raise |^During handling|^The above exception|end of output|^Cleaning up|^Removing intermediate|^Post job|^section_(?:start|end)|^Uploading artifacts|^\+ (?:exit|rm|echo|sleep|return|cleanup)\b|directory ['‘]`,
		`% Total|Dload +Upload|--:--|^(?:real|user|sys)\s`,
	)
	// passesItOn is a wrapper's word that its child failed.
	passesItOn = anyOf(
		`(?i)exit(?:ed)?(?: with)?(?: error)? (?:code|status)|non-zero|(?:error|return) code|subprocess-exited|did not (?:run|complete) successfully|metadata-generation-failed`,
		`make(?:\[\d+\])?: \*\*\*|recipe for target|ninja: build stopped|Job failed|Failed building wheel|Configuring incomplete|^Finished: FAILURE|build (?:did not|failed|failure)|command (?:failed|errored)|^Dockerfile:\d|^> \[`,
	)
	complaint = regexp.MustCompile(`(?i)error\b|\bfatal\b|\bfail(?:ed|ure)\b|\bcannot\b|\bnot found\b|\binvalid\b|\bmissing\b|mismatch|exception\b`)

	// exitsAtOnce marks the tools that print one line and exit, so that any further output is
	// from a script that went on.
	exitsAtOnce = regexp.MustCompile(`^(?:curl: |wget: |fatal: |ssh: |urllib\.error\.|Connecting to |Resolving |Unable to establish SSL|To connect to |ERROR: (?:cannot verify|The certificate)|\S+ \S+ ERROR \d)|^ERROR \d`)
	// installer marks a failed download that is no test's own output.
	installer = regexp.MustCompile(`Retrying \(Retry|^[EW]: Failed to fetch|^fatal: unable to access|RPC failed|^Conda\w+Error|^npm (?:ERR!|error)|Could not (?:install packages|fetch URL)|spurious network|^curl: \(6\)`)
	triesLeft = regexp.MustCompile(`Retry\(total=[1-9]`)
)

// outage returns the network failure that ended the step, if one did. Taking a real break for one
// is the worst mistake, so the last network error must be the last thing that went wrong.
func (f *caseFile) outage(o Options) *clue {
	var errors []*clue
	for _, c := range f.clues {
		switch {
		case c.is(results.Network):
			if c.role == symptom && len(errors) == 0 && f.first(func(o *clue) bool { return o.role == refusal }) != nil {
				continue // git hangs up after a refusal too
			}
			errors = append(errors, c)
		case c.role == refusal, c.is(results.CompileError, results.LinkError):
			errors = nil
		case c.is(results.ConfigureError) && len(errors) > 0:
			if !errors[len(errors)-1].fatalBefore(c) && c.role != symptom && !forLackOfDownload.MatchString(c.evidence) {
				errors = nil
			}
		}
	}
	if len(errors) == 0 || !errors[len(errors)-1].wasLastWord(o.ExitCode) {
		return nil
	}
	if o.Step == Test && !slices.ContainsFunc(errors, func(c *clue) bool { return installer.MatchString(c.evidence) }) {
		return nil
	}
	return clearest(errors)
}

// clearest picks the error to show: a certificate's, since that has a remedy, else the first
// that is more than a warning.
func clearest(errors []*clue) *clue {
	best := errors[len(errors)-1]
	for _, c := range slices.Backward(errors) {
		if c.role == proof && (best.hint == "" || c.hint != "") {
			best = c
		}
	}
	if best.hint == "" && untrusted.MatchString(best.evidence) {
		best.rule = &rule{cause: results.Network, hint: certificateHint}
	}
	return best
}

var untrusted = regexp.MustCompile(`(?i)certificate`)

func (c *clue) fatalBefore(later *clue) bool { return c.fatalAt != 0 && c.fatalAt < later.number }

// wasLastWord reports whether the lines after a network error follow from it.
func (c *clue) wasLastWord(exitCode int) bool {
	if triesLeft.MatchString(c.evidence) {
		return false // pip would have said more had its next try failed
	}
	if exitCode > 1 && strings.HasPrefix(c.evidence, fmt.Sprintf("curl: (%d)", exitCode)) {
		return true
	}
	terse := exitsAtOnce.MatchString(c.evidence)
	follows, borneOut := c.role != notice || len(c.after) == 0, false
	for _, text := range c.after {
		text = strings.TrimSpace(text)
		switch {
		case passesItOn.MatchString(text):
			return follows
		case carriesOn.MatchString(text) && terse:
			return false
		case saysNothing.MatchString(text):
		case forLackOfDownload.MatchString(text):
			follows, borneOut = true, true
		case terse, complaint.MatchString(text) && (!borneOut || c.role == notice):
			follows = false
		}
	}
	return follows
}

// endedTheStep reports whether nothing else went wrong after a line that scripts often outlive.
func (c *clue) endedTheStep() bool {
	return c.fatalAt != 0 || len(c.after) < excerptAfter
}
