package draft

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/lint"
)

// Options say how rules are written.
type Options struct {
	Catalog *kubeschema.Catalog
	// Templates keeps a rule that overwrites in a pod template on its workloads. Lint warns of such a rule.
	Templates bool
	// Audit prints the rules with mode: Audit.
	Audit bool
	// Taken are the names of other rules. Write reads it, and adds nothing.
	Taken sets.Set[string]
}

// Written is a policy as rules.
type Written struct {
	// YAML has a document for each rule, and each starts with ---.
	YAML []byte
	// Rules were compiled from that very text, but are never in Audit mode.
	Rules *rule.Set
	// Sources has the Source of each rule, by its name.
	Sources map[string]Field
}

// MaxSteps is the most steps that a policy may come to, before any are joined.
const MaxSteps = 1000

type writer struct {
	policy  Policy
	options Options
}

// Write returns the rules for a policy, which load and lint clean. Its error is the *Refusal that sticks to
// the Source of the policy's rules, of which there must be at least one.
func Write(policy Policy, options Options) (*Written, error) {
	w := &writer{policy: policy, options: options}
	source := policy.Rules[0].Source
	w.checkSize()
	if err := source.Err(); err != nil {
		return nil, err
	}
	var mutations []*mutation
	for _, r := range policy.Rules {
		if m := newMutation(r, options.Catalog); len(m.steps) > 0 {
			mutations = append(mutations, m)
		}
	}
	if len(mutations) == 0 {
		source.Refuse("it changes nothing in any create or update", "delete it, or correct it if it is meant to")
	}
	mutations = joined(mutations)
	if !policy.Settles {
		noteLaterWrites(mutations)
	}
	w.keepOutOfTemplates(mutations)
	if err := source.Err(); err != nil {
		return nil, err
	}
	return w.print(mutations)
}

func (w *writer) checkSize() {
	steps := 0
	for _, r := range w.policy.Rules {
		steps += len(r.Steps)
		if steps > MaxSteps {
			r.Source.Refuse("the policy comes to more than "+strconv.Itoa(MaxSteps)+" steps", "split it")
			return
		}
		expressions := slices.Clone(r.When)
		for _, s := range r.Steps {
			expressions = append(expressions, s.When...)
		}
		if slices.ContainsFunc(expressions, celsyntax.IsTooLarge) {
			r.Source.Refuse("a condition is too large", "simplify it")
		}
	}
}

func (w *writer) print(mutations []*mutation) (*Written, error) {
	names := w.names(mutations)
	written := &Written{Sources: map[string]Field{}}
	isOrdered := needOrder(mutations, names)
	var rules []*rule.Rule
	for i, m := range mutations {
		order := w.policy.Order
		if isOrdered {
			order += int32(i)
		}
		written.Sources[names[i]] = m.source
		rules = append(rules, w.compile(m, w.text(m, names[i], order, false)))
		written.YAML = append(written.YAML, w.text(m, names[i], order, w.options.Audit)...)
	}
	source := mutations[0].source
	if err := source.Err(); err != nil {
		return nil, err
	}
	var err error
	written.Rules, err = rule.NewSet(w.options.Catalog, rules...)
	if err != nil {
		return nil, err
	}
	for _, warning := range Warnings(written.Rules) {
		written.Sources[warning.Rule].Refuse("lint would warn of its rule, at "+warning.Path+": "+warning.Message,
			"correct the policy, or write the rule by hand")
	}
	return written, source.Err()
}

// Warnings returns those of lint, but for the one that Options.Templates accepts. No other rule that Write gives has that one.
func Warnings(rules *rule.Set) []rule.Problem {
	accepted := map[rule.Problem]bool{}
	for _, r := range rules.Rules() {
		for _, warning := range lint.OverwritesTemplate(r) {
			accepted[warning] = true
		}
	}
	return slices.DeleteFunc(lint.Check(rules), func(warning rule.Problem) bool { return accepted[warning] })
}

// compile loads a mutation from its text, as a user's command will. If it does not load, the policy is refused.
func (w *writer) compile(m *mutation, text []byte) *rule.Rule {
	definitions, err := rule.Read("", text)
	var compiled *rule.Rule
	if err == nil {
		compiled, err = rule.Compile(definitions[0], w.options.Catalog)
	}
	if err == nil {
		return compiled
	}
	cause := err.Error()
	if problems, ok := errors.AsType[rule.Problems](err); ok {
		cause = strings.TrimPrefix(problems[0].Path+": "+problems[0].Message, ": ")
	}
	m.source.Refuse("its rule would not load: "+cause, "correct the policy, or write the rule by hand")
	return nil
}

// needOrder reports whether the mutations would run in the wrong order by their names alone.
func needOrder(mutations []*mutation, names []string) bool {
	for i, m := range mutations {
		for j := range i {
			if names[j] > names[i] && m.sharesKind(mutations[j]) {
				return true
			}
		}
	}
	return false
}

// names gives a single mutation the policy's name, and adds to that for several.
func (w *writer) names(mutations []*mutation) []string {
	var names []string
	for _, m := range mutations {
		wanted := w.policy.Name
		if len(mutations) > 1 && !w.policy.Numbered {
			wanted += "-" + w.distinction(m, mutations)
		}
		name := validName(wanted)
		for n := 2; w.options.Taken.Has(name) || slices.Contains(names, name); n++ {
			name = validName(wanted) + "-" + strconv.Itoa(n)
		}
		names = append(names, name)
	}
	return names
}

// distinction returns what tells a mutation from the policy's others: its rule's name, or else its kind.
func (w *writer) distinction(m *mutation, all []*mutation) string {
	isShared := slices.ContainsFunc(all, func(other *mutation) bool { return other != m && slices.Equal(other.names, m.names) })
	switch {
	case len(m.names) == 0:
		return m.kinds[0].Kind
	case isShared:
		return m.names[0] + "-" + m.kinds[0].Kind
	default:
		return m.names[0]
	}
}

var notInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-z0-9]+`) })

func validName(text string) string {
	const roomForNumber = 8
	if validation.IsDNS1123Subdomain(text) == nil && len(text) <= validation.DNS1123SubdomainMaxLength-roomForNumber {
		return text
	}
	name := notInName().ReplaceAllString(strings.ToLower(text), "-")
	name = name[:min(len(name), validation.DNS1123SubdomainMaxLength-roomForNumber)]
	return cmp.Or(strings.Trim(name, "-"), "rule")
}

func (w *writer) toolName() string { return cmp.Or(w.policy.Tool, "The source") }
