// Package npm holds the manifest that pins the hosts of the real-host tests.
//
// To move a pin, edit package.json and run, in this folder:
//
//	npm install --package-lock-only --ignore-scripts --omit-lockfile-registry-resolved
package npm

import "embed"

// Pins holds package.json and package-lock.json.
//
//go:embed package.json package-lock.json
var Pins embed.FS
