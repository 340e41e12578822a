package gfx

import (
	"fmt"
	"strings"
	"testing"
)

func parse(t *testing.T, s string) Target {
	t.Helper()
	target, err := Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestParse(t *testing.T) {
	for typed, want := range map[string]string{
		"GFX90A":                 "gfx90a",
		" gfx942 ":               "gfx942",
		"MI100":                  "gfx908",
		"MI200:xnack+":           "gfx90a:xnack+",
		"AMD Instinct MI300X":    "gfx942",
		"rx7900xtx":              "gfx1100",
		"Radeon PRO W6800":       "gfx1030",
		"gfx90a:XNACK-:sramecc+": "gfx90a:sramecc+:xnack-",
		"gfx9-4-generic":         "gfx9-4-generic",
		"gfx1399:xnack+":         "gfx1399:xnack+",
		"gfx14-generic":          "gfx14-generic",
		"MI450":                  "gfx1250",
		"Radeon AI PRO R9700":    "gfx1201",
		"Radeon 8060S":           "gfx1151",
		"amdgcnspirv":            "amdgcnspirv",
	} {
		if got := parse(t, typed).String(); got != want {
			t.Errorf("%q is %s, want %s", typed, got, want)
		}
	}
}

func TestParseNamesTheMistake(t *testing.T) {
	for typed, want := range map[string]string{
		"gfx90aa":              `did you mean "gfx90a"?`,
		"gfx9oa":               `did you mean "gfx90a"?`,
		"942":                  `did you mean "gfx942"?`,
		"gfx11000":             `did you mean "gfx1100"?`,
		"sm_80":                "write a target (gfx90a)",
		"rnda3":                `did you mean "rdna3"?`,
		"":                     "unknown target",
		"gfx90a:xnack":         `unknown feature "xnack"; did you mean "xnack+"?`,
		"gfx90a:":              `unknown feature ""`,
		"gfx90a:xnack+:xnack-": "xnack is given twice",
		"gfx900:sramecc+":      "gfx900 has no sramecc feature",
	} {
		if _, err := Parse(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave the error %v, want one with %q", typed, err, want)
		}
	}
}

func TestIsName(t *testing.T) {
	for s, want := range map[string]bool{
		"RX 7900 XTX": true, "gfx90a:xnack-": true, "gfx90a gfx942": false, "gfx90a:xnack- gfx942": false, "gfx1399": false,
	} {
		if IsName(s) != want {
			t.Errorf("IsName(%q) is not %t", s, want)
		}
	}
}

func TestKnown(t *testing.T) {
	if !parse(t, "gfx90a:xnack-").Known() || parse(t, "gfx1399").Known() {
		t.Error("only gfx90a is in the table")
	}
}

func TestWavefrontSize(t *testing.T) {
	for name, want := range map[string]int{
		"gfx803": 64, "gfx90a": 64, "gfx950": 64, "gfx9-4-generic": 64,
		"gfx1010": 32, "gfx1100": 32, "gfx10-3-generic": 32, "gfx1399": 32, "gfx1250": 32, SPIRV: 0,
	} {
		if got := parse(t, name).WavefrontSize(); got != want {
			t.Errorf("%s has %d lanes, want %d", name, got, want)
		}
	}
}

func TestMetBy(t *testing.T) {
	for _, test := range []struct {
		column, found string
		want          bool
	}{
		{"gfx90a", "gfx90a:xnack+", true},
		{"gfx90a:xnack-", "gfx90a", true},
		{"gfx90a:xnack-", "gfx90a:xnack+", false},
		{"gfx90a:sramecc+:xnack-", "gfx90a:sramecc-:xnack-", false},
		{"gfx1100", "gfx1101", false},
		{"gfx1100", "gfx11-generic", true},
		{"gfx11-generic", "gfx1100", false},
		{"gfx906:xnack-", "gfx9-generic:xnack+", false},
		{"gfx90a", "gfx9-generic", false},
		{"gfx1399", "gfx1399", true},
	} {
		if parse(t, test.column).MetBy(parse(t, test.found)) != test.want {
			t.Errorf("%s met by %s is not %t", test.column, test.found, test.want)
		}
	}
}

func TestEachRowOfTheTableCanBeFound(t *testing.T) {
	for _, p := range processors {
		if name, _ := ProcessorOf(p.machine); p.name != SPIRV && (name != p.name || !wellFormed.MatchString(p.name)) {
			t.Errorf("%s is ill-formed, or shares machine %#x with %s", p.name, p.machine, name)
		}
		for _, name := range append([]string{p.name}, p.products...) {
			if got := parse(t, name).Processor; got != p.name {
				t.Errorf("%s is %s, want %s", name, got, p.name)
			}
		}
		if p.generic != "" && !parse(t, p.generic).Known() {
			t.Errorf("the generic target of %s is not in the table", p.name)
		}
	}
	if name, ok := ProcessorOf(0); ok {
		t.Errorf("machine 0 is %s", name)
	}
}

func TestFamilies(t *testing.T) {
	for name, want := range map[string]string{
		"cdna2":         "gfx90a",
		"CDNA3:xnack+":  "gfx942:xnack+",
		"cdna":          "gfx908 gfx90a gfx942 gfx950 gfx1250",
		"rdna3":         "gfx1100 gfx1101 gfx1102 gfx1103",
		"RDNA 3.5":      "gfx1150 gfx1151 gfx1152 gfx1153",
		"gfx94X":        "gfx942",
		"gfx94X-dcgpu":  "gfx942",
		"gfx950-dcgpu":  "gfx950",
		"gfx110X-dgpu":  "gfx1100 gfx1101 gfx1102",
		"gfx120x-all":   "gfx1200 gfx1201",
		"gfx103X-igpu":  "gfx1033 gfx1035 gfx1036",
		"dcgpu-all":     "gfx908 gfx90a gfx942 gfx950 gfx1250",
		"gfx90a":        "",
		"gfx120X-dcgpu": "",
	} {
		family, isFamily, err := ParseFamily(name)
		if got := strings.Trim(fmt.Sprint(family.Targets), "[]"); err != nil || got != want || isFamily != (want != "") {
			t.Errorf("%s is %q with the error %v, want %q", name, got, err, want)
		}
	}
	if _, _, err := ParseFamily("rdna3:xnack+"); err == nil || !strings.Contains(err.Error(), "gfx1100 has no xnack") {
		t.Errorf("got the error %v", err)
	}
	for name := range families {
		if _, clashes := byName[name]; clashes {
			t.Errorf("%s is both a family and a target", name)
		}
	}
}
