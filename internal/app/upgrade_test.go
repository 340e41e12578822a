package app

import (
	"strings"
	"testing"

	"github.com/gfxmatrix/gfxmatrix/internal/plan"
)

func TestUpgradeStartsFromTheNewestEarlierRow(t *testing.T) {
	for _, c := range []struct{ rows, to, want string }{
		{"6.4 6.10 5.7", "7.2", "6.10"},
		{"5.7 6.4 7.2", "7.2", "6.4"},
		{"5.7 6.4 7.2", "6.4", "5.7"},
		{"6.4 7.2 7.0", "6.2", "6.4"},
		{"6.4 nightly 7.2", "nightly", "7.2"},
		{"6.4 nightly", "7.2", "6.4"},
		{"old new", "7.2", "new"},
		{"7.2", "7.2", ""},
	} {
		var rows []plan.Row
		for name := range strings.FieldsSeq(c.rows) {
			rows = append(rows, plan.Row{Name: name})
		}
		if got, found := newestBefore(rows, plan.Row{Name: c.to}); got.Name != c.want || found != (c.want != "") {
			t.Errorf("from %s to %s: got %q, want %q", c.rows, c.to, got.Name, c.want)
		}
	}
}
