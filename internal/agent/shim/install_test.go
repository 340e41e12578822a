package shim

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestRealProgramIsStartedByItsName starts lld as an emulator does, with its path in place of argv[0].
func TestRealProgramIsStartedByItsName(t *testing.T) {
	lld, err := exec.LookPath("ld.lld-15")
	if err != nil {
		t.Skip(err)
	}
	program := filepath.Join(t.TempDir(), "bin", "lld"+realSuffix)
	if err := os.MkdirAll(filepath.Dir(program), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(lld, program); err != nil {
		t.Fatal(err)
	}
	linkByName(program, "/usr/bin/ld.lld")
	for name, want := range map[string]string{"/opt/rocm/llvm/bin/ld.lld": "compatible with GNU linkers", "unknown-name": "generic driver"} {
		printed, _ := exec.Command(newCommand(program, []string{name}).Path, "--version").CombinedOutput()
		if !strings.Contains(string(printed), want) {
			t.Errorf("%s printed %q, want %q", name, printed, want)
		}
	}
}

func TestOnlyAMDsHipccGetsAShim(t *testing.T) {
	for _, c := range []struct {
		hipcc          string
		withPerl, want bool
	}{
		{"\x7fELF", false, true},
		{"#!/usr/bin/env perl\n", true, true},
		{"#!/usr/bin/env perl\n", false, false},
		{"#!/bin/sh\nexec perl hipcc.pl\n", true, false},
	} {
		hipcc := filepath.Join(t.TempDir(), "hipcc")
		err := os.WriteFile(hipcc, []byte(c.hipcc), 0o755)
		if err == nil && c.withPerl {
			err = os.WriteFile(hipcc+".pl", nil, 0o755)
		}
		if got := isRealHipcc(hipcc); err != nil || got != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
