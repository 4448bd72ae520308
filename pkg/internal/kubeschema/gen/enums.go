//go:build !unit

package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// enumMarker matches +enum, +k8s:enum, and the latter behind a stability level.
var enumMarker = regexp.MustCompile(`(?m)(^\+enum|\+k8s:enum)$`)

// unmarkedEnums have no marker, although validation accepts only their constants.
var unmarkedEnums = []reflect.Type{
	reflect.TypeFor[metav1.LabelSelectorOperator](),
	reflect.TypeFor[corev1.ContainerRestartPolicy](),
	reflect.TypeFor[corev1.ContainerRestartRuleAction](),
	reflect.TypeFor[corev1.ContainerRestartRuleOnExitCodesOperator](),
	reflect.TypeFor[corev1.OSName](),
	reflect.TypeFor[corev1.PodSELinuxChangePolicy](),
	reflect.TypeFor[corev1.RecursiveReadOnlyMode](),
	reflect.TypeFor[corev1.ResourceResizeRestartPolicy](),
	reflect.TypeFor[appsv1.PersistentVolumeClaimRetentionPolicyType](),
	reflect.TypeFor[autoscalingv2.HPAScalingPolicyType](),
	reflect.TypeFor[autoscalingv2.MetricSourceType](),
	reflect.TypeFor[autoscalingv2.MetricTargetType](),
	reflect.TypeFor[autoscalingv2.ScalingPolicySelect](),
	reflect.TypeFor[flowcontrolv1.FlowDistinguisherMethodType](),
	reflect.TypeFor[flowcontrolv1.LimitResponseType](),
	reflect.TypeFor[flowcontrolv1.PriorityLevelEnablement](),
	reflect.TypeFor[flowcontrolv1.SubjectKind](),
	reflect.TypeFor[storagev1.FSGroupPolicy](),
	reflect.TypeFor[storagev1.VolumeLifecycleMode](),
}

// enumValues has the sorted values of each enum, by the qualified name of its type.
type enumValues map[string][]string

func qualifiedName(goType reflect.Type) string { return goType.PkgPath() + "." + goType.Name() }

// readEnums reads the packages that declare the resources. A
// marker is a comment, and a constant has no link from its type, so reflection
// shows neither.
func readEnums(resources []resource) (enumValues, error) {
	packages, closed := sets.New[string](), sets.New[string]()
	for _, r := range resources {
		packages.Insert(r.goType.PkgPath())
	}
	for _, goType := range unmarkedEnums {
		packages.Insert(goType.PkgPath())
		closed.Insert(qualifiedName(goType))
	}

	enums := enumValues{}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", openExportData)
	for importPath := range packages {
		marked, err := markedTypes(importPath)
		if err != nil {
			return nil, err
		}
		closed.Insert(marked...)
		pkg, err := compiled.Import(importPath)
		if err != nil {
			return nil, err
		}
		for name, values := range stringConstants(pkg) {
			if closed.Has(name) {
				enums[name] = sets.List(values)
			}
		}
	}
	return enums, nil
}

// markedTypes returns the qualified names of the types that a package marks as enums.
func markedTypes(importPath string) ([]string, error) {
	pkg, err := build.Import(importPath, ".", 0)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, fileName := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, fileName), nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			general, ok := declaration.(*ast.GenDecl)
			if ok && general.Tok == token.TYPE && enumMarker.MatchString(general.Doc.Text()) {
				names = append(names, importPath+"."+general.Specs[0].(*ast.TypeSpec).Name.Name)
			}
		}
	}
	return names, nil
}

// openExportData returns what the compiler knows of a package. Some constants
// are defined by others, so their values cannot be read from the source.
func openExportData(importPath string) (io.ReadCloser, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.Export}}", importPath)
	list.Stderr = os.Stderr
	file, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", list, err)
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// stringConstants returns the values of the constants of each type that the package declares.
func stringConstants(pkg *types.Package) map[string]sets.Set[string] {
	constants := map[string]sets.Set[string]{}
	for _, name := range pkg.Scope().Names() {
		declared, isConstant := pkg.Scope().Lookup(name).(*types.Const)
		if !isConstant || declared.Val().Kind() != constant.String {
			continue
		}
		named, isNamed := types.Unalias(declared.Type()).(*types.Named)
		if !isNamed || named.Obj().Pkg() != pkg {
			continue
		}
		if constants[named.String()] == nil {
			constants[named.String()] = sets.New[string]()
		}
		constants[named.String()].Insert(constant.StringVal(declared.Val()))
	}
	return constants
}
