package diagnose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/matrix/results"
)

// outlivedAfter is how many lines, with no word that a command failed, show that a step went on.
const outlivedAfter = 300

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// These sort the lines that follow a network error.
var (
	aboutDownload = anyOf(
		`(?i)download|fetch|\bclon(?:e|ing)\b|\bpull|retriev|\bhttps?\b|\burl\b|network|connect|mirror|registry|remote|proxy|\b(?:ssl|tls)\b|certificate|submodule|populate|repositor|socket`,
		`(?:failed|unable|could not|couldn't|cannot|error) (?:to |while )?(?:install|build package|resolve|get|load|update|transfer|solve|checkout|prepare|spin up|(?:build|run|create|start) (?:the )?(?:image|container))`,
		`building package|step for \S+ failed|index page|no such package|attempts`,
	)
	// blamesDownload is narrower, since a failed configuration may name any library or file.
	blamesDownload = regexp.MustCompile(`(?i)download|fetch(?:ed|ing|ers)?\b|\bclon(?:e|ing)\b|https?://|submodule|populate|step for \S+ failed|no such package|repositor|\bpull`)
	// forLackOfDownload is what tools say of a file or an index that did not arrive.
	forLackOfDownload = anyOf(
		`^(?:tar|gzip|xz|bzip2|unzip|gpg|dpkg\S*|sha\d+sum)\b|index-pack|unpack-objects|expected (?:flush|'packfile'|'acknowledgments')|sha1 file '<stdout>'|protocol error|\blfs\b|early EOF|(?i:end of file|zipfile|archive format|giving up|gave up)`,
		`Could not find (?:a version|any downloads|suitable distribution)|No (?:matching )?distributions?|No local packages`,
		`Unable to locate package|no installation candidate|Couldn't find any package|unable to select packages|Unable to find a match|no longer has a Release file|does not have a Release file`,
	)
	// carriesOn is a script's word that it does without.
	carriesOn = regexp.MustCompile(`(?i)continuing|proceeding|carrying on|going on|skipping|ignoring|optional|non-?fatal|fall(?:ing)? ?back|using (?:the )?(?:cached|bundled|vendored|local|system)`)
	// triesAgain is a new try that would have printed a new error had it failed.
	triesAgain = regexp.MustCompile(`^Warning: .*Will retry in|^Cloning into`)
	// saysNothing is the advice and bookkeeping that follows any failure.
	saysNothing = anyOf(
		`(?i)retry|try(?:ing)? again|^attempt|^sleep|^waiting|^(?:note|hint|help|warning|\[notice\]|W):? |^[\W\d]*$|^at \S+ ?\(|^\^|^(?:please|see|if you|for more) `,
		`^curl failed to verify|^curl performs SSL|^If (?:this|you|the)\b|^establish a secure|^how to fix it|^More details here|^and the repository exists|^of Certificate Authority|^bundle|^using the --cacert|^the bundle|^problem with the|^not match the domain|^the -k`,
		`^Traceback|^File "|^raise |^During handling|^The above exception|end of output|^Cleaning up|^Removing intermediate|^Post job|^section_(?:start|end)|^Uploading artifacts|^\+ (?:exit|rm|echo|sleep|return|cleanup)\b|directory ['‘]`,
		`% Total|Dload +Upload|--:--|^(?:real|user|sys)\s|^closing connection|^--\d{4}-`,
	)
	// passesItOn is a wrapper's word that its child failed.
	passesItOn = anyOf(
		`(?i)exit(?:ed)?(?: with)?(?: error)? (?:code|status)|non-zero|(?:error|return) code|subprocess-exited|did not (?:run|complete) successfully|metadata-generation-failed|(?:failed and )?exited with \d`,
		`make(?:\[\d+\])?: \*\*\*|recipe for target|ninja: build stopped|Job failed|Failed building wheel|Configuring incomplete|^Finished: FAILURE|build (?:did not|failed|failure)|command (?:failed|errored)|^Dockerfile:\d|^> \[`,
		`(?:install(?:ation)?|setup|bootstrap|step|task|script|process|recipe) (?:has )?failed\W*$|BUILD_FAILED|failed to commit transaction|error making: |errors occurred|builder for \S+ failed`,
		`Analysis of target \S+ failed|executor failed running|A failure occurred in|> ERROR REPORT <|An unexpected error has occurred|marked build as failure|^\W*(?:error\W+)?(?:aborting|exiting)\W*$`,
	)
	complaint = regexp.MustCompile(`(?i)(?:error|exception)s?\b|\b(?:fatal|fail(?:ed|ure)?|cannot|could ?n[o']t|unable|not found|no such|invalid|missing|mismatch)\b|^E: `)
)

