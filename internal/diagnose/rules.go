package diagnose

import "github.com/gfxmatrix/gfxmatrix/internal/results"

// rule gives a cause to a message that many tools share, or that no reader recognises.
type rule struct {
	id      string
	cause   results.Cause // empty for a harmless line that a later rule would match
	role    role
	speaker speaker
	needs   tone // what else the line must say
	refusal bool // a server's final answer, which no retry changes
	why     string
	pattern string
	// A test checks that the first of these lines has this rule, and that the second has not.
	matches, spares string
}

// speaker says whose lines a rule applies to. Compilers quote names from the source, which must not trigger
// the rules for other tools.
type speaker int

const (
	otherTools speaker = iota
	compilers
	anyTool
)

const (
	httpStatus = `(?i:returned error|HTTP(?:/[\d.]+)?(?: error| status(?: code)?| response(?: code)?)?|HTTPError|status(?:[ _]?code)?|response code|GET returned|response\.\.\.|server returned|tunnel (?:connection )?failed(?:, response)?|respon(?:ded|se)(?: with| was)?|(?-i:\bERROR|: Error))[:=]? ?\(?`
	staleIndex = `404 for \S+/repodata/[0-9a-f]{32,}-|/(?:repodata/[0-9a-f]{32,}-|by-hash/)\S+ .*(?:\b404\b|all mirrors)|Downloading error\(s\): repodata/[0-9a-f]{32,}-`
	endOfCode  = `(?:$|[^.\w]|\.$|\.\D)`
)

