package gen

import (
	"bytes"
	_ "embed"
	"encoding/json"

	"github.com/skillstate/skillstate/internal/wizard"
)

// domains is written by `make golden`. Compiling the built-ins would take a seventh of every init.
//
//go:embed domains.txt
var domains string

// Domains is the JavaScript constant that `/skill-state start` chooses from: the
// built-ins, and the schema and rules that compile a domain's file. Each takes one
// line, being the same for every spec.
func (data) Domains() string { return domains }

// Wizard is the questions of `/skill-state new`, on one line.
func (data) Wizard() (string, error) {
	var line bytes.Buffer
	err := json.Compact(&line, []byte(wizard.Data))
	return line.String(), err
}
