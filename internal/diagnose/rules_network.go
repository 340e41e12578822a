package diagnose

import "github.com/gfxmatrix/gfxmatrix/matrix/results"

const (
	// httpStatusIs is how tools introduce an HTTP status.
	httpStatusIs = `(?i)(?:returned error|HTTP(?:/[\d.]+)?(?: error| status(?: code)?| response(?: code)?| code)?|` +
		`HTTPError|status(?:[ _]?code)?|response code|(?-i:\bERROR|: Error)|server returned|GET returned|tunnel failed, response|Tunnel connection failed|bad response|respon(?:ded|se)(?: with| was)?|returned(?: with)? code)[:=]? ?\(?`
	permanentStatus = `(?:40[0-7]|410|451)` + endOfNumber
	transientStatus = `(?:408|429|50[0234]|52[0-7]|530|599)` + endOfNumber
	endOfNumber     = `(?:$|[^.\w]|\.$|\.\D)`

	// aboutCode keeps a network rule off a line that is plainly something else.
	aboutCode = `^(?:static_)?assert|AssertionError|(?i:\bexpected to\b)|\.sock\b|dial unix|^(?:Key|Value|Type|Import|Attribute|Name|Syntax|Index)Error: |No module named| tests?(?: |$)`

	certificateHint = "A certificate was not trusted. If a proxy or mirror signs with its own authority, " +
		"add that certificate to `ca-certs` in gfxmatrix.yaml."
)

var refusalRules = []rule{
	{
		cause: results.Network,
		why:   "a rate limit passes, though some servers word it as a refusal",
		patterns: []string{
			`(?i)toomanyrequests|too many requests|(?:pull|API) rate limit|rate limit exceeded|reduce your request rate`,
		},
		unless: warningLine,
	},
	{
		cause: results.ConfigureError, role: refusal,
		why:  "the server answered, and its answer is that the thing is missing or not for us",
		hint: "The server refused the request or does not have the file. Check the address, the version and the credentials.",
		patterns: []string{
			httpStatusIs + permanentStatus,
			`(?i)\b40[0-7]:? +\(?(?:Not Found|Forbidden|Unauthorized|Bad Request|Client Error|Proxy Authentication)|\b410 Gone`,
			`(?i)manifest unknown|manifest for \S+ not found|no matching manifest|no match for platform|name unknown`,
			`(?i)pull access denied|access to the resource is denied|insufficient_scope|unauthorized: |authentication (?:required|failed for)`,
			`(?:failed to resolve|resolve image|failed to pull|failed to copy).*: not found|invalid reference format`,
			`(?i)repository (?:'[^']*' )?not found|could not read Username|Permission denied \(publickey|Host key verification failed`,
			`couldn't find remote ref|Remote branch \S+ not found|not our ref|reference is not a tree|unknown revision|did not contain [0-9a-f]{7}`,
			`\(from versions: \d|code E40[134]\b|code ETARGET|PackagesNotFoundError|ResolvePackageNotFound|UnavailableInvalidChannel`,
			`over its data quota|exceeded its LFS budget`,
			`denied: (?:denied|requested access|permission|access)|unknown blob|blob unknown|no basic auth credentials|(?i:access ?denied).*https?://|code = (?:NotFound|PermissionDenied|Unauthenticated)|unadvertised object|does not appear to be a git repository|invalid_grant|Unable to locate credentials|No URLs in mirrorlist|Bad credentials`,
		},
		unless: `\] Error \d|(?i:exit(?:ed with)? status)`,
	},
	brokenClient,
}

var brokenClient = rule{
	cause: results.ConfigureError, role: refusal,
	why:  "the client is set up wrongly, and will be on every try",
	hint: "The tool that downloads cannot work as it is set up here. The evidence says what it lacks.",
	patterns: []string{
		`(?i)ssl module (?:in Python )?is not available|No module named '?_ssl|unknown url type: https`,
		`(?i)Protocol "?\w+"? not supported|unsupported protocol scheme|Unable to find remote helper|URL using bad/illegal format|curl: \((?:1|3|77)\)`,
		`server gave HTTP response to HTTPS client|Cannot connect to the Docker daemon`,
		`NO_PUBKEY|EXPKEYSIG`,
		`error setting certificate (?:verify locations|file)|Problem with the SSL CA cert|Could not find a suitable TLS CA certificate|Unsupported protocol"|Missing dependencies for SOCKS|transport .\w+. not allowed|unauthenticated git protocol|can't execute 'ssl_helper'`,
	},
}

