package yamltext

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAScalarReadsBackTheSame(t *testing.T) {
	for _, text := range []string{"a/b", "", "null", "6.10", "-", "a: b #c", "-DA=${B},[c]", "a\nb\u2028", `'"`, strings.Repeat("long name ", 50)} {
		var read struct {
			Block string
			Flow  []string
		}
		written := Scalar(text)
		err := yaml.Unmarshal([]byte("block: "+written+"\nflow: ["+written+"]"), &read)
		if err != nil || strings.Contains(written, "\n") || read.Block != text || read.Flow[0] != text {
			t.Errorf("%q is written %s, and read as %q (%v)", text, written, read, err)
		}
	}
}
