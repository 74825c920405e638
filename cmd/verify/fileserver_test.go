package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

// fileserver FOLDER serves a folder on loopback at $URL. Each request makes the file $OUTSIDE/requested.
func fileServerCommand(ts *testscript.TestScript, _ bool, args []string) {
	files, mark := http.FileServer(http.Dir(ts.MkAbs(args[0]))), filepath.Join(ts.Getenv("OUTSIDE"), "requested")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := os.WriteFile(mark, []byte(r.URL.Path), 0o644); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		files.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}
