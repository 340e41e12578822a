package action_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"dagger.io/dagger/engineconn"
)

const (
	ownWorkflow     = ".github/workflows/ci.yml"
	releaseWorkflow = ".github/workflows/release.yml"
	manual          = "docs/github-actions.md"
)

func TestOneDaggerRelease(t *testing.T) {
	mention := regexp.MustCompile(`(?:Dagger |engine:|engineVersion": "|dagger.io/dagger | version: )v?(0\.\d+\.\d+)`)
	for _, file := range []string{"go.mod", "dagger.json", "action.yml", ownWorkflow, manual} {
		mentions := mention.FindAllStringSubmatch(read(t, filepath.Join(root, file)), -1)
		if len(mentions) == 0 {
			t.Errorf("%s pins no release of Dagger", file)
		}
		for _, found := range mentions {
			same(t, "the release in "+file, found[1], engineconn.CLIVersion)
		}
	}
}

func TestNoExpressionIsPastedIntoAShell(t *testing.T) {
	for _, step := range stepsOf(t, "action.yml", workflowFile, ownWorkflow, releaseWorkflow) {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("pass the value through env: %s", step.Run)
		}
	}
}

// A runner only warns of an unknown input, and act does not even do that.
func TestStepsGiveOnlyInputsThatExist(t *testing.T) {
	for _, step := range stepsOf(t, "action.yml", workflowFile) {
		if step.Uses == "" {
			continue
		}
		dir := root
		if name, _, remote := strings.Cut(step.Uses, "@"); remote {
			dir = filepath.Join("testdata", name)
		}
		inputs := definitionOf(t, filepath.Join(dir, "action.yml")).Inputs
		for name := range step.With {
			if _, declared := inputs[name]; !declared {
				t.Errorf("%s has no input %s", step.Uses, name)
			}
		}
	}
}

func TestTheManualNamesEveryInputAndOutput(t *testing.T) {
	text := read(t, filepath.Join(root, manual))
	action, workflow := definitionOf(t, filepath.Join(root, "action.yml")), definitionOf(t, filepath.Join(root, workflowFile)).On.Call
	for _, names := range []declarations{action.Inputs, action.Outputs, workflow.Inputs, workflow.Outputs, workflow.Secrets} {
		same(t, "none are declared", len(names) == 0, false)
		for name := range names {
			if !strings.Contains(text, "`"+name+"`") {
				t.Errorf("%s does not name %s", manual, name)
			}
		}
	}
}

// actionlint reads the steps of workflows only, so the action's are given to it as one.
func TestActionlintAcceptsTheActionsSteps(t *testing.T) {
	actionlint := needProgram(t, "actionlint")
	needProgram(t, "shellcheck")
	file := filepath.Join(root, "action.yml")
	var workflow strings.Builder
	workflow.WriteString("on:\n  workflow_call:\n    inputs:\n")
	for name := range definitionOf(t, file).Inputs {
		fmt.Fprintf(&workflow, "      %s: {type: string}\n", name)
	}
	_, steps, _ := strings.Cut(read(t, file), "\n  steps:\n")
	workflow.WriteString("jobs:\n  action:\n    runs-on: ubuntu-latest\n    steps:\n" + steps)

	lint := exec.CommandContext(t.Context(), actionlint, "-")
	lint.Stdin = strings.NewReader(workflow.String())
	if printed, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, printed)
	}
}
