package gatekeeper

import (
	"regexp"
	"strings"
	"sync"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// imageEdit is that of AssignImage. A part that is "" stays as the image has it. The tag starts with : or @.
//
// Gatekeeper cuts an image's text into its parts and joins them again, so nginx under a new domain does not
// become library/nginx. The functions on images read a reference as a runtime does, and so cannot be used.
type imageEdit struct {
	source            draft.Field
	domain, path, tag string
}

const (
	// domainPattern matches an image's domain and its slash. Gatekeeper takes
	// the text before the first slash for one if it has a dot or a port, or is localhost.
	domainPattern = `([^/]*[.:][^/]*|localhost)/`
	// tagPattern matches an image's tag and its digest, which Gatekeeper replaces together.
	tagPattern = `[:@][^/]*$`
)

// imageSyntax has what Gatekeeper accepts as each part.
var imageSyntax = sync.OnceValue(func() (syntax struct{ domain, path, tag, startsWithDomain *regexp.Regexp }) {
	syntax.domain = regexp.MustCompile(`^(localhost|\w[\w-]*\.[\w.-]*\w)(:\d+)?$`)
	syntax.path = regexp.MustCompile(`^[a-z0-9]+(([./_]|__|-+)[a-z0-9]+)*$`)
	syntax.tag = regexp.MustCompile(`^(:\w[\w.-]{0,127}|@[[:alpha:]][[:alnum:]]*([-_+.][[:alpha:]][[:alnum:]]*)*:[[:xdigit:]]{32,})$`)
	syntax.startsWithDomain = regexp.MustCompile("^" + domainPattern)
	return syntax
})

func readImageEdit(parameters draft.Field, tests pathTests) imageEdit {
	parameters.Only("assignDomain", "assignPath", "assignTag", "pathTests")
	syntax := imageSyntax()
	e := imageEdit{
		source: parameters,
		domain: readImagePart(parameters.Get("assignDomain"), syntax.domain, "a host with a dot in it, or localhost, and perhaps a port"),
		path:   readImagePart(parameters.Get("assignPath"), syntax.path, "a repository, such as shop/web"),
		tag:    readImagePart(parameters.Get("assignTag"), syntax.tag, "a tag after a colon, or a digest after @"),
	}
	switch {
	case e.domain+e.path+e.tag == "":
		parameters.Malformed("want at least one of assignDomain, assignPath and assignTag")
	case e.domain == "" && syntax.startsWithDomain.MatchString(e.path):
		parameters.Get("assignPath").Malformed("Gatekeeper accepts a path that starts like a domain only with assignDomain")
	case e.path == "" && tests.absent > 0:
		parameters.Refuse("the mutator writes only where there is no image, and then writes one with no name", "add assignPath, or remove the MustNotExist")
	}
	return e
}

func readImagePart(field draft.Field, syntax *regexp.Regexp, wanted string) string {
	part := field.Text()
	if part != "" && !syntax.MatchString(part) {
		field.Malformed("want " + wanted)
	}
	return part
}

func (e imageEdit) check(t *kubeschema.Type) {
	if !t.Admits(jsontree.String) {
		e.source.Malformed("an AssignImage needs a string, and its location is " + t.Shape.String())
	}
}

func (e imageEdit) prefix() string {
	if e.domain == "" {
		return ""
	}
	return e.domain + "/"
}

func (e imageEdit) created(*kubeschema.Type) celsyntax.Expr {
	if e.path == "" {
		return nil
	}
	return celsyntax.String(e.prefix() + e.path + e.tag)
}

func (e imageEdit) addSteps(w *walk, at place) {
	switch {
	case w.kind.Builtin && len(at.keys) == 1 && validity.DemandsOn(w.typeAt(len(at.each)), at.keys[0]).Required:
		at.sure = 1
	case e.path == "" && !at.mustExist:
		w.note("Where there is no image, Gatekeeper writes one with no name. This rule writes none.")
		at.when = []celsyntax.Expr{at.has(len(at.keys))}
		at.sure = len(at.keys)
	}
	w.add(at.write(rule.ActionSet, e.applied(at.valueOr(celsyntax.String("")))))
}

// applied returns an image with the edit's parts in the places of its own.
func (e imageEdit) applied(image celsyntax.Expr) celsyntax.Expr {
	replace := func(pattern, replacement string) celsyntax.Expr {
		return celsyntax.Fill("regex.replace(_1, _2, _3)", image, celsyntax.String(pattern), celsyntax.String(replacement))
	}
	const anyDomain = "^(" + domainPattern + ")?"
	switch {
	case e.path == "":
		var replaced []string
		if e.domain != "" {
			replaced = append(replaced, "^"+domainPattern)
		}
		if e.tag != "" {
			replaced = append(replaced, tagPattern)
		}
		return celsyntax.Concat(celsyntax.String(e.prefix()), replace(strings.Join(replaced, "|"), ""), celsyntax.String(e.tag))
	case e.domain != "" && e.tag != "":
		return celsyntax.String(e.prefix() + e.path + e.tag)
	case e.domain != "":
		return replace(anyDomain+"[^:@]*", e.prefix()+e.path)
	case e.tag != "":
		return replace(anyDomain+".*", `\1`+e.path+e.tag)
	default:
		return replace(anyDomain+"[^:@]*", `\1`+e.path)
	}
}
