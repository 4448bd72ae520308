package export

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// APIVersions are those of admissionregistration.k8s.io that can be written.
var APIVersions = []string{"v1", "v1beta1"}

// firstMinor has the first release of Kubernetes that serves policies in each of APIVersions.
var firstMinor = map[string]int{"v1": 36, "v1beta1": kubeschema.OldestKnownMinor}

// Options say how policies are written.
type Options struct {
	// APIVersion is one of APIVersions. If it is "", it is the newest that Minor serves.
	APIVersion string
	// Minor is the minor version of the cluster's Kubernetes. If it is 0, it is the oldest that serves APIVersion.
	Minor int
	// Name starts the name of each policy, and is the value of its NameLabel.
	Name       string
	Exclusions exempt.Exclusions
}

func (o Options) withDefaults() Options {
	if o.APIVersion == "" {
		o.APIVersion = "v1"
		if o.Minor != 0 && o.Minor < firstMinor["v1"] {
			o.APIVersion = "v1beta1"
		}
	}
	if o.Minor == 0 {
		o.Minor = firstMinor[o.APIVersion]
	}
	return o
}

func (o Options) validate() error {
	if !slices.Contains(APIVersions, o.APIVersion) {
		return fmt.Errorf("unknown API version %q; want %s", o.APIVersion, strings.Join(APIVersions, " or "))
	}
	if first := firstMinor[o.APIVersion]; o.Minor < first {
		return fmt.Errorf("policies of API version %s need Kubernetes 1.%d or later, not 1.%d", o.APIVersion, first, o.Minor)
	}
	for _, name := range append([]string{o.Name}, o.Exclusions.Namespaces...) {
		if validation.IsDNS1123Label(name) != nil {
			return fmt.Errorf(`%q is not a valid name: at most 63 lower-case letters, digits and inner "-"`, name)
		}
	}
	if o.Exclusions.OptOutLabel != "" && validation.IsQualifiedName(o.Exclusions.OptOutLabel) != nil {
		return fmt.Errorf("%q is not a valid label key", o.Exclusions.OptOutLabel)
	}
	return nil
}
