// Package golden holds the tests of what skillstate generates.
//
// testdata/ has every artifact of every built-in spec and of awkward.json, under
// its real path; reports/ has those of a run; `make golden` writes them again.
// vectors.json pins the write
// path for Go and JavaScript alike. The other tests run the generated scripts
// under Node, and hosts/ runs them in the real hosts.
package golden