var networkRules = []rule{
	{
		cause: results.Network, role: notice,
		why: "the tool will try again or do without",
		patterns: []string{
			`Retrying \(Retry\(total=\d|spurious network error|^W: Failed to fetch .*(?:resolv|connect|Connect|[cC]ertificate|handshake|timed out| 5\d\d )`,
		},
	},
	{
		cause: results.Network, hint: certificateHint,
		why: "a certificate was not trusted, as behind a proxy or a server that is being renewed",
		patterns: []string{
			`(?i)certificate[ _]verif(?:y|ication)[ _](?:failed|error)|SSL certificate problem|SSLCertVerificationError`,
			`x509: (?:certificate|failed to load)|failed to verify certificate|invalid peer certificate|PKIX path (?:building|validation) failed`,
			`(?i)unable to get (?:local )?issuer certificate|unable to verify the first certificate|self[- ]signed certificate(?: in certificate chain|$|[)'"])`,
			`(?i)cannot verify \S+ certificate|certificate (?:of \S+ )?is not trusted|certificate (?:of \S+ )?has expired|certificate is not yet valid`,
			`(?i)peer certificate (?:or SSH remote key was not OK|cannot be authenticated)|Peer's Certificate (?:issuer|has)`,
			`no alternative certificate subject name|doesn't match requested host name|certificate subject name .* does not match`,
			`SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(?:GET_ISSUER_CERT|VERIFY_LEAF)|CERT_HAS_EXPIRED|curl: \((?:51|60)\)`,
			`sun\.security\.validator\.ValidatorException|unable to find valid certification path|server verification failed|certificate issuer is not|[uU]nknown(?:Issuer| CA\b)|status_code: 60\b|The SSL certificate is invalid|certificate (?:was not trusted|chain was issued)|CRYPT_E_(?:NO_)?REVOCATION|CertificateError: |CERT_UNTRUSTED`,
		},
		unless: aboutCode,
	},
	{
		cause: results.Network,
		why:   "a name did not resolve",
		patterns: []string{
			`(?i)(?:could not|couldn't|unable to|cannot|can't) resolve (?:host|proxy)|Could not resolve '[\w.-]+\.\w+'`,
			`(?i)temporary failure (?:in name resolution|resolving)|name or service not known|nodename nor servname|no address associated with hostname`,
			`NameResolutionError|getaddrinfo (?:failed|E[A-Z]+)|\bEAI_AGAIN\b|\bENOTFOUND\b|UnknownHostException|Unknown host:? [\w-]+\.\w`,
			`: no such host|server misbehaving|dns error|failed to lookup address|Resolving timed out|wget: bad address|DNS lookup error`,
			`(?i)remote name could not be resolved|no such host is known|Failed to resolve (?:host|address|\'[\w-]+\.)|DNS (?:resolution failed|query timed out|: transient error)|name does not resolve|unable to look up \S+ \(port|无法解析(?:主机|域名)|暂时不能解析|域名解析暂时失败`,
		},
		unless: aboutCode,
	},
	{
		cause: results.Network,
		why:   "a TLS connection broke",
		patterns: []string{
			`(?i)(?:TLS|SSL) handshake (?:timeout|failed|failure|error|timed out)|handshake operation timed out|alert (?:handshake failure|internal error)|Could not handshake`,
			`(?i)Unable to establish SSL connection|SSL connect error|SSL connection timeout|GnuTLS recv error|gnutls_handshake\(\) failed|TLS connect(?:ion was non-properly| error)`,
			`SSL_ERROR_SYSCALL|SSL_(?:read|connect|write): |\[SSL(?:: [A-Z0-9_]+)?\] |SSLEOFError|EOF occurred in violation of protocol|CondaSSLError|SSLError[(:]`,
			`remote error: tls: |tls: (?:bad record MAC|handshake|first record|use of closed)|SSL(?:Handshake)?Exception: |SSL peer shut down|unexpected eof while reading`,
			`(?i)GnuTLS: (?:Error in the pu|A TLS|The TLS)|SSL routines:[\w ]*:(?:tlsv|sslv|wrong version|decryption failed|unexpected eof|unknown protocol)|bad handshake: |Remote host (?:terminated the|closed connection during) handshake|schannel: (?:failed|next Init|server closed)|tls handshake eof|before secure TLS connection|ERR_SSL_|\bEPROTO\b`,
		},
		unless: aboutCode + `|PEM lib`,
	},
	{
		cause: results.Network,
		why:   "a connection could not be made, stalled or was cut",
		patterns: []string{
			`(?i)connection (?:was )?(?:refused|reset|timed out|aborted|broken|closed (?:by|before|prematurely|unexpectedly))`,
			`(?i)network is (?:unreachable|down)|no route to host|host is unreachable|connection timeout(?:$|[:.)])`,
			`(?i)(?:could not|couldn't|can't|failed to|unable to|cannot) connect to (?:server|(?:remote )?host|proxy|the endpoint|a repository|\W?https?://|[\w-]+(?:\.[\w-]+)+|\S+ port)`,
			`(?i)(?:read|connect|request|socket|operation|download)(?: operation)? timed out|Timeout was reached|Operation too slow|Connection to \S+ timed out`,
			`Failed to establish a new connection|Max retries exceeded with url|Remote end closed connection|RemoteDisconnected|IncompleteRead\(|ChunkedEncodingError`,
			`(?:ReadTimeout|ConnectTimeout|Proxy|Protocol|ContentTooShort)(?:Error|Exception)?(?:: |\().*(?:HTTP|[cC]onnect|retriev|timed)|urlopen error (?:timed out|retrieval incomplete)|socket\.timeout: `,
			`\bE(?:CONNRESET|CONNREFUSED|CONNABORTED|TIMEDOUT|SOCKETTIMEDOUT|NETUNREACH|HOSTUNREACH)\b|socket hang up|ERR_SOCKET_TIMEOUT|network timeout|trouble with your network`,
			`curl: \((?:5|6|7|16|18|28|35|52|55|56|92)\)|Curl error \((?:5|6|7|16|18|28|35|52|55|56|92)\)|RPC failed; (?:curl|result=) ?(?:6|7|18|28|35|52|55|56|92)`,
			`(?i)Empty reply from server|transfer closed with|Transferred a partial file|Failure when receiving data from the peer|was not closed cleanly|HTTP/?2 framing layer|Server returned nothing`,
			`i/o timeout|stream error: stream ID|http2: (?:server sent GOAWAY|client connection lost|timeout)|Client\.Timeout exceeded|request canceled while waiting for connection|timeout awaiting response headers`,
			`(?:dial|read|write|proxyconnect) (?:tcp|udp)[46]?[ :]|use of closed network connection|server closed idle connection|transport connection broken|transport is closing|error reading from server`,
			`"?https?://\S+ (?:unexpected )?EOF\b|(?:failed to (?:copy|do request|pull|resolve|fetch|read|extract|compute)|short read|pulling|reading|read ").*: (?:unexpected )?EOF\b`,
			`(?:https?://\S+ |failed to (?:do request|resolve|pull|copy|fetch).*)(?:context deadline exceeded|broken pipe)`,
			`Connection failed \[IP|Error reading from server|Undetermined Error \[IP|Cannot initiate the connection|Read error (?:at byte|\(.*\) in headers)|No data received\.`,
			`error sending request for url|error decoding response body|Premature (?:end of Content-Length|EOF)|NoHttpResponseException|SocketTimeoutException`,
			`(?:kex|ssh)_exchange_identification|HTTP 000 CONNECTION FAILED|Network error \(check|temporary error \(try again later\)|Downloaded bytes did not match Content-Length`,
			`Download was incomplete|incomplete-download|Connection interrupted while downloading`,
			`status_code: (?:5|6|7|16|18|28|35|52|55|56|92)$|(?:Download error|CURL ERROR|PYCURL ERROR|curl#) ?\(?(?:6|7|18|28|35|52|55|56|92)\b|Failed sending data to the peer|(?:Recv|Send) failure: |Proxy CONNECT aborted|\] Timeout on http`,
			`(?:requests\.exceptions|httpx|httpcore|aiohttp\.\w+|urllib3\.exceptions)\.(?:Connect|Read|Proxy|Protocol|RemoteProtocol|ClientConn|ClientPayload|ServerDisconn|MaxRetry|NewConn)\w*(?:: |$)|Connection(?:Reset|Aborted|Refused)Error|Net::(?:Open|Read)Timeout`,
			`(?i)forcibly closed by the remote host|connection attempt failed because|unable to connect to the remote server|Connection closed at byte|wget: error getting response|peer closed connection|连接超时|连接被对方重设|拒绝连接|网络不可达`,
			`keyserver (?:receive failed: (?:[^N]|No (?:name|route|keyserver))|timed out|communications error)|network request to \S+ failed|TypeError: fetch failed|Request timeout: /|got .NOSPLIT|Connection failure: |Data left in buffer`,
			`rpc error: code = (?:Unavailable|DeadlineExceeded)|failed to solve: (?:DeadlineExceeded|Unavailable|.*unexpected EOF$)|net/http: (?:request canceled|timeout|HTTP/1.x transport)|http2: stream closed|INTERNAL_ERROR; received from peer|(?:short read|failed size validation): |^(?:docker: )?unexpected EOF\.?$`,
			`failed to copy: (?:cannot reuse body|io: read/write on closed pipe)|tcp connect error|client error \((?:Connect|SendRequest)\)|error reading a body from connection|end of file before message length|request or response body error|peer misbehaved`,
			`client_loop: send disconnect|Connection to \S+ closed by remote host|ssh: connect to host|error in socket IO|error waiting for container: (?:unexpected )?EOF`,
			`Bytes read \d+ but wanted|Tag mismatch!|HttpClient\.Timeout|http\.client\.(?:BadStatusLine|IncompleteRead)|\bEIDLETIMEOUT\b|Timeout exceeded when accessing|retrieving gpg key timed out`,
		},
		unless: aboutCode,
	},
	{
		cause: results.Network,
		why:   "the server is overloaded or broken for now, or a mirror is half updated",
		patterns: []string{
			httpStatusIs + transientStatus,
			`(?i)\b5\d\d:? +\(?(?:Internal Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out|Server Error|Backend)|\b408 Request Time`,
			`too many 5\d\d error responses|code E5\d\d\b|remote: Internal Server Error|successful HTTP response from .*got 5\d\d`,
			`Mirror sync in progress|^5\d\d  .*\[IP: |Hash Sum mismatch`,
			`(?i:unexpected (?:http )?status|unexpected response)\b.*[ (]5(?:0[0234]|2[0-4])\b|: (?:Service Unavailable|Bad Gateway|Gateway Time-?out)$|File has unexpected size|fatal: remote error: (?:GitLab is currently unable|Internal Server)|awaiting response\.\.\. 5\d\d`,
		},
		unless: aboutCode + `|\] Error \d|(?i:exit(?:ed with)? status)`,
	},
	{
		cause: results.Network, role: symptom,
		why: "a transfer failed, and unless a refusal came first, the line is to blame",
		patterns: []string{
			`(?i)the remote end hung up unexpectedly|fatal: early EOF|unexpected disconnect while reading sideband|bytes of body are still expected`,
			`network failure seems to have happened|; class=(?:Net|Ssl) \(|failed to send request: |(?i:check your (?:internet|network) connect)`,
			`An HTTP error occurred when trying to retrieve|(?i:(?:download|request) failed after (?:\d+ (?:retries|attempts)|attempts=))|: error during download|is the internet available\?`,
			`[aA]ll mirrors were (?:already )?tried|No more mirrors to try|^E: Failed to fetch https?://|fatal: unable to access .https?://|<urlopen error \[(?:Errno (?:-\d|1\d\d|99)|WinError 1\d{4})`,
		},
	},
}
