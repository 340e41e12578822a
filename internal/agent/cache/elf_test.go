package cache

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// hostHalfObject compiles a kernel's host half around the placeholders.
func hostHalfObject(t testing.TB) []byte {
	t.Helper()
	if _, err := exec.LookPath("clang++-15"); err != nil {
		t.Skip(err)
	}
	code := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(code, []byte(placeholderCode), 0o644); err != nil {
		t.Fatal(err)
	}
	compiler := exec.Command("clang++-15", "-nogpuinc", "-nogpulib", "--cuda-host-only", "-Xclang", deviceCodeOption, "-Xclang", code, "-x", "hip", "-c", "-", "-o", "-")
	compiler.Stdin = strings.NewReader(kernel + "int zero[9];")
	object, err := compiler.Output()
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestObjectIsWrittenBackAsLLVMWroteIt(t *testing.T) {
	compiled := hostHalfObject(t)
	o, ok := readObject(compiled)
	if !ok {
		t.Fatal("the object was refused")
	}
	if o.rename(func(name string) string { return name }); !bytes.Equal(o.bytes(), compiled) {
		t.Error("the object changed")
	}
}

// contents lists an object's sections and symbols as the standard library reads them.
func contents(t *rapid.T, object []byte, rename func(string) string) (sections map[string]string, symbols []string) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		t.Fatal(err)
	}
	sections = map[string]string{}
	for _, s := range file.Sections {
		if s.Offset%max(s.Addralign, 1) != 0 {
			t.Fatalf("%s is not aligned", s.Name)
		}
		if data, _ := s.Data(); s.Type != elf.SHT_STRTAB && s.Type != elf.SHT_SYMTAB {
			sections[rename(s.Name)] = string(data)
		}
	}
	list, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range list {
		symbols = append(symbols, fmt.Sprint(rename(s.Name), s.Info, s.Section, s.Value))
	}
	return sections, symbols
}

func TestOnlyTheDeviceCodeAndTheNamesChange(t *testing.T) {
	compiled := hostHalfObject(t)
	rapid.Check(t, func(t *rapid.T) {
		code := bytes.Repeat(rapid.SliceOfN(rapid.Byte(), 1, 9).Draw(t, "code"), rapid.IntRange(1, 1000).Draw(t, "times"))
		filled, ok := fillPlaceholders(compiled, code, "unit")
		if !ok {
			t.Fatal("the object was refused")
		}
		o, _ := readObject(filled)
		from, to := rapid.SampledFrom([]string{"hip", "counter", "text"}).Draw(t, "from"), rapid.StringMatching("[A-C]{1,20}").Draw(t, "to")
		rename := strings.NewReplacer(from, to).Replace
		o.rename(rename)

		wantSections, wantSymbols := contents(t, compiled, rename)
		wantSections[rename(deviceCodeSection)] = strings.Replace(wantSections[rename(deviceCodeSection)], placeholderCode, string(code), 1)
		sections, symbols := contents(t, o.bytes(), func(name string) string { return name })
		if fmt.Sprint(sections) != fmt.Sprint(wantSections) || !slices.Equal(symbols, wantSymbols) {
			t.Fatalf("got the symbols %q, want %q; or a section differs", symbols, wantSymbols)
		}
	})
}

// FuzzFillPlaceholders checks that any object is either refused or written in a form that can be read again.
func FuzzFillPlaceholders(f *testing.F) {
	compiled := hostHalfObject(f)
	f.Add(0, []byte{})
	// These give the last section a huge alignment, and the table of names the index 0.
	f.Add(len(compiled)-16, []byte{0, 0, 0, 0, 0, 0, 0, 0x40})
	f.Add(namesIndexAt, []byte{0, 0})
	f.Fuzz(func(t *testing.T, offset int, damage []byte) {
		object := slices.Clone(compiled)
		copy(object[uint(offset)%uint(len(object)):], damage)
		if filled, ok := fillPlaceholders(object, []byte("code"), "unit"); ok {
			if _, ok := readObject(filled); !ok {
				t.Error("what was written cannot be read")
			}
		}
	})
}
