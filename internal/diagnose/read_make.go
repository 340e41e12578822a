package diagnose

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const makeName = `make(?:\.exe)?(?:\[\d+\])?: `

var makeForms = []form{
	{makeName + `\*\*\* \[`, endsRecipe, readFailedRecipe},
	{`\] \w+ \d+ \(ignor\S+\)$`, endsRecipe, func(s *scanner, w window) {
		_, target, _ := parseRecipe(w.text(0))
		s.ignoreFailure(target)
	}},
	{makeName + `\*\*\* No |\.  Stop\.$|:\d+: \*\*\* `, endsRecipe, readMakeError},
	{makeName + `(?:\*\*\* |Target |Entering |Leaving )|: recipe for target `, aside, nil},
	{`^FAILED: Build did NOT|ninja: build stopped`, passesItOn, func(s *scanner, w window) {
		s.closeEdge(w)
		s.latest = cmp.Or(s.latest, s.make.last)
		s.reopen()
		s.commandFailed()
	}},
	{`^FAILED: (?:\[code=\d+\] )?[^\s\d]`, endsRecipe, readFailedEdge},
	{`^\[\d+/\d+\] `, newWork, func(s *scanner, w window) {
		s.closeEdge(w)
		s.wentOn()
	}},
	{`^ninja: (?:error|fatal): `, 0, func(s *scanner, w window) { s.add(w.candidateOr(results.ConfigureError, fatal)) }},
	{`\|\| *(?:true|:|exit 0)[ ;)]*$`, aside, func(s *scanner, w window) { s.make.tolerated = toleratedSource(w.text(0)) }},
}

// makeState is what the readers of make and ninja remember.
type makeState struct {
	// below counts the failures of sub-makes, by level, that the make above them may still pass on.
	below [8]int
	level int // of the latest failure
	last  *candidate
	// lastLine is the number of the latest line that named a failed recipe.
	lastLine int
	// edge is the line with which ninja began the output of a command that failed.
	edge       *candidate
	edgeStatus int
	// tolerated is the source of the latest echoed command that ends in "|| true".
	tolerated string
	// notFound holds recent "command not found" lines that are not yet matched with a recipe. Under -j, other jobs
	// print between such a line and the one in which make reports the recipe.
	notFound []*candidate
}

// toleratedSource returns the source file of the command right before "||". Only that command may fail.
func toleratedSource(line string) string {
	line = line[:strings.LastIndex(line, "||")]
	return sourceIn(line[strings.LastIndexByte(line, ';')+1:])
}

func (m *makeState) tolerates(source string) bool {
	return m.tolerated != "" && baseName(source) == baseName(m.tolerated)
}

// parseRecipe splits a line such as "make[1]: *** [Makefile:3: a.o] Error 1".
func parseRecipe(text string) (level int, target string, status int) {
	program, rest, _ := strings.Cut(text, "]: ")
	if before, digits, nested := strings.Cut(program, "make["); nested && !strings.Contains(before, "***") {
		level, _ = strconv.Atoi(digits) // 0 is the top level.
		text = rest
	}
	_, target, _ = strings.Cut(text[max(0, strings.Index(text, "** [")):], "[")
	target, rest, _ = strings.Cut(target, "] ")
	if i := strings.LastIndex(target, ": "); i >= 0 {
		target = target[i+2:]
	}
	if status = statusOfSignal(rest); status == 0 {
		status, _ = strconv.Atoi(rest[strings.LastIndexByte(rest, ' ')+1:]) // 0 stands for not known.
	}
	return level, target, status
}

func readFailedRecipe(s *scanner, w window) {
	level, target, status := parseRecipe(w.text(0))
	m := &s.make
	level = min(max(level, 0), len(m.below)-2)
	// A sub-make ends with 2, which a shell loop around it may turn into any status.
	passedOn := !isObject(target) && (m.level > level || status == 2 && (m.below[level+1] > 0 || w.is(-1, endsRecipe) && m.level >= level))
	if passedOn && !slices.ContainsFunc(s.open, func(o openFailure) bool { return o.makes(target) }) {
		if status != 2 {
			s.claimOpen()
		}
		m.below[level+1] = max(0, m.below[level+1]-1)
		s.latest, s.current, s.likelyCause, s.fallbackCause = m.last, nil, nil, nil
	} else {
		s.recipeFailed(w, target, status)
	}
	m.below[level]++
	if m.level = level; level == 0 {
		clear(m.below[:])
	}
}

