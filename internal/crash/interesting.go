package crash

import (
	_ "embed"
	"regexp"

	"al.essio.dev/pkg/shellescape"
)

//go:embed scripts/write-test.sh
var writeTestScript string

var signatureWord = regexp.MustCompile(`\w{2,}`)

// testWriter returns bash code that defines write_test for this crash. A reducer's test runs in the
// row, where it cannot ask for a signature, so it looks for the signature's words. What the reducer
// returns is then checked for the signature itself.
func (c *Crash) testWriter() string {
	return "words=(" + shellescape.QuoteCommand(signatureWord.FindAllString(c.signature, -1)) + ")\n" + writeTestScript
}
