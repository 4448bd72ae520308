package celenv

import (
	// A digest parses only if its algorithm is linked in.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// OwnFunctions starts the name of every function on image references.
const OwnFunctions = "images."

func imageFunctions() []cel.EnvOption {
	isValid := cel.Overload("images_isValid", []*cel.Type{cel.StringType}, cel.BoolType, cel.UnaryBinding(isValidImage))
	return []cel.EnvOption{
		cel.Function(OwnFunctions+"isValid", isValid),
		imagePart("registry", reference.Domain),
		imagePart("repository", reference.Path),
		imageFunction("path", 1, writtenPath),
		imagePart("tag", imageTag),
		imagePart("digest", imageDigest),
		imageMove("withRegistry", reference.Path),
		imageMove("mirror", mirroredPath),
	}
}

// writtenPath is an image's repository, without the library/ that Docker Hub puts before a short name.
func writtenPath(image reference.Named, args []ref.Val) (string, error) {
	tagAndDigest := strings.TrimPrefix(image.String(), image.Name())
	writtenName := strings.TrimSuffix(textOf(args[0]), tagAndDigest)
	path := reference.Path(image)
	if strings.HasSuffix(writtenName, path) {
		return path, nil
	}
	return strings.TrimPrefix(path, "library/"), nil
}

// mirroredPath keeps an image's registry as the start of its path, as in docker.io/library/nginx.
func mirroredPath(image reference.Named) string {
	host := strings.ToLower(reference.Domain(image))
	return hostAsPath.Replace(host) + "/" + reference.Path(image)
}

// DockerHubHosts are all names of the one registry.
var DockerHubHosts = []string{"docker.io", "index.docker.io", "registry-1.docker.io", "registry.hub.docker.com"}

// ParseImage gives every spelling of a Docker Hub image the same name, so that none gets past a rule.
func ParseImage(text string) (reference.Named, error) {
	host, path, hasHost := strings.Cut(text, "/")
	if hasHost && slices.Contains(DockerHubHosts, strings.TrimSuffix(strings.ToLower(host), ":443")) {
		text = DockerHubHosts[0] + "/" + path
	}
	return reference.ParseNormalizedNamed(text)
}

func isValidImage(image ref.Val) ref.Val {
	_, err := ParseImage(fmt.Sprint(image))
	return types.Bool(err == nil)
}

// hostAsPath rewrites what a host may have and a repository may not.
var hostAsPath = strings.NewReplacer(":", "-", "[", "", "]", "")

func imageTag(image reference.Named) string {
	if tagged, ok := reference.TagNameOnly(image).(reference.Tagged); ok {
		return tagged.Tag()
	}
	return ""
}

func imageDigest(image reference.Named) string {
	if digested, ok := image.(reference.Digested); ok {
		return digested.Digest().String()
	}
	return ""
}

func imagePart(name string, part func(reference.Named) string) cel.EnvOption {
	return imageFunction(name, 1, func(image reference.Named, _ []ref.Val) (string, error) {
		return part(image), nil
	})
}

// imageMove declares a function that puts an image's path below a prefix. An image
// that is below the prefix already is returned as it was written. Otherwise the rule
// would add the prefix again each time that it ran.
func imageMove(name string, path func(reference.Named) string) cel.EnvOption {
	return imageFunction(name, 2, func(image reference.Named, args []ref.Val) (string, error) {
		prefix := strings.TrimSuffix(fmt.Sprint(args[1]), "/") + "/"
		if strings.HasPrefix(image.Name(), prefix) {
			return fmt.Sprint(args[0]), nil
		}
		tagAndDigest := strings.TrimPrefix(image.String(), image.Name())
		moved := prefix + path(image) + tagAndDigest
		if _, err := reference.ParseNamed(moved); err != nil {
			return "", fmt.Errorf("%q is not a full image reference; start the prefix with a registry host: %w", moved, err)
		}
		return moved, nil
	})
}

const notAnImage = "not an image reference"

func imageFunction(name string, arity int, call func(reference.Named, []ref.Val) (string, error)) cel.EnvOption {
	binding := cel.FunctionBinding(func(args ...ref.Val) ref.Val {
		image, err := ParseImage(fmt.Sprint(args[0]))
		if err != nil {
			return types.NewErr("%s: %.100q: %v", notAnImage, args[0], err)
		}
		result, err := call(image, args)
		if err != nil {
			return types.WrapErr(err)
		}
		return types.String(result)
	})
	parameters := slices.Repeat([]*cel.Type{cel.StringType}, arity)
	return cel.Function(OwnFunctions+name, cel.Overload("images_"+name, parameters, cel.StringType, binding))
}
