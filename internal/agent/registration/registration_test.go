package registration

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The fixtures are those of the package check, which tests each kind of file that they stand for.
const fixtures = "../../check/testdata"

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(fixtures, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEachBundleGetsItsOwnNames(t *testing.T) {
	units, err := Read(bytes.NewReader(fixture(t, "gnu.so")))
	if err != nil || len(units) != 2 || units[0].Offset != 0 || units[1].Offset == 0 {
		t.Fatalf("got %+v and the error %v", units, err)
	}
	for i, namespace := range []string{"_ZN1b", "_ZN1a"} {
		kernels := []string{namespace + "L5localEPi", namespace + "6groupsILi1EEEvPi", namespace + "6groupsILi64EEEvPi"}
		variables := []string{namespace + "6sharedE", namespace + "7counterE", namespace + "9host_onlyE", namespace + "L6hiddenE"}
		slices.Sort(units[i].Variables)
		if !slices.Equal(units[i].Kernels, kernels) || !slices.Equal(units[i].Variables, variables) || units[i].Incomplete {
			t.Errorf("unit %d is %+v", i, units[i])
		}
	}
}

func TestEndlessCodeIsGivenUp(t *testing.T) {
	for name, code := range map[string][]byte{"a loop": {0xeb, 0xfe}, "a recursion": {0xe8, 0xfb, 0xff, 0xff, 0xff}} {
		const address = 4096
		text := &section{Section: &elf.Section{SectionHeader: elf.SectionHeader{Size: uint64(len(code))}}, address: address, content: code, loaded: true}
		memory := &memory{file: &elf.File{}, sections: []*section{text}}
		budget := maxInstructions
		if newCPU(memory, &budget).run(address, 0) || maxInstructions-budget > 1000 {
			t.Errorf("%s was followed for %d instructions", name, maxInstructions-budget)
		}
	}
}

// Whatever is damaged, a name that comes out is text of the file.
func TestDamageInventsNoName(t *testing.T) {
	files := [][]byte{fixture(t, "O0.o"), fixture(t, "large.o"), fixture(t, "lld.so"), fixture(t, "rdc-offload-new-driver.so")}
	rapid.Check(t, func(t *rapid.T) {
		file := slices.Clone(rapid.SampledFrom(files).Draw(t, "file"))
		for range rapid.IntRange(1, 50).Draw(t, "changes") {
			file[rapid.IntRange(0, len(file)-1).Draw(t, "offset")] = rapid.Byte().Draw(t, "byte")
		}
		units, _ := Read(bytes.NewReader(file))
		for _, unit := range units {
			for _, name := range slices.Concat(unit.Kernels, unit.Variables) {
				if len(name) > pointerBytes && !bytes.Contains(file, []byte(name)) {
					t.Fatalf("the file does not hold %q", name)
				}
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"O0.o", "large.o", "lld.so", "rdc-offload-new-driver.so"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		units, _ := Read(bytes.NewReader(file))
		for i := 1; i < len(units); i++ {
			if units[i-1].Offset >= units[i].Offset {
				t.Errorf("the units are out of order: %+v", units)
			}
		}
	})
}
