// Package registry names images, and asks their registries for digests, labels and annotations.
package registry
