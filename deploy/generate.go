// Package deploy holds no code. It has go generate render the plain manifests from the chart.
package deploy

//go:generate ./render.sh
