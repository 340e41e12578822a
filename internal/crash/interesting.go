package crash

import (
	_ "embed"
	"regexp"

	"al.essio.dev/pkg/shellescape"
)

//go:embed scripts/write-test.sh
var writeTestScript string

var signatureWord = regexp.MustCompile(`\w{2,}`)

// testWriter returns bash code that defines write_test for this crash. A reducer's test runs in the row, where
// it cannot compute a signature, so it only looks for the signature's words. The reducer's result is checked
// against the full signature afterwards.
func (c *Crash) testWriter() string {
	return "words=(" + shellescape.QuoteCommand(signatureWord.FindAllString(c.signature, -1)) + ")\n" + writeTestScript
}
