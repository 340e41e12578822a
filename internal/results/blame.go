package results

// Blame says whose fault a failure is.
type Blame string

// The kinds of blame.
const (
	BlameProject  Blame = "project"
	BlameCompiler Blame = "compiler"
	// BlameRow says that the row lacks something that the build needs, such as a library or a program.
	BlameRow            Blame = "row"
	BlameInfrastructure Blame = "infrastructure"
	// BlameUnclear says that the evidence does not show whose fault it is.
	BlameUnclear Blame = "unclear"
)

// Blames lists every kind of blame.
func Blames() []Blame {
	return []Blame{BlameProject, BlameCompiler, BlameRow, BlameInfrastructure, BlameUnclear}
}

// Blame is whose fault a failure of this cause is, where nothing more is known. A build that cannot
// be configured, or that fails in words that nothing recognises, is no evidence against the project.
func (c Cause) Blame() Blame {
	switch {
	case c.Status() == Error:
		return BlameInfrastructure
	case c == CompilerCrash:
		return BlameCompiler
	case c == ConfigureError, c == Unknown, c == Timeout:
		return BlameUnclear
	default:
		return BlameProject
	}
}

// Blamed says whose fault the failure is.
func (f Failure) Blamed() Blame {
	if f.Blame == "" || f.Cause.Status() == Error {
		return f.Cause.Blame()
	}
	return f.Blame
}
