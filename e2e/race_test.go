//go:build race

package e2e_test

// raceFlag builds the program with the race detector when the tests have it.
const raceFlag = "-race=true"