// These sort the network errors themselves.
var (
	// exitsAtOnce marks the tools that print one line and exit, so that any further output is
	// from a script that went on.
	exitsAtOnce = regexp.MustCompile(`^(?:curl: |wget: |fatal: |ssh: |urllib\.error\.|Connecting to |Resolving |Unable to establish SSL|To connect to |ERROR: (?:cannot verify|The certificate)|(?:\S+ \S+ )?ERROR \d)`)
	onlyWarns   = regexp.MustCompile(warningLine)
	triesLeft   = regexp.MustCompile(`Retry\(total=[1-9]`)
	untrusted   = regexp.MustCompile(`(?i)certificate[ _]verif|SSLCertVerification|\[60\]`)
)

// outage returns the network failure that ended the step, if one did. Taking a real break for one
// is the worst mistake, so the last network error must be the last thing that went wrong.
func (f *caseFile) outage(end window, exitCode int) *clue {
	var errors []*clue
	var refusedBy *clue
	for _, c := range f.clues {
		switch {
		case c.is(results.Network):
			if len(errors) > 0 || refusedBy == nil || !refusedBy.accountsFor(c) {
				errors = append(errors, c)
			}
		case c.role == refusal:
			errors, refusedBy = nil, c
		case c.is(results.CompileError, results.LinkError):
			errors = nil
		case c.is(results.ConfigureError) && c.role != symptom && len(errors) > 0:
			if !errors[len(errors)-1].fatalBefore(c) && !blamesDownload.MatchString(c.evidence) && !forLackOfDownload.MatchString(c.evidence) {
				errors = nil
			}
		}
	}
	if len(errors) == 0 {
		return nil
	}
	last := errors[len(errors)-1]
	last.close(end.moved(1))
	if !last.wasLastWord(exitCode) {
		return nil
	}
	return clearest(errors)
}

// accountsFor reports whether a later network error is only the echo of this refusal.
func (c *clue) accountsFor(later *clue) bool {
	return later.role == symptom || c.why == brokenClient.why && later.number-c.number <= excerptBefore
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

// wasLastWord reports whether the lines after a network error follow from it.
func (c *clue) wasLastWord(exitCode int) bool {
	switch {
	case triesLeft.MatchString(c.evidence): // pip would have said more had its next try failed
		return false
	case exitCode > 1 && strings.HasPrefix(c.evidence, fmt.Sprintf("curl: (%d)", exitCode)):
		return true
	case c.span > outlivedAfter:
		return false
	}
	terse := exitsAtOnce.MatchString(c.evidence)
	mild := c.role == notice || onlyWarns.MatchString(c.evidence)
	follows, borneOut := !mild || len(c.after) == 0, false
	after, previous := c.after, ""
	if !mild { // what comes after the command has failed is other jobs' output
		after = after[:min(len(after), max(c.span-1, 0))]
	}
	for i, text := range slices.Concat(after, c.closing) {
		text = strings.TrimSpace(text)
		complains := complaint.MatchString(text)
		borneOut = borneOut && i != len(after)
		switch {
		case carriesOn.MatchString(text) && !complains && !borneOut, triesAgain.MatchString(text):
			follows = false
		case saysNothing.MatchString(text), strings.HasPrefix(previous, `File "`) && !complains:
		case passesItOn.MatchString(text):
			return follows
		case forLackOfDownload.MatchString(text), complains && aboutDownload.MatchString(text):
			follows, borneOut = true, true
		case complains && (terse || mild || !borneOut), terse && !borneOut && !aboutDownload.MatchString(text):
			follows = false
		}
		previous = text
	}
	return follows
}