// readMakeError reads make's own complaint, which is a failure apart from any before it.
func readMakeError(s *scanner, w window) {
	f := w.candidateOr(results.ConfigureError, fatal)
	if s.latest != nil && containsAny(f.evidence, "no makefile found", "No rule to make target 'install'") {
		return // It follows from a configure step that failed.
	}
	s.add(f)
	level, _, _ := parseRecipe(w.text(0))
	s.make.level = min(max(level, 0), len(s.make.below)-2)
	s.make.below[s.make.level]++
	s.open = slices.DeleteFunc(s.open, func(o openFailure) bool { return o.candidate == s.current })
	if s.make.edge != nil {
		s.make.lastLine = f.number
	}
	s.make.last, s.current = s.latest, nil
}

// ignoreFailure drops the failure of the command that builds a target, or else that of the latest command.
func (s *scanner) ignoreFailure(target string) {
	i := slices.IndexFunc(s.open, func(o openFailure) bool { return o.makes(target) })
	if i < 0 && s.current != nil {
		i = len(s.open) - 1
	}
	if i >= 0 && !s.open[i].byUserRule {
		s.open[i].occurrences--
		s.open = slices.Delete(s.open, i, i+1)
	}
	s.current, s.latest, s.likelyCause, s.fallbackCause, s.compiler = nil, nil, nil, nil, compilerState{}
}

func readFailedEdge(s *scanner, w window) {
	s.closeEdge(w)
	// A command that uses the terminal has printed its failure before this line.
	if s.current == nil {
		s.open, s.fallbackCause, s.compiler = s.open[:0], nil, compilerState{}
	}
	f := w.candidate(results.Unknown, fatal)
	f.source, s.make.edgeStatus = strings.TrimPrefix(f.evidence, "FAILED: "), 0
	if code, rest, found := strings.Cut(f.source, "] "); found {
		s.make.edgeStatus, _ = strconv.Atoi(strings.TrimPrefix(code, "[code=")) // 0 stands for not known.
		f.source = rest
	}
	f.source, _, _ = strings.Cut(f.source, " ")
	// A build inside this one names its own failures.
	if s.make.edge = f; containsAny(w.text(1), " --build ", "ninja ", "/make ", "/gmake ") && w.line(1).read == nil {
		f.role = generic
	}
}

// closeEdge ends the output of ninja's failed command, before the window's line.
func (s *scanner) closeEdge(w window) {
	edge := s.make.edge
	if edge == nil {
		return
	}
	s.make.edge = nil
	if s.make.lastLine > edge.number || edge.role == generic && s.current == nil && s.likelyCause == nil {
		s.fallbackCause = cmp.Or(s.fallbackCause, edge)
		return
	}
	s.explainRecipe(edge.source, s.make.edgeStatus, w, edge)
	s.make.lastLine = w.line(-1).number
}

func (s *scanner) recipeFailed(w window, target string, status int) {
	s.explainRecipe(target, status, w, w.candidate(results.Unknown, fatal))
	s.make.lastLine = w.line(0).number
}

// explainRecipe finds the failure that made a recipe fail, or else lists the recipe itself. The recipe's
// output ends before w.
func (s *scanner) explainRecipe(target string, status int, w window, recipe *candidate) {
	s.recorded.offerHidden(s, target)
	if i := slices.IndexFunc(s.open, func(o openFailure) bool { return o.makes(target) }); i >= 0 {
		s.takeByName(i)
	} else if n := len(s.make.notFound); status == notFoundStatus && n > 0 && (!s.likelyCauseFits(status, w) || s.likelyCause.saysNotFound()) {
		s.claim(s.make.notFound[n-1])
		s.make.notFound = s.make.notFound[:n-1]
	} else if !s.takeUnnamed(target, status, w, recipe) {
		s.claim(s.unexplained(target, status, w, recipe))
	}
	s.make.last, s.retriable = s.latest, s.retriable[:0]
	s.current, s.likelyCause, s.fallbackCause, s.compiler = nil, nil, nil, compilerState{sources: s.compiler.sources[:0]}
}

