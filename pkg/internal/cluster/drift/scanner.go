// Package drift finds the live objects that rules would still change. It only reads.
package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// Scanner goes through a cluster's objects.
type Scanner struct {
	Client *cluster.Client
	Query  cluster.Query
	// Registries is nil if no registry may be asked.
	Registries engine.Registries
	// Exclusions are the webhook's. A namespace that Query names is checked even if it is excluded by name.
	Exclusions exempt.Exclusions
	// IsGone, if set, reports whether a rule that is not among those given has been deleted. Its
	// edits then make an object stale, and the workloads are checked even if no rule matches them.
	IsGone func(rule string) bool
	// Progress is called after each object.
	Progress func(resource cluster.Resource, sofar *Report)
}

// scan is one run of a Scanner.
type scan struct {
	Scanner
	judge      *judge
	namespaces engine.Namespaces
	report     *Report
	// editedBy counts the objects that have edits of each rule that was not given.
	editedBy map[string]int
}

// Scan checks every object of the kinds that the rules match. A kind that the user may
// not list, or whose API is down, is reported, and does not stop the others.
func (s Scanner) Scan(ctx context.Context, rules *rule.Set) (*Report, error) {
	namespaces := s.Client.Namespaces()
	judge, err := newJudge(rules, engine.Options{
		Namespaces:  namespaces,
		Owners:      s.Client.Owners(),
		Objects:     s.Client.Objects(),
		Registries:  s.Registries,
		OptOutLabel: s.Exclusions.OptOutLabel,
	})
	if err != nil {
		return nil, err
	}
	judge.isGone = s.IsGone
	report := newReport()
	for _, r := range rules.Rules() {
		switch {
		case r.Subresource != "":
			report.Notes = append(report.Notes, fmt.Sprintf("rule %s is for the subresource %s, and was left out", r.Name, r.Subresource))
		case r.ReadsUser():
			report.Notes = append(report.Notes, "rule "+r.Name+" depends on who writes the object, and was left out")
		}
	}

	run := &scan{Scanner: s, judge: judge, namespaces: namespaces, report: report, editedBy: map[string]int{}}
	for _, kind := range s.kindsToCheck(rules) {
		err := run.checkKind(ctx, kind)
		switch {
		case apierrors.IsForbidden(err) && !rules.Covers(kind.GroupKind):
			// Nobody asked for this kind, so the user need not be allowed to list it.
		case meta.IsNoMatchError(err):
			report.Notes = append(report.Notes, "the cluster does not serve "+kind.String())
		case concernsOneKind(err):
			report.Unlisted = append(report.Unlisted, Unlisted{Kind: kind.String(), Reason: err.Error()})
		case err != nil:
			return nil, fmt.Errorf("list %s: %w", kind, err)
		}
	}
	if err := run.checkWildcards(ctx, rules); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(run.editedBy)) {
		const note = "rule %s was not given, and has edited %d of the objects; if it no longer runs, their next update or rollout takes that out"
		report.Notes = append(report.Notes, fmt.Sprintf(note, name, run.editedBy[name]))
	}
	return report, nil
}

// kindsToCheck returns each kind once, in order of name. It leaves out those that only a wildcard matches.
func (s Scanner) kindsToCheck(rules *rule.Set) []*kubeschema.Kind {
	var kinds []*kubeschema.Kind
	if s.IsGone != nil {
		for _, workload := range kubeschema.Workloads() {
			kinds = append(kinds, rules.Catalog().Kind(workload))
		}
	}
	for _, r := range rules.ObjectRules() {
		kinds = append(kinds, r.Kinds...)
	}
	kinds = slices.DeleteFunc(kinds, func(kind *kubeschema.Kind) bool {
		return kind.IsStandIn() || rules.Covers(kind.GroupKind) && !rules.Names(kind.GroupKind)
	})
	slices.SortFunc(kinds, func(a, b *kubeschema.Kind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
	})
	return slices.CompactFunc(kinds, func(a, b *kubeschema.Kind) bool { return a.GroupKind == b.GroupKind })
}

// concernsOneKind reports whether other kinds may still be listed after an error.
// The API server has then answered, or an API behind it has failed to in time.
func concernsOneKind(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	if answered {
		// These two are about the user's credentials or selector, which would fail for every kind.
		return !apierrors.IsUnauthorized(err) && !apierrors.IsBadRequest(err)
	}
	return errors.Is(err, context.DeadlineExceeded)
}

func (s *scan) checkKind(ctx context.Context, kind *kubeschema.Kind) error {
	resource, err := s.Client.Discover(ctx, kind.GroupKind)
	if err != nil {
		return err
	}
	if s.Query.Namespace != "" && !resource.Namespaced {
		s.report.Notes = append(s.report.Notes, kind.String()+" is in no namespace, and was not checked")
		return nil
	}
	return s.checkResource(ctx, resource)
}

func (s *scan) checkResource(ctx context.Context, resource cluster.Resource) error {
	for object, err := range s.Client.List(ctx, resource, s.Query) {
		if err != nil {
			return err
		}
		id := identify(object)
		if s.excludes(resource, id) {
			continue
		}
		found, err := s.judge.examine(ctx, object)
		if err != nil {
			return err
		}
		// The opt-out is looked at last, so that a namespace with nothing to report is never fetched.
		if !found.empty() && !s.namespaceOptsOut(ctx, id.Namespace) {
			s.report.add(id, found)
			for name := range found.unknownRules {
				s.editedBy[name]++
			}
		}
		s.report.Checked++
		s.Progress(resource, s.report)
	}
	return nil
}

// excludes reports whether an object is in a namespace that is excluded by name, or is that Namespace.
func (s *scan) excludes(resource cluster.Resource, object Object) bool {
	if s.Query.Namespace != "" {
		return false
	}
	if resource.GroupKind() == kubeschema.NamespaceKind {
		return s.Exclusions.Excludes(object.Name)
	}
	return s.Exclusions.Excludes(object.Namespace)
}

// namespaceOptsOut stands in for the registration's namespaceSelector. A namespace
// that cannot be read does not opt out, so that nothing stale is hidden.
func (s *scan) namespaceOptsOut(ctx context.Context, name string) bool {
	if s.Exclusions.OptOutLabel == "" || name == "" {
		return false
	}
	namespace, err := s.namespaces.Metadata(ctx, name)
	return err == nil && exempt.LabelsOptOut(namespace.Labels, s.Exclusions.OptOutLabel)
}
