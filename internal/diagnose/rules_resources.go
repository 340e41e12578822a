package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

const (
	warningLine = `(?i:^(?:\S+: )?(?:\[?warn(?:ing)?\b|W: |note: |hint: ))`
	// namesIdentifier is a compiler's error about code that only handles a failure.
	namesIdentifier = `\d: (?:fatal )?error: .*(?:identifier|declared|member|no matching|unused)|undefined (?:reference|symbol)`
)

var resourceRules = []rule{
	{
		cause: results.DiskFull, role: notice,
		why: "a warning about space explains a failure that has no cause of its own",
		patterns: []string{
			`(?i)\bwarn(?:ing)?\b.*(?:no space left on device|disk quota exceeded)`,
			`You are running out of disk space`,
			`At least one invalid signature was encountered`, // apt, when it cannot write the file to check
		},
	},
	{
		cause: results.DiskFull,
		why:   "a write failed for lack of space, whatever the tool then makes of it",
		patterns: []string{
			`(?i)no space left on (?:the )?device`,
			`(?i)disk quota exceeded|quota exceeded \(os error`,
			`\bENOSPC\b|\bEDQUOT\b|\[Errno (?:28|122)\]|NoSpaceLeftError`,
			`(?i)(?:not enough|insufficient|n't have enough|ran out of|out of) (?:free |disk ?|free disk |storage )space`,
			`(?i)not enough space (?:on|in|left|available)|insufficient space (?:on|in)|no space left\b`,
			`(?i)\bdisk (?:is )?full\b|file ?system (?:is )?full`,
			`(?i)more space (?:needed )?on the \S+ filesystem|needs \d+[KMG]B on the \S+ filesystem`,
			`(?i)low on resource: ephemeral-storage|ephemeral local storage usage exceeds`,
			`Partition \S+ too full`,
			`IO failure on output stream\.?$|Wrote only \d+ of \d+ bytes`,
			`(?i)out of diskspace|\berrno[ =:]+28\b|disk usage quota|insufficient storage|no storage space`,
			`设备上没有空间|kein Speicherplatz mehr|Aucun espace disponible|No queda espacio en|не осталось свободного места`,
		},
		unless: `(?i)file watchers|inotify|(?:if|whether|check|ensure) .*disk|Failed to allocate file|` + namesIdentifier,
	},
	{
		cause: results.OutOfMemory, role: kill,
		why: "SIGKILL comes from outside, nearly always from the kernel when memory runs out; a crash banner may follow",
		patterns: []string{
			`unable to execute command: (?:Killed|Getötet|已杀死)`,
			`(?:internal compiler error|fatal error): (?:Killed|Getötet|已杀死|Processus arrêté)|Killed signal terminated program`,
			`(?:^|: |\d +|\] )(?:Killed|Getötet|已杀死|Processus arrêté)(?:$|: 9|  | \(program| [\w./"$-]*[/"$])`,
			`line \d+: +\d+ Killed`,
			`(?:已杀死|\(killed\)|Getötet) signal terminated|Signal (?:Getötet|Processus arrêté) |Received "killed" signal`,
			`(?i)(?:terminated|killed|died|exited|failed) (?:with|by|due to|from|on) signal:? (?:9\b|SIGKILL|KILL)`,
			`signal: (?:killed|9\b)|Signals\.SIGKILL|signal=SIGKILL|SIGKILL\(-9\)|signal SIGKILL|\(SIGKILL\)|terminated by kill signal`,
			`(?:Subprocess|Child) killed|\(Killed\)|failed \(Killed`,
			`(?i)(?:exit(?:ed)?(?: with)?(?: exit)? (?:code|status)|non-zero code|return ?code|exitcode):? \(?(?:137|-9)\b`,
			`\] (?:Error|Fehler|Erreur|错误) 137\b|FAILED: \[code=137\]`,
			`OOMKilled|(?i:\boom[-_ ]kill)|Out of memory: Kill`,
			`\((?:Exit|exit code) (?:137|-9)\)|exited with 137|Exit code is 137|code: 137\b|Killed process \d+ \(|died with <Signals.SIGKILL|Command terminated by signal 9|Server terminated abruptly`,
		},
		unless: `\(ignored\)|OOMKilled"?[:=] ?false|(?i:timed out|timeout\b.*\bkill)`,
	},
	{
		cause: results.OutOfMemory,
		why:   "an allocation failed; compilers abort on that and print their crash banner",
		patterns: []string{
			`(?i)\bout of memory\b|\bout of heap space`,
			`(?i)(?:cannot|can't|could not|couldn't|unable to|failed to) allocate (?:enough |sufficient )?memory`,
			`(?i)memory exhausted|not enough memory|insufficient memory|memory allocation (?:of \d+ bytes )?fail(?:ed|ure)`,
			`(?:^|instance of '|what\(\): +|[eE]rror: |[eE]xception:? |type )(?:std::|St9)bad_alloc`,
			`(?:\b|Array)MemoryError(?:$|:)|OutOfMemoryError|ErrorOutOfMemory|\bENOMEM\b`,
			`(?i)memory limit (?:was )?exceeded|exceeded (?:\w+ )?memory limit|low on resource: memory`,
			`LLVM ERROR: (?:Buffer )?[aA]llocation failed|paging file is too small`,
			`(?i)unable to allocate (?:section memory|[\d.]+ ?[GMT]iB)|cannot allocate \d+ bytes|ran out of (?:RAM|swap)|error (?:C1076|C3859|LNK1102):`,
			`(?:pthread_create failed|\bv?fork(?: failed|: retry)?|posix_spawn(?: failed)?|thread constructor failed): Resource temporarily unavailable`,
			`虚拟内存耗尽|无法分配内存|Nicht genügend Hauptspeicher`,
		},
		unless: warningLine + `|static TLS block|out of memory bounds|\b(?:if|may|might|avoid|prevent)\b.*out of memory|` + namesIdentifier,
	},
}
