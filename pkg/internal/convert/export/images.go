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

func (c *compiler) imageCall(function string, image expr, more []ast.Expr, at jsontree.Pointer) expr {
	parts := code("$1[$2]", c.images(), image)
	switch function {
	case "isValid":
		return code("$1 in $2", image, c.images())
	case "registry":
		return code(`$1.host.replace("/", "")`, parts)
	case "repository":
		return code(`$1.path.find("^[^:@]*")`, parts)
	case "digest":
		return code(`$1.path.find("@.*").replace("@", "")`, parts)
	case "tag":
		return code(`$1.path.matches("[:@]") ? ($1.path.split("@")[0] + ":").split(":")[1] : "latest"`, parts)
	default:
		prefix, _ := more[0].AsLiteral().(types.String)
		return code("$1[$2]", c.movedImages(function, strings.TrimSuffix(string(prefix), "/")+"/", at), image)
	}
}

// images returns a table of the images that are valid, with the host and the path of each. The host ends in "/".
func (c *compiler) images() expr {
	hubHosts := make([]string, len(celenv.DockerHubHosts))
	for i, host := range celenv.DockerHubHosts {
		hubHosts[i] = regexp.QuoteMeta(host)
	}
	hub := quote("^(?i:" + strings.Join(hubHosts, "|") + ")(:443)?/")
	names := c.share("imageNames", code(`$1.map(c, c.?image.orValue(""))`, c.allContainers()))
	full := c.share("fullImageNames", code(`$1.transformMapEntry(i, image, $1.indexOf(image) == i && !image.matches("^[a-f0-9]{64}$"), {image:
		image.matches("^(localhost|[^/]*[.:A-Z][^/]*)/") && !image.matches($2) ? image :
		[image.substring(size(image.find($2)))].map(path, $3 + (path.contains("/") ? "/" : "/library/") + path)[0]})`,
		names, hub, quote(celenv.DockerHubHosts[0])))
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
func (c *compiler) movedImages(function, prefix string, at jsontree.Pointer) expr {
	if _, err := reference.ParseNamed(prefix + "image"); err != nil {
		c.refuse(at, "in a policy, the prefix must be a literal that starts with a registry host, and has a path if that is Docker Hub")
	}
	path := expr("parts.path")
	if function == "mirror" {
		path = `(parts.host == "" ? "/" : parts.host.lowerAscii().replace(":", "-").replace("[", "").replace("]", "")) + parts.path`
	}
	moved := code("$1 + $2", quote(prefix), path)
	isMoved := code("(parts.host + parts.path).startsWith($1)", quote(prefix))
	return c.define("Images", code("$1.transformMapEntry(image, parts, $2 ? {image: image} : [$3].transformMapEntry(i, moved, $4, {image: moved}))",
		c.images(), isMoved, moved, isReference("moved")))
}
