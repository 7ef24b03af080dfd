package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"
)

// serve STATUS FILE starts an endpoint at $URL that always gives that answer, and saves the last request as request.json and its key as authorization.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	status, err := strconv.Atoi(args[0])
	ts.Check(err)
	answer, saved := ts.ReadFile(args[1]), ts.MkAbs("request.json")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		_ = os.WriteFile(saved, request, 0o666)
		_ = os.WriteFile(filepath.Join(filepath.Dir(saved), "authorization"), []byte(r.Header.Get("Authorization")), 0o666)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, answer)
	}))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL+"/v1")
}
