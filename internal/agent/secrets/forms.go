package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// minDerived is the minimum length of a form that is derived from a secret. Without it, a line of a
	// key that is only a brace would be masked all over a log. Base64 rarely occurs by chance, so a
	// shorter piece of it is enough.
	minDerived = 8
	minBase64  = 6
	// base64Line is the width at which the base64 command wraps its output.
	base64Line = 76
)

// formsOf lists the texts that reveal a value. It need not list the value with backslashes or quotes
// added, since a pattern matches those.
func formsOf(value string) []string {
	value = strings.TrimSpace(value)
	if value == "" {
		return nil
	}
	forms := []string{value, withEscapes(value, false), withEscapes(value, true)}

	inJSON, _ := json.Marshal(value) // A string always encodes.
	derived := append(strings.Split(value, "\n"), string(visiblePart([]byte(value)).text), withoutQuotes.Replace(value))
	for _, quoted := range []string{strconv.Quote(value), strconv.QuoteToASCII(value), string(inJSON)} {
		derived = append(derived, quoted[1:len(quoted)-1])
	}
	query := url.QueryEscape(value)
	for _, form := range append(derived, query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value)) {
		if form = strings.TrimSpace(form); len(form) >= minDerived {
			forms = append(forms, form)
		}
	}
	return append(forms, slices.DeleteFunc(base64Forms(value), func(form string) bool { return len(form) < minBase64 })...)
}

// withoutQuotes gives what is left of a value after a shell has read it as code, as under `eval`.
var withoutQuotes = strings.NewReplacer(`\`, "", `'`, "", `"`, "")

// withEscapes writes a value as bash does inside $'...'. Control characters become escapes. So do the
// bytes outside ASCII if asciiOnly is set, as in the C locale that most images have.
func withEscapes(value string, asciiOnly bool) string {
	const controls, letters = "\a\b\x1b\f\n\r\t\v", "abEfnrtv"
	var escaped []byte
	for _, b := range []byte(value) {
		switch i := strings.IndexByte(controls, b); {
		case i >= 0:
			escaped = append(escaped, '\\', letters[i])
		case b < ' ' || b == del || b > del && asciiOnly:
			escaped = fmt.Appendf(escaped, `\%03o`, b)
		default:
			escaped = append(escaped, b)
		}
	}
	return string(escaped)
}

// base64Forms encodes a value at each of the three offsets that it can have in a longer text, as a
// password has after "user:", and keeps the characters that depend on the value alone.
func base64Forms(value string) []string {
	var forms []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		for before := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, before), value...))
			forms = append(forms, encoded[(before*8+5)/6:(before+len(value))*8/6])
		}
	}
	for line := range slices.Chunk([]byte(forms[0]), base64Line) {
		forms = append(forms, string(line))
	}
	return forms
}

// WithPasswords returns a copy of variables with the passwords of the URLs added, both as typed and
// decoded, so that they are masked too. A user name without a password counts as a token.
func WithPasswords(variables map[string]string, addresses ...string) map[string]string {
	var passwords []string
	for _, address := range addresses {
		_, rest, _ := strings.Cut(address, "://")
		authority, _, _ := strings.Cut(rest, "/")
		credentials := authority[:max(0, strings.LastIndex(authority, "@"))]
		user, password, _ := strings.Cut(credentials, ":")
		if password == "" {
			password = user
		}
		decoded, _ := url.PathUnescape(password) // Empty where the password is not an encoded one.
		passwords = append(passwords, password, decoded)
	}
	slices.Sort(passwords)
	all := map[string]string{}
	maps.Copy(all, variables)
	for i, password := range slices.DeleteFunc(slices.Compact(passwords), func(p string) bool { return p == "" }) {
		all["GFXMATRIX_PASSWORD_"+strconv.Itoa(i+1)] = password
	}
	return all
}
