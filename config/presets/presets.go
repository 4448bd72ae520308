// Package presets holds the built-in rules.
package presets

import "embed"

// FS has one file for each preset, named after it.
//
//go:embed *.yaml
var FS embed.FS
