// Package templates embeds the text that package gen renders: shared/ for what
// every host gets, a folder for each host, and js/, the JavaScript parts that the
// scripts inline.
package templates

import (
	"embed"
	"io/fs"
)

//go:embed */*.tmpl js/*/*.js js/*/*/*.js
var files embed.FS

// FS returns the templates and the JavaScript parts.
func FS() fs.FS { return files }
