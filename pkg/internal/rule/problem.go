package rule

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Problem is one reason that a rule does not load. What is not known is empty.
type Problem struct {
	File string
	Line int
	Rule string
	// Path is the place in the Mutation, such as spec.steps[0].set.spec.
	Path    string
	Message string

	// unavailable is set if the rule is right, but writes what this cluster cannot store.
	unavailable bool
}

// String returns the problem on one line.
func (p Problem) String() string {
	place := p.File
	if p.File != "" && p.Line > 0 {
		place += ":" + strconv.Itoa(p.Line)
	}
	var rule string
	if p.Rule != "" {
		rule = fmt.Sprintf("rule %q", p.Rule)
	}
	var text strings.Builder
	for _, part := range []string{place, rule, p.Path} {
		if part != "" {
			text.WriteString(part + ": ")
		}
	}
	return text.String() + p.Message
}

// Problems is the error of rules that do not load.
type Problems []Problem

// Error lists the problems, one to a line.
func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = problem.String()
	}
	if len(p) == 1 {
		return lines[0]
	}
	return fmt.Sprintf("%d problems in the rules:\n%s", len(p), strings.Join(lines, "\n"))
}

// Add appends an error's problems, or the error itself as one.
func (p *Problems) Add(err error) {
	if problems, ok := errors.AsType[Problems](err); ok {
		*p = append(*p, problems...)
	} else if err != nil {
		*p = append(*p, Problem{Message: err.Error()})
	}
}

// OrNil avoids an error that is not nil and holds nothing.
func (p Problems) OrNil() error {
	if len(p) == 0 {
		return nil
	}
	return p
}
