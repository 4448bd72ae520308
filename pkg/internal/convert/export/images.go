package export

import (
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// The API server has neither kubegraft's image functions nor a way to define one. So a
// policy reads each image of the Pod once, into a table, and a call looks its argument up.

// tableFunctions are the image functions that imageCall can answer from the table.
var tableFunctions = []string{"isValid", "registry", "repository", "digest", "tag", "mirror", "withRegistry"}

// checkImageCall refuses an argument that the table would not have.
func (c *compiler) checkImageCall(e *celenv.Expression, call ast.CallExpr, at jsontree.Pointer) {
	container, key := celenv.Selection(call.Args()[0])
	isImage := key == "image" && e.Checked.NativeRep().GetType(container.ID()).TypeName() == celenv.TypeName(containerModel.Name())
	if !isImage || c.plan.Kind.GroupKind != kubeschema.PodKind || e.Uses(celenv.OldObject) {
		c.refuse(at, "in a policy, %s takes only the image of one of the Pod's containers, such as self.image", call.FunctionName())
	}
}

// movesImage reports whether an expression is all one call of mirror or withRegistry on
// self.image. That gives a valid image, which it leaves alone when it runs again.
func movesImage(e *celenv.Expression) bool {
	if e == nil {
		return false
	}
	call := e.Checked.NativeRep().Expr().AsCall()
	isMove := slices.Contains([]string{celenv.OwnFunctions + "mirror", celenv.OwnFunctions + "withRegistry"}, call.FunctionName())
	return isMove && call.Args()[0].AsSelect().Operand().AsIdent() == celenv.Self
}

func (r *rewriter) imageCall(function string, image expr, more []ast.Expr) expr {
	parts := code("$1[$2]", r.images(), image)
	switch function {
	case "isValid":
		return code("$1 in $2", image, r.images())
	case "registry":
		return code(`$1.host.replace("/", "")`, parts)
	case "repository":
		return code(`$1.path.find("^[^:@]*")`, parts)
	case "digest":
		return code(`$1.path.find("@.*").replace("@", "")`, parts)
	case "tag":
		return code(`$1.path.matches("[:@]") ? ($1.path.split("@")[0] + ":").split(":")[1] : "latest"`, parts)
	default:
		prefix, isFull := r.prefix(more[0])
		return code("$1[$2]", r.movedImages(function, prefix, isFull), image)
	}
}

// prefix returns the argument of mirror or withRegistry with a "/" at its end. isFull tests
// that the name called moved, which starts with it, is not one that a runtime would complete.
func (r *rewriter) prefix(argument ast.Expr) (prefix, isFull expr) {
	if literal, isLiteral := argument.AsLiteral().(types.String); isLiteral {
		text := strings.TrimSuffix(string(literal), "/") + "/"
		if _, err := reference.ParseNamed(text + "image"); err != nil {
			r.refuse(r.at, "in a policy, the prefix must start with a registry host, and have a path if that is Docker Hub")
		}
		return quote(text), yes
	}
	if !r.isSameForAllTargets(argument) {
		r.refuse(r.at, "in a policy, the prefix must be a literal, or be computed without self and without a loop's variable")
	}
	prefix = r.define("Prefix", code(`[$1].map(prefix, prefix.endsWith("/") ? prefix : prefix + "/")[0]`, r.text(argument)))
	return prefix, code(`moved.matches($1) && !moved.matches("^(index[.]docker[.]io/|docker[.]io/[^/]*$)")`, startsWithHost)
}

// isSameForAllTargets reports whether a part of a rewritten expression can be moved into a variable, outside any loop.
func (r *rewriter) isSameForAllTargets(part ast.Expr) bool {
	readsSelf := false
	ast.PreOrderVisit(part, ast.NewExprVisitor(func(node ast.Expr) { readsSelf = readsSelf || node.AsIdent() == celenv.Self }))
	env, err := nativeEnv()
	if readsSelf || err != nil {
		return false
	}
	// The variable of a loop around the part is not declared here.
	_, issues := env.Compile(string(r.text(part)))
	return issues.Err() == nil
}

// startsWithHost matches a name whose first part a container runtime takes for a host.
const startsWithHost expr = `"^(localhost|[^/]*[.:A-Z][^/]*)/"`

// images returns a table of the images that are valid, with the host and the path of each. The host ends in "/".
func (c *compiler) images() expr {
	hubHosts := make([]string, len(celenv.DockerHubHosts))
	for i, host := range celenv.DockerHubHosts {
		hubHosts[i] = regexp.QuoteMeta(host)
	}
	hub := quote("^(?i:" + strings.Join(hubHosts, "|") + ")(:443)?/")
	names := c.share("imageNames", code(`$1.map(c, c.?image.orValue(""))`, c.allContainers()))
	full := c.share("fullImageNames", code(`$1.transformMapEntry(i, image, $1.indexOf(image) == i && !image.matches("^[a-f0-9]{64}$"), {image:
		image.matches($4) && !image.matches($2) ? image :
		[image.substring(size(image.find($2)))].map(path, $3 + (path.contains("/") ? "/" : "/library/") + path)[0]})`,
		names, hub, quote(celenv.DockerHubHosts[0]), startsWithHost))
	host := code("full.find($1)", quote("^"+reference.DomainRegexp.String()+"/"))
	return c.share("images", code(`$1.transformMap(image, full, $2, [$3].map(host, {"host": host, "path": full.substring(size(host))})[0])`,
		full, isReference("full"), host))
}

// isReference tests a full image name: its form, the length of its path, and its digest if it has one.
func isReference(name expr) expr {
	return code(`$1.matches($2) && size($1.find("/[^:@]*")) <= $3 && $1.matches("^[^@]*(@sha256:[a-f0-9]{64}|@sha384:[a-f0-9]{96}|@sha512:[a-f0-9]{128})?$")`,
		name, quote(reference.ReferenceRegexp.String()), number(len("/")+reference.RepositoryNameTotalLengthMax))
}

// movedImages returns a table of what mirror or withRegistry gives. It lacks an image on which the function fails.
func (c *compiler) movedImages(function string, prefix, isFull expr) expr {
	path := expr("parts.path")
	if function == "mirror" {
		path = `(parts.host == "" ? "/" : parts.host.lowerAscii().replace(":", "-").replace("[", "").replace("]", "")) + parts.path`
	}
	moved := code("$1 + $2", prefix, path)
	isMoved := code("(parts.host + parts.path).startsWith($1)", prefix)
	return c.define("Images", code("$1.transformMapEntry(image, parts, $2 ? {image: image} : [$3].transformMapEntry(i, moved, $4, {image: moved}))",
		c.images(), isMoved, moved, and(isReference("moved"), isFull)))
}