// rules is tried in order, so a look-alike comes before what it looks like.
var rules = []rule{
	{id: "not-the-disk", why: "these limits are reported in the words of a full disk",
		pattern: `(?i)file watchers|inotify|Failed to allocate file`,
		matches: "Failed to allocate file: No space left on device", spares: "write: No space left on device"},
	{id: "disk-errno", cause: results.DiskFull, speaker: anyTool, why: "a write failed for lack of space, whatever the tool then makes of it",
		pattern: `(?i)[:\](] ?['"]?(?:no space left on device|disk quota exceeded)|^no space left on device|IO failure on output stream\.?$|\berrno[ =:]+28\b|设备上没有空间|kein Speicherplatz mehr|Aucun espace disponible`,
		matches: "ar: libk.a: No space left on device", spares: "io.c:8:12: error: use of undeclared identifier 'ENOSPC'"},
	{id: "disk-words", cause: results.DiskFull, why: "a tool checked the space, or could not write all that it had",
		pattern: `(?i)no space left on|(?:not enough|n't have enough|insufficient|out of) (?:free |disk ?|free disk )space|not enough space on|\bdisk (?:is )?full\b|file ?system is full|code ENOSPC|NoSpaceLeftError|out of diskspace|more space (?:needed )?on the \S+ filesystem|Wrote only \d+ of \d+ bytes|low on resource: ephemeral`,
		matches: "E: You don't have enough free space in /var/cache/apt/archives/.", spares: "checking the disk space"},
	{id: "compiler-killed", cause: results.OutOfMemory, speaker: compilers, why: "SIGKILL comes from outside, nearly always from the kernel; a crash banner may follow",
		pattern: `(?:: |：|Signal )` + killedWord + `|(?:with|to|by) signal 9\b|failed with exit code 137`,
		matches: "c++: fatal error: Killed signal terminated program cc1plus", spares: "collect2: fatal error: ld terminated with signal 11"},
	{id: "compiler-stopped", speaker: compilers, why: "the build told the compiler to stop",
		pattern: `(?:execute command|error): (?:Terminated|Interrupt|Hangup|Broken pipe)|(?:with|to|by) signal (?:1|2|13|15)\b`,
		matches: "g++: fatal error: Terminated signal terminated program cc1plus", spares: "clang: error: unable to execute command: Aborted"},
	{id: "compiler-memory", cause: results.OutOfMemory, speaker: compilers, why: "an allocation failed; compilers abort on that as if they had crashed",
		pattern: `(?i): (?:out of memory|cannot allocate memory|memory exhausted|(?:buffer |memory )?allocation fail(?:ed|ure)|Resource temporarily unavailable)|out of heap space|unable to allocate section memory|error: std::bad_alloc`,
		matches: "LLVM ERROR: out of memory", spares: "a.hip:3:1: error: use of undeclared identifier 'hipErrorOutOfMemory'"},
	{id: "kernel-killed", cause: results.OutOfMemory, why: "the kernel, a scheduler or a process pool reports a kill",
		pattern: `Out of memory: Kill|Killed process \d+ \(|\d oom[-_]kill event|(?:Reason:|was) +OOMKilled|SIGKILL\(-9\)|signal: killed|Received "killed" signal|Server terminated abruptly|(?i:exceeded (?:\w+ )?memory limit|memory limit exceeded)|low on resource: memory`,
		matches: "slurmstepd: error: Detected 1 oom_kill event in StepId=1.batch", spares: "compiling oom_kill.hip"},
	{id: "memory", cause: results.OutOfMemory, role: nonFatal, why: "an allocation failed",
		pattern: `(?i:\bout of memory\b|(?:cannot|could not|unable to|failed to) allocate (?:memory(?:$|[^ ]| \()|[\d.]+ ?(?:[GM]iB|bytes))|memory exhausted|(?:not enough|insufficient) memory|paging file is too small|memory allocation of \d+ bytes failed)|std::bad_alloc|MemoryError(?:$|:)|fork: (?:retry: )?Resource temporarily`,
		matches: "OSError: [Errno 12] Cannot allocate memory", spares: "ImportError: libgomp.so.1: cannot allocate memory in static TLS block"},

	{id: "compiled-as-cuda", cause: results.ConfigureError, speaker: anyTool, why: "the compiler has the target, but took the file for CUDA",
		pattern: `unsupported CUDA gpu architecture: gfx`,
		matches: "clang++: error: unsupported CUDA gpu architecture: gfx1100", spares: "clang++: error: unsupported HIP gpu architecture: gfx1100"},
	{id: "target-refused", cause: results.UnsupportedTarget, speaker: anyTool, why: "the compiler refuses the target or one of its features",
		pattern: `(?i)invalid target ID|(?:unsupported|unknown|invalid) (?:(?:HIP|CUDA|AMDGPU) )?(?:gpu|offload) arch|(?:error|failed): \W?unsupported arch|unknown target (?:CPU|triple) '(?:gfx|amdgcn|sm_)|` +
			`(?:invalid|unsupported|unknown|unrecognized|bad) (?:target|processor|value|argument(?: in option)?|chipset(?: name)?):? \W*(?:march=)?gfx|invalid feature combination|` +
			`(?:xnack|sramecc)\b.* (?:not supported|does not support)|'(?:sm|compute)_\w+' is not defined for option|No available targets are compatible|lld: error: incompatible mach|invalid or unsupported offload target|invalid offload arch comb`,
		matches: "clang: error: invalid target ID 'gfx942'", spares: "a.hip:1:1: error: '__builtin_amdgcn_sdot4' needs target feature dot1-insts"},
	{id: "code-object-version", cause: results.UnsupportedTarget, speaker: compilers, why: "the toolchain lacks this code object version, or the target needs another",
		pattern: `(?i)(?:in|argument:?) '-mcode-object-version|(?:unsupported|invalid) (?:AMDHSA )?code object version|only available on code object v|code object v\d+ (?:is not|does not|is no longer) support|unknown abi version`,
		matches: "error: invalid value '6' in '-mcode-object-version=6'", spares: "clang: error: unknown argument: '-fgpu-rcd'"},
	{id: "device-library-of-target", cause: results.UnsupportedTarget, speaker: anyTool, why: "the device libraries are there, but none is for this target or version",
		pattern: `cannot find (?:ROCm )?device library ?for |cannot find libdevice for|no such file or directory: '\S*oclc_(?:isa|abi)_version|library '\S*-gfx\w+\.bc' (?:does not exist|found)`,
		matches: "clang: error: cannot find ROCm device library for gfx1151; provide its path", spares: "clang: error: cannot find ROCm device library; provide its path"},
	{id: "broken-toolchain", cause: results.ConfigureError, speaker: anyTool, why: "a part of the toolchain is missing, or is from another release",
		pattern: `cannot find (?:ROCm device library|HIP runtime|(?:CUDA|ROCm) installation)|\(Producer: '|Reader: 'LLVM|unable to execute command: (?:Executable|No such file|Permission denied|posix_spawn)|` +
			`error: (?:invalid linker name|cannot execute |cannot determine \w+ (?:GPU )?architecture)|error trying to exec|inconsistency in registered CommandLine|registered more than once`,
		matches: `clang: error: unable to execute command: Executable "ld.lld" doesn't exist!`, spares: "clang: error: unable to execute command: Segmentation fault"},
	{id: "compiler-cannot-start", cause: results.ConfigureError, speaker: compilers, why: "the loader misses a library of the linker itself",
		pattern: `error while loading shared libraries`,
		matches: "lld: error while loading shared libraries: libxml2.so.2: cannot open", spares: "lld: error: cannot open a.o"},
	{id: "backend-refuses-source", cause: results.CompileError, speaker: compilers, why: "the backend reports some faults of the source in the words of a crash or a link error",
		pattern: `Invalid dpp_ctrl|not supported on (?:GFX|this GPU)|(?:local memory|stack (?:frame )?size|scratch\w*|registers) (?:limit exceeded|\(\d+\) exceeds limit)|uses too much (?:shared|local) data|` +
			`(?:ERROR|backend): (?:Error parsing inline asm|[Ii]nvalid register|unsupported (?:call to|indirect call|dynamic alloca))|error: (?:(?:\S+\.o )?<inline asm>|cannot compile |invalid operand|instruction not supported)|lld: error: \S+:\d+:\d+: in function .*: unsupported `,
		matches: "lld: error: local memory (81920) exceeds limit (65536) in function 'k'", spares: "fatal error: error in backend: unsupported libcall legalization"},
	{id: "missing-library-file", cause: results.LinkError, speaker: compilers, why: "the driver checks a link's inputs before it runs the linker",
		pattern: `no such file or directory: '\S+\.(?:so|a)[.\d]*'`,
		matches: "clang++: error: no such file or directory: '/opt/rocm/lib/libamdhip64.so'", spares: "clang++: error: no such file or directory: 'a.hip'"},
	{id: "target-not-served", cause: results.UnsupportedTarget, role: nonFatal, why: "LLVM, a library or the project says that it has nothing for this GPU",
		pattern: `(?i)(?:unsupported|unknown|invalid|unrecognized|not supported|not a supported|no supported|(?:doesn't|does not) support)(?: [\w-]+){0,3}[:=]? \W*gfx\d|\bgfx\d\w*\W* (?:(?:is|are) (?:currently |invalid or )?)?(?:not (?:yet |a )?(?:supported|recognized)|unsupported|unknown\.)|` +
			`(?:unsupported|no supported|no valid|invalid) (?:GPU|AMD ?GPU|ROCm|HIP|gfx)[ _](?:arch|target)|none of the \w+ \w+ architectures|Unknown CUDA arch|NoBinaryForGpu|hipErrorInvalid(?:KernelFile|Image)\W+ |no kernel image is available|INVALID_ISA|invalid device function|` +
			`(?:Cannot read|Could not load) \S*TensileLibrary|Unable to find code object for|No compatible code objects|^KeyError: 'gfx\d|device kernel image is invalid|\bno (?:\w+ ){0,3}(?:kernels?|library|logic files?|binary) (?:\w+ )?for (?:\w+ ){0,2}\W?gfx\d`,
		matches: "RuntimeError: Unsupported ROCm arch: gfx803", spares: "Building for gfx90a; fp8 is not supported"},

	{id: "gpu-fault", cause: results.RuntimeCrash, why: "the GPU's runtime ended the program",
		pattern: `Memory access fault by GPU|HW Exception by GPU|HSA_STATUS_ERROR_(?:MEMORY_\w+|EXCEPTION|ILLEGAL_INSTRUCTION):|error: hipError(?:IllegalAddress|LaunchFailure)|aborting with (?:error|status)|an illegal (?:memory access|instruction) was encountered|unspecified launch failure|device-side assert triggered|omptarget fatal error|page fault \(src_id|Memory critical error by agent|GPU core ?dump(?: created| failed)`,
		matches: "Memory access fault by GPU node-2 on address 0x7f3a. Reason: Page not present.", spares: "case hipErrorIllegalAddress:"},
	{id: "program-crash", cause: results.RuntimeCrash, why: "a runtime, a sanitizer or a signal handler reports a crash",
		pattern: `Fatal Python error: ` + fatalSignal + `|Windows fatal exception: |' failed\.$|ERROR: \w+Sanitizer|\*\*\* (?:stack smashing|buffer overflow) detected|double free or corruption|(?:free|malloc|munmap_chunk)\(\): (?:invalid|corrupted|double|unaligned)|` +
			`(?i:received|caught) signal:? (?:number )?(?:(?:[46-8]|11)\b|SIG(?:SEGV|ABRT|BUS|ILL|FPE))|(?:Signal|Result): (?:Subprocess aborted|` + fatalSignal + `)|SIGSEGV[:,] |worker '\w+' crashed|GGML_ASSERT\b|^panic: runtime error|exception: access violation|^F\d{4} .*Check failed|: F \S+:\d+\] |corrupted (?:double-linked list|size vs)|pure virtual method called|SEH exception with code|due to a fatal error condition|forrtl: severe \(174`,
		matches: "Fatal Python error: Segmentation fault", spares: "Installing a handler for SIGSEGV"},

	{id: "rate-limit", cause: results.Network, role: nonFatal, why: "a rate limit passes, though some servers word it as a refusal",
		pattern: `(?i)toomanyrequests|too many requests|(?:pull|API) rate limit|rate limit exceeded|reduce your request rate`,
		matches: "toomanyrequests: You have reached your pull rate limit.", spares: "rate limit: 100"},
	{id: "empty-download", cause: results.Network, role: nonFatal, why: "these are the SHA-256 and the MD5 of no bytes at all",
		pattern: `(?:was|Got|actual\W*\w*)\W+(?:e3b0c44298fc1c14|d41d8cd98f00b204)`,
		matches: "Checksum was e3b0c44298fc1c149afb but wanted e9c136e5", spares: "Checksum was 5f70bf18a0860070 but wanted e9c136e5"},
	{id: "stale-index", cause: results.Network, role: nonFatal, why: "the repository's own index named this file, so the address is right",
		pattern: staleIndex,
		matches: "Status code: 404 for https://a.example.org/repodata/0123456789abcdef0123456789abcdef-primary.xml.gz", spares: "Status code: 404 for https://a.example.org/repodata/repomd.xml"},
	{id: "http-refusal", cause: results.ConfigureError, role: nonFatal, refusal: true, why: "the server answered that the file is missing, or not for us",
		pattern: httpStatus + `(?:40[0-79]|410|451)` + endOfCode + `|(?i)\b40[0-7]:? +\(?(?:Not Found|Forbidden|Unauthorized|Bad Request|Client Error|Proxy Auth)`,
		matches: "error: HTTP Error 404: The specified blob does not exist.", spares: "max error 404.5"},
	{id: "no-such-image-or-commit", cause: results.ConfigureError, role: nonFatal, refusal: true, why: "a registry or a git server answered in its own words",
		pattern: `(?i)manifest unknown|manifest for \S+ not found|no matching manifest|no match for platform|pull access denied|access to the resource is denied|unauthorized: |authentication (?:required|failed)|\w:[\w.-]+: not found$|invalid reference format|` +
			`repository (?:'[^']*' )?not found|could not read Username|Permission denied \(publickey|Host key verification failed|couldn't find remote ref|Remote branch \S+ not found|not our ref|reference is not a tree|unknown revision|unadvertised object|no basic auth credentials|Bad credentials|No URLs in mirrorlist|code E40[134]\b|does not appear to be a git repos|over its data quota|LFS budget`,
		matches: "fatal: couldn't find remote ref v9", spares: "fatal: the remote end hung up unexpectedly"},
	{id: "broken-client", cause: results.ConfigureError, role: nonFatal, refusal: true, why: "the client is set up wrongly, and will be on every try",
		pattern: `(?i)ssl module (?:in Python )?is not available|unknown url type: https|Protocol "?\w+"? not supported|Unsupported protocol|Unable to find remote helper|HTTP response to HTTPS client|Cannot connect to the Docker daemon|dial unix |NO_PUBKEY|EXPKEYSIG|error setting certificate|Problem with the SSL CA cert|suitable TLS CA certificate|execute 'ssl_helper|Missing dependencies for SOCKS`,
		matches: "dial unix /run/engine.sock: connect: connection refused", spares: "dial tcp 192.0.2.7:443: connect: connection refused"},
	{id: "certificate", cause: results.Network, role: nonFatal, why: "a certificate was not trusted, as behind a proxy or while a server renews it",
		pattern: certificateError,
		matches: "x509: certificate signed by unknown authority", spares: "SSL certificate verify ok."},
	{id: "dns", cause: results.Network, role: nonFatal, why: "a name did not resolve",
		pattern: `(?i)(?:could not|couldn't|unable to) resolve (?:host|proxy|'[\w-]+\.)|temporary failure (?:in name resolution|resolving)|name or service not known|nodename nor servname|no address associated with hostname|NameResolutionError|getaddrinfo (?:failed|E[A-Z]+)|UnknownHostException|Unknown host:? [\w-]+\.|: no such host|server misbehaving|dns error|wget: bad address|failed to lookup address|Failed to resolve (?:host|address)|no such host is known|\bEAI_AGAIN\b|无法解析|域名解析`,
		matches: "Could not resolve host: git.example.org", spares: "Could not resolve dependencies"},
	{id: "tls", cause: results.Network, role: nonFatal, why: "a TLS connection broke",
		pattern: `(?i)(?:TLS|SSL) handshake (?:timeout|fail|error)|handshake operation timed out|Could not handshake|Unable to establish SSL|SSL connect error|GnuTLS recv error|gnutls_handshake\(\) failed|TLS connect(?:ion was non-properly| error)|SSL_ERROR_SYSCALL|SSL_(?:read|connect): |\[SSL(?:: \w+)?\] |SSL(?:EOF)?Error[(:]|violation of protocol|remote error: tls: |SSL(?:Handshake)?Exception: |unexpected eof while reading|SSL routines:\w*:(?:wrong version|tlsv|sslv)|CondaSSLError|GnuTLS: (?:Error in the pu|A TLS|The TLS)|bad handshake: |tls: bad record MAC|tls handshake eof|schannel: (?:failed|server closed)`,
		matches: "net/http: TLS handshake timeout", spares: "checking for SSL_connect in -lssl... no"},
	{id: "connection", cause: results.Network, role: nonFatal, why: "a connection could not be made, stalled or was cut",
		pattern: `(?i:connection (?:was )?(?:refused|reset|timed out|aborted|broken|closed (?:by|before|prematurely)|failed \[IP)|network is unreachable|no route to host|(?:could not|couldn't|failed to|unable to|cannot) connect to (?:server|host|proxy|a repository|\W?https?://|[\w-]+\.[\w-]+|\S+ port)|` +
			`(?:read|connect|request|operation|download|key) timed out|Timeout was reached|Operation too slow|Empty reply from server|transfer closed with|Transferred a partial file|Failure when receiving data|error reading from server|forcibly closed by the remote|peer closed connection|(?:recv|send) failure: )|fatal: early EOF|unexpected disconnect while reading|(?:kex|ssh)_exchange_identification|http\.client\.BadStatusLine|client_loop: send disconnect|EndpointConnectionError|连接超时|Max retries exceeded with url|Failed to establish a new connection|` +
			`Remote end closed connection|(?:exceptions|httpx|httpcore)\.(?:Connect|Proxy|Protocol|RemoteProtocol|ChunkedEncoding)\w*Error|Failed sending data to the peer|(?:HTTP/?2 framing|not closed cleanly)|IncompleteRead\(|retrieval incomplete|urlopen error timed out|(?:Read|Connect)Timeout(?:Error)?[:(]|(?:code|read|connect) E(?:CONNRESET|CONNREFUSED|\w*TIMED?OUT)|socket hang up|RPC failed; (?:curl |result=)(?:[67]|[1259][268]|35)\b|Curl error \((?:[67]|28|35|56)\)|Download error \(\d|` +
			`i/o timeout|stream error: stream ID|Client\.Timeout exceeded|waiting for connection|\b(?:dial|read|proxyconnect) tcp\b|(?:"|\d|copy): (?:unexpected )?EOF$|": context deadline exceeded|code = Unavailable|` +
			`error sending request for url|error reading a body from connection|error decoding response body|tcp connect error|SocketTimeoutException|Premature (?:end of Content|EOF)|HTTP 000 CONNECTION FAILED|keyserver receive failed|temporary error \(try again|did not match Content-Length|Download was incomplete|ReadError: unexpected end of data|Compressed file ended before`,
		matches: "ConnectionResetError: [Errno 104] Connection reset by peer", spares: "Running test_connection_reset"},
	{id: "server-failing", cause: results.Network, role: nonFatal, why: "the server is overloaded or broken for now, or a mirror is half updated",
		pattern: httpStatus + `(?:408|429|50[0234]|52[0-7])` + endOfCode + `|(?i:\b5\d\d:? +\(?(?:Internal Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time|Server Error))|: (?:Service Unavailable|Bad Gateway)$|too many 5\d\d error|sha256:\w+: 5[02]\d\b|/token: 5[02]\d\b|Mirror sync in progress|Hash Sum mismatch|File has unexpected size`,
		matches: "HTTP request sent, awaiting response... 502 Bad Gateway", spares: "max error: 503.25"},
	{id: "wrong-checksum", cause: results.ConfigureError, role: nonFatal, refusal: true, why: "the file arrived, and is not the one that was pinned",
		pattern: `(?i:(?:checksum|hash|sha\d+) ?(?:mismatch|did not match|does not match))|Checksum was \w+ but wanted|does not match expected value|did not pass the validity check`,
		matches: "file DOWNLOAD HASH mismatch", spares: "E: Failed to fetch http://a.example.org/a.deb  Hash Sum mismatch"},
	{id: "transfer-cut", cause: results.Network, role: nonFatal, needs: namesTransfer | complains, why: "any tool's download stalled or ended early, in whatever words",
		pattern: `(?i)(?:^|[ .(])time(?:d |-)?out(?:$|[ .,:)])|unexpected (?:EOF|end of (?:file|stream))|(?:broken|closed) pipe|connection (?:closed|lost|error|fail|interrupted)|network (?:error|failure)|prematurely|incomplete (?:download|read|message)`,
		matches: "error: failed retrieving file 'a.pkg': connection lost", spares: "error: unknown option in: fetch --timeout 3"},
	{id: "bazel-download", cause: results.Network, role: nonFatal, why: "with no status and no checksum, the transfer itself broke",
		pattern: `IOException: Error downloading`,
		matches: "java.io.IOException: Error downloading [a.tgz] to /a.tgz: Tag mismatch!", spares: "java.io.IOException: Error downloading [a.tgz] to /a.tgz: GET returned 404 Not Found"},
	{id: "transfer-failed", cause: results.Network, role: generic, why: "a transfer failed, and unless a refusal came first, the network is to blame",
		pattern: `remote end hung up unexpectedly|An HTTP error occurred when trying|(?i:(?:download|request) failed after \d+ (?:retries|attempts))|[aA]ll mirrors were (?:already )?tried|fatal: unable to access .http|error during download|No more mirrors to try|network failure seems to have|(?i:check your (?:internet|network) connect)|Timeout exceeded when accessing|io: read/write on closed pipe`,
		matches: "fatal: the remote end hung up unexpectedly", spares: "fatal: not a git repository"},

	{id: "ci-timeout", cause: results.Timeout, why: "a CI system ended the job",
		pattern: `has exceeded the maximum execution time|execution took longer than|Too long with no output|Build timed out \(after|The action .*has timed out|No output has been received in the last|DUE TO TIME LIMIT|nested steps due to timeout|exceeded the maximum time limit`,
		matches: "ERROR: Job failed: execution took longer than 1h0m0s seconds", spares: "The build took 300 seconds"},
	{id: "configure-stops", cause: results.ConfigureError, role: retriable, why: "a configure script or a build system cannot set the build up",
		pattern: `configure: error: |meson\.build:\d+:\d+: ERROR: |^ERROR: (?:Dependency|Program|Unknown (?:compiler|option)|Config value)|autoreconf: .*failed|Configuration Error|(?:no such package|no such target|error loading package) '|^Error: (?:could not load cache|\S+ is not a directory)|Project ERROR: | requires Bazel \d|(?i:Dockerfile parse error)`,
		matches: "configure: error: OpenSSL is required", spares: "configure: creating ./config.status"},
	{id: "unresolvable", cause: results.ConfigureError, role: retriable, why: "a package manager cannot find or reconcile what was asked for",
		pattern: `ResolutionImpossible|conflicting dependencies\.$|requires a different Python|is not a supported wheel|externally-managed-environment|Invalid requirement: |does not appear to be a Python project|doesn't have a source distribution or wheel|No interpreter found for|setuptools-scm was unable|` +
			`No match for argument|Unable to find a match|nothing provides |unable to select packages|PackagesNotFoundError|ResolvePackageNotFound|UnsatisfiableError|Could not solve for environment|version solving failed|failed to select a version for|(?i:failed to concretize)|^dpkg: (?:error|dependency problems)|none of the providers can|GPG check FAILED|Cannot uninstall |DistributionNotFound: |VersionConflict: |code E(?:RESOLVE|BADENGINE|TARGET)|can only install packages when|go\.mod needed|missing go\.sum entry|^No package \S+ available|error: target not found`,
		matches: "ERROR: Package 'a' requires a different Python: 3.8.0 not in '>=3.9'", spares: "Resolving dependencies"},
	{id: "missing-symbol", cause: results.LinkError, role: nonFatal, why: "a module was linked against another library than the one that it loads",
		pattern: `(?:ImportError|OSError): .*undefined symbol`,
		matches: "ImportError: _C.so: undefined symbol: _ZN3c104cuda", spares: "ImportError: cannot import name 'a'"},
	{id: "linker-speaks", cause: results.LinkError, role: nonFatal, why: "GNU ld does not call its errors errors",
		pattern: `(?:^|/)ld(?:\.\w+)?: (?:[^s/.]|s[^k]|\S+: [^i])`,
		matches: "/usr/bin/ld: section .a LMA [0,1] overlaps section .b", spares: "/usr/bin/ld: skipping incompatible libm.so when searching for -lm"},
	{id: "missing-program", cause: results.ConfigureError, role: nonFatal, why: "a program cannot be started; scripts often go on after this",
		pattern: `: [cC]ommand not found|sh: (?:line )?\d+: .*: not found|executable file not found|bad interpreter|[eE]xec format error|error while loading shared libraries|version .GLIBC\w*_[\d.]+' not found|Can't (?:locate \S+ in @INC|exec "|open perl script)|syntax error near unexpected|: unbound variable|^Please (?:install|set|specify) `,
		matches: "/bin/sh: 1: hipify-perl: not found", spares: "-- Looking for sys/epoll.h - not found"},
	{id: "missing-file", cause: results.ConfigureError, role: nonFatal, why: "a file, a module or a package is not there; scripts often go on after this",
		pattern: `(?:: |\] )(?:No such file or directory|Permission denied|Read-only file system)|ModuleNotFoundError: |ImportError: |No module named |not found in the pkg-config search path|No package '\S+' found|^Could not find a package configuration file|detected dubious ownership|Hunk #\d+ FAILED|error: (?:pathspec|patch failed)|not in gzip format`,
		matches: "ModuleNotFoundError: No module named 'joblib'", spares: "No such luck"},
	{id: "missing-prerequisite", cause: results.ConfigureError, role: nonFatal, needs: saysError, why: "a script says in its own words that it lacks something",
		pattern: `(?i)\b(?:(?:could not|couldn't|cannot|can't|unable to|failed to) (?:find|locate|detect)|is required|requires|must be (?:installed|set)|not (?:found|set|installed|defined)|does not exist|too old|or (?:higher|newer|later)|mismatches the version)\b|Unknown runtime environment|unknown HIP_PLATFORM`,
		matches: "AssertionError: CUDA_HOME is not set", spares: "Optional package Doxygen not found"},
	{id: "source-refused", cause: results.CompileError, role: generic, why: "a program that compiles at run time says only that it failed",
		pattern: `HIPRTC_ERROR_COMPILATION|CL_BUILD_PROGRAM_FAILURE|Code object build failed|Failed to compile (?:opencl )?source|Error compiling Cython file|out of resource: shared memory|undeclared inclusion\(s\)`,
		matches: "MIOpen Error: Code object build failed. Source: a.cl", spares: "Code object built"},
	{id: "download-failed", cause: results.ConfigureError, role: generic, why: "a download failed for a reason that the log does not give",
		pattern: `(?i)failed to (?:download|fetch|clone)\b|Error downloading|All fetchers failed|failed to run custom build command|during the fetch of repository|Analysis of target \S+ failed|^COPY failed: |error: invalid command '`,
		matches: "==> Error: FetchError: All fetchers failed", spares: "Downloading a.tgz"},
	{id: "not-a-check", why: "these end in FAILED too",
		pattern: `(?i:build|configure|install\w*|verification of \S+) FAIL`,
		matches: "BUILD FAILURE!!", spares: "Result: FAIL"},
	{id: "own-check", cause: results.TestFailure, role: generic, why: "a program's own check of its results failed",
		pattern: `(?:^|[ :\[(])FAIL(?:ED|URE)?[\])!.]*$|^\[FAIL(?:ED)?\]|^FAILED[!:]|^FAIL\s|(?i:\b(?:tests?|validation|verification) failed\b|\bresults? (?:mismatch|differ)|\bmismatch at\b|\b(?:wrong|incorrect) (?:values|results?)\b)|\bAssertionError\b|\d/\d+ failed!|Mismatched elements: |Not equal to tolerance|(?:HIP|CUDA|ROCm) [eE]rror[: ]`,
		matches: "Validation failed: 12 of 1024 results differ", spares: "-- Detecting HIP compiler ABI info - failed"},
}

const certificateError = `(?i)certificate[ _]verif(?:y|ication)[ _](?:failed|error)|SSL certificate problem|SSLCertVerificationError|x509: certificate|invalid peer certificate|PKIX path building failed|unable to get (?:local )?issuer certificate|` +
	`self[- ]signed certificate in|cannot verify \S+ certificate|certificate (?:of \S+ )?(?:is not trusted|has expired)|peer certificate (?:or SSH remote key was not OK|cannot be authenticated)|no alternative certificate subject name|failed to verify certificate|unable to verify the first certificate|SELF_SIGNED_CERT|certificate is not yet valid`
