package clusterpolicy

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// images is Kyverno's variable of that name: for each list of containers, a map from their names to the parts of their images.
func (c *converter) images() jmespath.Value {
	return jmespath.Value{Type: jmespath.Shaped(kubeschema.Map), Member: func(key jmespath.Value) jmespath.Value {
		list, _ := celsyntax.Text(key.Expr)
		if !c.kind.Builtin {
			c.rule.Source.Refuse("Kyverno finds images only in built-in kinds", "read the image from request.object")
		}
		if !c.kind.HasPod || !slices.Contains(kubeschema.ContainerLists, list) {
			return jmespath.Absent()
		}
		keys := slices.Concat(c.kind.PodPath, []string{"spec", list})
		if c.written[c.kind.GroupKind].Overlap(draft.Places{append(keys, "image")}) {
			c.rule.Source.Refuse("Kyverno's images are those of the request, and an earlier patch of the policy may have changed them",
				"read the image from request.object")
		}
		containers := c.object().Field(keys...)
		return jmespath.Value{
			Type: jmespath.Shaped(kubeschema.Map), Presence: containers.Presence,
			Member: func(name jmespath.Value) jmespath.Value { return c.imageParts(imageOf(containers, name)) },
			Values: func() jmespath.Value {
				return containers.Each(func(container jmespath.Value) jmespath.Value { return c.imageParts(container.Field("image")) })
			},
		}
	}}
}

// imageOf returns the image of the container with some name.
func imageOf(containers, name jmespath.Value) jmespath.Value {
	// A loop over the containers asks for its own element.
	if element, key := celenv.Selection(name.Expr); key == "name" && name.Parent == containers.Type.Item() && isLoopVariable(element.AsIdent()) {
		return containers.Item(element).Field("image")
	}
	named := containers
	named.Expr = celsyntax.Fill("_1.filter(named, named.name == _2)", containers.OrEmpty(), name.Expr)
	named.Presence, named.Optional, named.IsNeverEmpty = nil, nil, false
	image := named.Index(0).Field("image")
	image.IsNullIfAbsent = false
	return image
}

// partsOf returns a map that exists only in Kyverno, whose entries are functions of an image.
func partsOf(image jmespath.Value, part func(key string) jmespath.Value) jmespath.Value {
	return jmespath.Value{Type: jmespath.Shaped(kubeschema.Map), Presence: image.Presence, Needs: image.Needs, Member: func(key jmespath.Value) jmespath.Value {
		text, _ := celsyntax.Text(key.Expr)
		return part(text)
	}}
}

func imagePart(template string, image jmespath.Value) jmespath.Value {
	part := jmespath.Text(celsyntax.Fill(template, image.Expr))
	part.IsNeverEmpty, part.IsNeverNumber = true, true
	return part
}

// optionalImagePart is for a tag or a digest. Kyverno has no key for one that is empty.
func optionalImagePart(template string, image jmespath.Value) jmespath.Value {
	part := imagePart(template, image)
	part.Presence, part.IsNeverNumber = celsyntax.Fill("_1 != ''", part.Expr), false
	return part
}

func (c *converter) imageParts(image jmespath.Value) jmespath.Value {
	return partsOf(image, func(key string) jmespath.Value {
		if key == "registry" || strings.HasPrefix(key, "reference") {
			c.note(noteDockerHub)
		}
		const name = "images.registry(_1) + '/' + images.path(_1)"
		switch key {
		case "registry":
			return imagePart("images.registry(_1)", image)
		case "path":
			return imagePart("images.path(_1)", image)
		case "name":
			return imagePart("images.path(_1).find('[^/]+$')", image)
		case "tag":
			return optionalImagePart("images.tag(_1)", image)
		case "digest":
			return optionalImagePart("images.digest(_1)", image)
		case "reference":
			return imagePart(name+" + (images.digest(_1) != '' ? '@' + images.digest(_1) : ':' + images.tag(_1))", image)
		case "referenceWithTag":
			return imagePart(name+" + ':' + images.tag(_1)", image)
		default:
			return jmespath.Absent()
		}
	})
}

// registryData is what a context entry of the sort imageRegistry gives.
func (c *converter) registryData(at draft.Field, image jmespath.Value) jmespath.Value {
	only := func(wanted string, value func() jmespath.Value) jmespath.Value {
		return partsOf(jmespath.Value{}, func(key string) jmespath.Value {
			if key == wanted {
				return value()
			}
			at.Refuse("a rule can ask a registry for an image's digest, labels and annotations, but not for "+key, "keep this policy in Kyverno")
			return jmespath.Absent()
		})
	}
	asked := func(function string) func() jmespath.Value {
		return func() jmespath.Value {
			c.noteRegistry()
			return jmespath.Of(celsyntax.Fill(function+"(_1)", image.Expr), &kubeschema.Type{Shape: kubeschema.Map, Elem: jmespath.Shaped(kubeschema.String)})
		}
	}
	return partsOf(image, func(key string) jmespath.Value {
		switch key {
		case "image":
			return image
		case "registry":
			return imagePart("images.registry(_1) == 'docker.io' ? 'index.docker.io' : images.registry(_1)", image)
		case "repository":
			return imagePart("images.repository(_1)", image)
		case "identifier":
			return imagePart("images.digest(_1) != '' ? images.digest(_1) : images.tag(_1)", image)
		case "resolvedImage":
			c.note(noteResolved)
			c.noteRegistry()
			return imagePart("images.resolve(_1)", image)
		case "manifest":
			return only("annotations", asked("images.annotations"))
		default:
			return only("configData", func() jmespath.Value {
				return only("config", func() jmespath.Value { return only("Labels", asked("images.labels")) })
			}).Field(key)
		}
	})
}

func (c *converter) noteRegistry() {
	c.note("It fails on an image whose host is not in the chart's registries.")
	c.noteFailure()
}
