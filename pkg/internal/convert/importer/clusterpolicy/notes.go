package clusterpolicy

// The ways in which a rule differs from its policy on purpose. docs/import.md lists them.
const (
	noteAbsent      = "Where a value that it reads is absent, Kyverno refuses the write, and this rule makes no edit."
	noteAsText      = "Text is compared as text. Kyverno treats it otherwise if the object's value looks like a number or has * or ? in it."
	noteAsQuantity  = "Quantities are compared by value. Kyverno does so only if the policy has quotes around the number."
	noteDescending  = "Every item that qualifies is removed. Without order: Descending, Kyverno hits the wrong ones after the first."
	noteDockerHub   = "Every name of Docker Hub, such as index.docker.io, reads as docker.io. Kyverno keeps them apart."
	noteEachAlone   = "Each item is judged by itself. Kyverno lets what it found in one item decide for the next."
	noteEqualItems  = "An item is found by its value and not by its index, so an equal item is edited too."
	noteKeepsPlace  = "Items that are there keep their place. Kyverno moves those that it edits to the front."
	noteNumbersStay = "Numbers compare as ever. In Kyverno's JMESPath they no longer do once an earlier patch has run."
	notePortNumber  = "A port that is there is edited. Kyverno passes it over, unless the policy gives its protocol."
	noteResolved    = "The image keeps its name and tag, and gains the digest. Kyverno respells the name and drops the tag."
	noteSameWrite   = "This edits the object in the write itself. Kyverno edits the stored object soon afterwards."
	noteSettles     = "A value that has this prefix or suffix is left alone. Kyverno adds it again in every write."
	noteWildcard    = "The wildcard does not stand for Events, Leases, Nodes and a few other kinds, as it does in Kyverno."
)

func noteKeeps(key string) string {
	return "What the object has in " + key + " is kept. Kyverno replaces it all."
}

func noteOnce(key string) string {
	return "An item that is in " + key + " is not added again. Kyverno adds a second one."
}

func noteMerged(key string) string {
	return "If " + key + " is a map or a list of named items, the new value is merged into it. Kyverno replaces a list, and in a JSON Patch a map too."
}
