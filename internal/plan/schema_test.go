package plan

import (
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

const schemaFile = "../../schema/gfxmatrix.schema.json"

// validate judges a configuration as an editor would.
func validate(t *testing.T, config string) error {
	t.Helper()
	schema, err := validator.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	value := map[string]any{}
	if err := yaml.Unmarshal([]byte(config), &value); err != nil {
		t.Fatal(err)
	}
	return schema.Validate(value)
}

func TestSchemaAcceptsRelease1(t *testing.T) {
	if err := validate(t, readFile(t, release1)); err != nil {
		t.Error(err)
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	for _, config := range []string{
		"gfz: gfx90a", "rocm: [{imag: a}]", "verify: sometimes", "jobs: 0", "timeout: 60", "retry: {attempts: 101}",
		"env: [A=b]", "known: {cause: crash}", "rules: [{pattern: a}]", "fuse: 1",
	} {
		if validate(t, config) == nil {
			t.Errorf("the schema accepts %q", config)
		}
	}
}
