package results_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
	"github.com/gfxmatrix/gfxmatrix/reports/grid/gridtest"
)

const schemaFile = "../../schema/results.schema.json"

var update = flag.Bool("update", false, "rewrite "+schemaFile)

func oneOf[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
	return schema
}

func generateSchema(t *testing.T) []byte {
	t.Helper()
	reflector := jsonschema.Reflector{
		Anonymous: true, ExpandedStruct: true, AllowAdditionalProperties: true,
		Mapper: func(of reflect.Type) *jsonschema.Schema {
			return map[reflect.Type]*jsonschema.Schema{
				reflect.TypeFor[results.Status](): oneOf(results.Pass, results.Flaky, results.Fail, results.Crash,
					results.Error, results.Known, results.Unsupported, results.Skipped),
				reflect.TypeFor[results.Cause]():         oneOf(append(results.Causes(), "")...),
				reflect.TypeFor[results.PackedKernels](): {Type: "string", ContentEncoding: "base64", ContentMediaType: "application/gzip"},
				reflect.TypeFor[results.Blame]():         oneOf(results.Blames()...),
				reflect.TypeFor[results.Check]():         oneOf(results.Checks()...),
				reflect.TypeFor[results.Change]():        oneOf(results.NewFailure, results.Fixed, results.StillFailing, ""),
				reflect.TypeFor[results.GPUTest]():       oneOf(results.GPUTestPassed, results.GPUTestFailed, results.GPUTestNotRun),
			}[of]
		},
	}
	if err := reflector.AddGoComments(reflect.TypeFor[results.Run]().PkgPath(), ".", jsonschema.WithFullComment()); err != nil {
		t.Fatal(err)
	}
	schema := reflector.Reflect(results.Run{})
	schema.Title = "results.json of gfxmatrix"
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return append(text, '\n')
}

func TestSchemaIsCurrent(t *testing.T) {
	want := generateSchema(t)
	if *update {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(schemaFile); err != nil || !bytes.Equal(got, want) {
		t.Errorf("run `go test ./internal/results -update` (%v):\n%s", err, cmp.Diff(string(got), string(want)))
	}
}

func TestSchemaFitsWhatIsWritten(t *testing.T) {
	schema, err := validator.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		value, err := validator.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	for name := range released {
		if err := validate(fixture(t, name)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	text := written(t, gridtest.Run("gfx90a gfx942\n6.2 pass crash"))
	if err := validate(text); err != nil {
		t.Error(err)
	}
	if validate(strings.Replace(text, `"pass"`, `"passed"`, 1)) == nil {
		t.Error("a misspelt status fits")
	}
}