// claim lists a failure as that of the recipe which has just ended.
func (s *scanner) claim(f *candidate) {
	s.fail(f).claimed = true
	s.open = s.open[:len(s.open)-1]
}

func (s *scanner) takeByName(i int) {
	o := s.open[i]
	o.claimed, s.latest, s.open = true, o.candidate, slices.Delete(s.open, i, i+1)
	if o.borrower != nil {
		s.list(o.borrower).claimed = true
	}
}

// takeUnnamed matches a recipe with the failures before it when no file name links them. It takes them all,
// since several commands may fail in one recipe.
func (s *scanner) takeUnnamed(target string, status int, w window, recipe *candidate) bool {
	waiting := s.latest != nil && slices.ContainsFunc(s.open, func(o openFailure) bool { return !o.taken })
	if s.likelyCauseFits(status, w) && (s.likelyCause.isTransfer() || !waiting && (s.fallbackCause == nil || !s.likelyCause.is(results.Unknown))) {
		s.listLikelyCause()
	}
	wentOn := s.latest == nil
	var taken []*openFailure
	for i := range s.open {
		if o := &s.open[i]; !o.taken {
			o.taken, o.claimed, s.latest, taken = true, true, o.candidate, append(taken, o)
		}
	}
	switch {
	case len(taken) > 0:
		last := taken[len(taken)-1]
		// make went on after this command, so the build may tolerate it. It must not hide the failure of this recipe.
		passedOver := last.command != nil && last.number < s.make.lastLine && (wentOn || status != last.command.Exit.Code)
		if passedOver || last.endedOtherwise(status, w) {
			return false
		}
		if len(taken) == 1 && !isObject(target) {
			last.borrower = recipe
		}
		if last.source == "" {
			s.open = slices.DeleteFunc(s.open, func(o openFailure) bool { return o == *last && o.source == "" })
		}
		return true
	case len(s.open) > 0 && (isObject(target) || w.is(-1, endsRecipe|aside)) && s.open[0].byCompiler && s.open[0].borrower == nil:
		// Under -j two commands may print before make names either.
		s.open = slices.Delete(s.open, 0, 1)
		return true
	}
	return false
}

// unexplained is the failure of a recipe in whose output no reader found one.
func (s *scanner) unexplained(target string, status int, w window, recipe *candidate) *candidate {
	if death := deathBy(status, recipe.at); death != nil && (s.fallbackCause == nil || !s.fallbackCause.byCompiler) {
		return death
	}
	if s.fallbackCause != nil {
		return s.fallbackCause
	}
	f := s.lastError(w, newWork|endsRecipe)
	switch {
	case f.at == w, status == notFoundStatus && f.at.line(0).read != nil: // A reader's line has been ruled out.
		return recipe
	case s.toneOf([]byte(f.evidence))&complains == 0:
		// Under -j that line may be any job's, so it must not name the failure.
		f.signature, _ = identifyLine(results.Unknown, recipe.evidence, "")
	case isObject(target) && hasAnyPrefix(f.evidence, "error: ", "Error: ", "fatal error: "):
		f.cause = results.CompileError
	}
	return f
}

// makes reports whether the failed command is the one that builds a target, as far as names tell.
func (o openFailure) makes(target string) bool {
	if o.command != nil {
		if output := outputOf(o.command); output != "" {
			return strings.HasSuffix(output, "/"+strings.TrimLeft(path.Clean(target), "./"))
		}
	}
	stem, _, _ := strings.Cut(baseName(o.source), ".")
	name, _, _ := strings.Cut(baseName(target), ".")
	before, matches := strings.CutSuffix(name, stem)
	return stem != "" && matches && (before == "" || strings.HasSuffix(before, "_") || strings.HasSuffix(before, "-")) && isObject(target)
}

func isObject(file string) bool {
	return slices.Contains([]string{".o", ".obj", ".lo", ".bc", ".hsaco", ".co"}, path.Ext(file))
}
