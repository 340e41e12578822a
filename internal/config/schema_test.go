package config

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strconv"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/gfxmatrix/gfxmatrix/internal/results"
)

const schemaFile = "../../schema/gfxmatrix.schema.json"

var update = flag.Bool("update", false, "write "+schemaFile)

// shaped is a type that reads itself from YAML, and so has to say what it reads.
type shaped interface{ schema() *jsonschema.Schema }

func schemaOf(value reflect.Value) *jsonschema.Schema {
	if s, ok := value.Interface().(shaped); ok {
		return s.schema()
	}
	return schemaOfFields(value)
}

func schemaOfFields(value reflect.Value) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for field, value := range value.Fields() {
		if key := field.Tag.Get("json"); key != "" {
			property := schemaOf(value)
			if words := wordsOf(key); words != nil {
				property = &jsonschema.Schema{Enum: words}
			}
			object.Properties.Set(key, described(property, field.Tag.Get("doc")))
		}
	}
	return object
}

func wordsOf(key string) (words []any) {
	valid := map[string][]string{"variant": Variants, "verify": VerifyWords}[key]
	if key == "cause" {
		for _, cause := range results.Causes() {
			valid = append(valid, string(cause))
		}
	}
	for _, word := range valid {
		words = append(words, word)
	}
	return words
}

func described(s *jsonschema.Schema, description string) *jsonschema.Schema {
	s.Description = description
	return s
}

func anyOf(choices ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: choices}
}

func (Text) schema() *jsonschema.Schema    { return defined("value") }
func (Script) schema() *jsonschema.Schema  { return List[Text]{}.schema() }
func (Boolean) schema() *jsonschema.Schema { return &jsonschema.Schema{Type: "boolean"} }

func (c Count) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Minimum: "1", Maximum: json.Number(strconv.Itoa(c.limit))}
}

func (Limit) schema() *jsonschema.Schema { return &jsonschema.Schema{Type: "integer", Minimum: "0"} }

func (Duration) schema() *jsonschema.Schema {
	return anyOf(
		&jsonschema.Schema{Type: "string", Pattern: `^([0-9.]+ *(ns|us|ms|s|m|h) *)+$`},
		&jsonschema.Schema{Enum: []any{"none", 0}},
	)
}

func (List[T]) schema() *jsonschema.Schema {
	var zero T
	if reflect.TypeOf(zero) == reflect.TypeFor[Text]() {
		return defined("values")
	}
	return oneOrMore(schemaOf(reflect.ValueOf(zero)))
}

func oneOrMore(item *jsonschema.Schema) *jsonschema.Schema {
	return anyOf(&jsonschema.Schema{Type: "array", Items: item}, item)
}

func defined(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }

func (Table[T]) schema() *jsonschema.Schema {
	var zero T
	return &jsonschema.Schema{Type: "object", AdditionalProperties: schemaOf(reflect.ValueOf(zero))}
}

func (Row) schema() *jsonschema.Schema {
	return anyOf(Text{}.schema(), defined("row"))
}

func (argument) schema() *jsonschema.Schema {
	return anyOf(Text{}.schema(), schemaOfFields(reflect.ValueOf(expansion{})))
}

func (Tier) schema() *jsonschema.Schema {
	return anyOf(&jsonschema.Schema{Const: "all"}, List[Filter]{}.schema())
}

func (Checks) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
	for _, check := range results.Checks() {
		severity := &jsonschema.Schema{Enum: []any{results.SeverityFail, results.SeverityWarn, results.SeverityOff}}
		s.Properties.Set(string(check), described(severity, "Default: "+string(results.Severities{}.Of(check))+"."))
	}
	return s
}

func (Rule) schema() *jsonschema.Schema      { return defined("rule") }
func (Filter) schema() *jsonschema.Schema    { return defined("cells") }
func (Inclusion) schema() *jsonschema.Schema { return defined("cells") }
func (Tolerance) schema() *jsonschema.Schema { return defined("failure") }

// entrySchema is for an entry of exclude or include, or with failure set, of known.
func entrySchema(failure bool) *jsonschema.Schema {
	s := Table[List[Text]]{}.schema()
	s.Properties = jsonschema.NewProperties()
	s.Properties.Set("rocm", described(List[Text]{}.schema(), `A row's name, a release, or a range such as "<6.2".`))
	s.Properties.Set("gfx", described(List[Text]{}.schema(), "A target, a product or a family."))
	s.Properties.Set("reason", described(Text{}.schema(), "Why the entry is there."))
	if failure {
		s.Properties.Set("cause", described(&jsonschema.Schema{Enum: wordsOf("cause")}, "The cause that the failure must have."))
		s.Properties.Set("match", described(Text{}.schema(), "Text that the failure's evidence or signature must hold."))
	}
	return s
}

func TestSchemaIsCurrent(t *testing.T) {
	s := schemaOf(reflect.ValueOf(*defaultConfig()))
	s.Version, s.Title = jsonschema.Version, DefaultName
	s.Definitions = jsonschema.Definitions{
		"value":   {Extras: map[string]any{"type": []string{"string", "number", "boolean", "null"}}},
		"values":  oneOrMore(defined("value")),
		"rule":    schemaOfFields(reflect.ValueOf(Rule{})),
		"row":     schemaOfFields(reflect.ValueOf(Row{})),
		"cells":   entrySchema(false),
		"failure": entrySchema(true),
	}
	want, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	if want = append(want, '\n'); *update {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(schemaFile); string(got) != string(want) {
		t.Error("the schema is out of date; run: go test ./internal/config -run Schema -update")
	}
}
