package secrets

import (
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// shortestDerived keeps a fragment of a secret, such as a line that is only a brace, from being
	// masked all over a log. Base64 is less like other text, so less of it is enough.
	shortestDerived = 8
	shortestBase64  = 6
	// base64Line is the width at which the base64 command wraps its output.
	base64Line = 76
)

// formsOf lists the texts that give a value away.
func formsOf(value string) []string {
	value = strings.TrimSpace(value)
	if value == "" {
		return nil
	}
	quoted, query := strconv.Quote(value), url.QueryEscape(value)
	derived := append(strings.Split(value, "\n"),
		string(visiblePart([]byte(value)).text),
		quoted[1:len(quoted)-1],
		strings.ReplaceAll(value, "'", `'\''`),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value))
	forms := []string{value}
	for _, form := range derived {
		if form = strings.TrimSpace(form); len(form) >= shortestDerived {
			forms = append(forms, form)
		}
	}
	return append(forms, slices.DeleteFunc(base64Forms(value), func(form string) bool { return len(form) < shortestBase64 })...)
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

// WithPasswords returns the variables and, under names of gfxmatrix's own, the passwords in the
// addresses, both as typed and decoded. A user name without a password is taken for a token.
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
