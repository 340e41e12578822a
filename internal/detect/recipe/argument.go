package recipe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// ProcessorVariable holds the cell's target without its features. A build that names it sets it itself.
const ProcessorVariable = "GFX_PROCESSOR"

// What the commands say for the row's compilers. They also work where the variables are not set.
const (
	rocmCXX   = "${ROCM_CXX:-hipcc}"
	rocmClang = "${ROCM_CLANG:-clang++}"
)

var (
	// expansion matches the forms that an Argument may hold, and any other $ by itself.
	expansion   = regexp.MustCompile(`\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:\^\^|,,|#\w+|:-[\w./+-]*)?\})?`)
	plainPrefix = regexp.MustCompile(`^[\w:-]+=`)
)

// Argument is one argument of a command.
type Argument struct {
	Text string
	// Expand says that the step's variables are put into Text. Otherwise it is literal.
	Expand bool
}

func literal(text string) Argument { return Argument{Text: text} }

func expanded(text string) Argument { return Argument{Text: text, Expand: true} }

// Variables returns the names of those that the argument refers to, or says what is wrong with it.
func (a Argument) Variables() ([]string, error) {
	if !a.Expand {
		return nil, nil
	}
	var names []string
	for _, m := range expansion.FindAllStringSubmatch(a.Text, -1) {
		if m[0] == "$" {
			return nil, fmt.Errorf("%.200q holds a $ that is none of $NAME, ${NAME}, ${NAME^^}, ${NAME,,}, ${NAME#prefix}, ${NAME:-default} and $$", a.Text)
		}
		if m[0] != "$$" {
			names = append(names, m[1]+m[2])
		}
	}
	return names, nil
}

// shell quotes the argument so that it stays one, and so that nothing but its variables is expanded.
func (a Argument) shell() string {
	if !a.Expand {
		return shellescape.Quote(a.Text)
	}
	prefix := plainPrefix.FindString(a.Text)
	rest := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`").Replace(a.Text[len(prefix):])
	return prefix + `"` + expansion.ReplaceAllStringFunc(rest, func(found string) string {
		if found == "$" || found == "$$" {
			return `\$`
		}
		return found
	}) + `"`
}

// command puts arguments after the start of a command line.
func command(start string, args ...Argument) string {
	words := []string{start}
	for _, arg := range args {
		words = append(words, arg.shell())
	}
	return strings.Join(words, " ")
}

// assignments are variables for the one command that follows them.
func assignments(variables []Argument) string {
	var out strings.Builder
	for _, v := range variables {
		out.WriteString(v.shell() + " ")
	}
	return out.String()
}

// namesProcessor reports whether one of args refers to ProcessorVariable.
func namesProcessor(args []Argument) bool {
	return slices.ContainsFunc(args, func(arg Argument) bool {
		names, _ := arg.Variables()
		return slices.Contains(names, ProcessorVariable)
	})
}
