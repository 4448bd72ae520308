package celenv

// ImagePart is something about an image that only its registry knows.
type ImagePart uint8

// The parts of an image.
const (
	ImageDigest ImagePart = iota
	ImageLabels
	ImageAnnotations
)

// ImageQuery asks for one part of an image.
type ImageQuery struct {
	// Reference has a host, and a tag or a digest.
	Reference string
	Part      ImagePart
}

// ImageAnswer is a registry's answer to an ImageQuery.
type ImageAnswer struct {
	Digest string
	// Values are the labels or the annotations.
	Values map[string]string
	Err    error
}
