package testweb

import (
	"net/http"
	"testing"
)

// ServeFolder starts a real server on a folder and returns its origin.
func ServeFolder(t testing.TB, dir string) string {
	return New(Site{"*": http.FileServer(http.Dir(dir)).ServeHTTP}).Serve(t)
}
