package axes

import (
	"slices"
	"testing"
)

func TestNames(t *testing.T) {
	type values = map[string]string
	for name, test := range map[string]struct {
		declared []string
		points   []Point
		want     []string
	}{
		"no points":            {[]string{"b"}, nil, []string{"b"}},
		"declared, in order":   {[]string{"b", "a"}, []Point{{"6.2", "gfx90a", values{"a": "1", "b": "1"}}}, []string{"b", "a"}},
		"rides with a row":     {nil, []Point{{"6.1", "gfx90a", values{"k": "1"}}, {"6.2", "gfx90a", values{"k": "2"}}}, nil},
		"rides with an axis":   {[]string{"b"}, []Point{{"6.2", "gfx90a", values{"b": "1", "k": "1"}}, {"6.2", "gfx90a", values{"b": "2"}}}, []string{"b"}},
		"separates two points": {nil, []Point{{"6.2", "gfx90a", values{"a": "1"}}, {"6.2", "gfx90a", values{"a": "1", "k": "1", "l": "1"}}}, []string{"k"}},
	} {
		if got := Names(test.declared, test.points); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
