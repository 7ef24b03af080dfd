package main

import (
	"fmt"
	"strings"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/plain"
	"github.com/skillstate/skillstate/internal/secret"
)

func findSecrets() *secret.Finder { return secret.New(findProject().Root, ".") }

// maskedJSON masks a file of JSON value by value, so that it stays valid. One with no credential keeps its bytes.
func maskedJSON(secrets *secret.Finder, text []byte) ([]byte, error) {
	value, err := ojson.Parse(text)
	if masked := secrets.MaskJSON(value); err == nil && !ojson.Equal(masked, value) {
		text = []byte(ojson.Compact(masked) + "\n")
	}
	return text, err
}

func sayMasked(kinds []string) {
	if len(kinds) > 0 {
		fmt.Fprintln(stderr, "Credentials were masked: "+strings.Join(plain.FirstFew(kinds), ", ")+".")
	}
}
