package diagnose

// turn is what a line says about how the build is going. Turns decide whether an earlier failure
// was fatal or was got over.
type turn int

const (
	noTurn     turn = iota
	progress        // new work started or went well
	nextEdge        // ninja's status line: progress, and the end of the last command's output
	edgeFailed      // ninja is about to print the output of a command that failed
	trialShown      // CMake is about to print the output of a compiler that failed its check
	stopped         // a command failed; others may still be running
	ended           // a whole tool failed, so anything after it is a new try or a new step
	succeeded       // a whole tool or test did its job, whatever it printed on the way
)

var turnSigns = []struct {
	turn     turn
	patterns []string
}{
	{edgeFailed, []string{`^FAILED: `}},
	{trialShown, []string{`It fails with the following output:|compiler identification source file .* failed`}},
	{ended, []string{
		`ninja: build stopped|^g?make: \*\*\* \[.*\] \S+ \d+$|Configuring incomplete|CMake will not be able to`,
		`did not complete successfully|returned a non-zero code|Process completed with exit code|ERROR: Job failed`,
	}},
	{stopped, []string{
		`make(?:\[\d+\])?: \*\*\* |CMake Error|configure: error`,
		`\[  FAILED  \]|\*\*\*(?:Failed|Exception)|Failed building wheel|subprocess-exited-with-error`,
	}},
	{succeeded, []string{
		`^Successfully (?:installed|built) |^-- (?:Configuring done|Build files have been written)|^\[ {7}OK \]`,
		`^Finished .*target\(s\) in |BUILD SUCCESS|Build completed successfully|^100% tests passed|^config\.status: creating`,
	}},
	{nextEdge, []string{`^\[\d+/\d+\] `}},
	{progress, []string{
		`^\[ *\d+%\] `,
		`^(?:Collecting|Downloaded|Compiling|Unpacking|Setting up|Using cached|Requirement already satisfied:|Installing collected) `,
		`^Downloading \S+ \([\d.]+ ?[kMG]?B\)| saved \[\d+|awaiting response\.\.\. 20[06]|^Fetched [1-9].* in \d.*/s\)$`,
		`^Submodule path .* checked out|^(?:Receiving objects|Resolving deltas): 100%|^HEAD is now at |^-- Downloading\.\.\. done`,
		`^-- (?:The \w+ compiler identification|Detecting |Performing Test |Looking for )|^checking (?:for|whether) `,
		`^(?:/[\w./-]*/)?(?:hipcc|clang|clang\+\+|gcc|g\+\+|c\+\+|cc|nvcc) -[a-zA-Z-]`,
		`^Step \d+/\d+ : |^\+ (?:make|cmake|ninja|ctest|hipcc|pytest)\b|^Status: Downloaded newer image|^Executing transaction: `,
		`test session starts|^Test project |^\[ RUN {6}\]`,
		`(?i)\b(?:download(?:ed)?|fetch(?:ed)?|clone|retry|attempt \d+) (?:ok|succe(?:eded|ssful)|completed?)\b`,
	}},
}
