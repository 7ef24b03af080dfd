// Package model holds a seeded test that plays sessions against the generated scripts and the
// Go API together, and compares the store with a model of where each patch belongs.
package model
