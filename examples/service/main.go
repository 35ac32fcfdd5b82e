// Service crawls URLs that strangers send it, without letting them reach the
// network that it runs in or make it work without end. All of its crawls share
// one Engine, and so its workers, its connections and each host's pace.
//
//	go run ./examples/service
//	curl 'localhost:8080/titles?url=https://example.com/'
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"time"

	"github.com/crawl/crawl/crawler"
)

const crawlsAtOnce = 8

// forStrangers sets no Proxy: one would resolve names itself, out of the guard's sight.
var forStrangers = crawler.Crawler{
	Private:  crawler.PrivateNone, // refuses loopback, private and metadata addresses, after any redirect and for any name
	MaxPages: 50,
	MaxTime:  20 * time.Second,
	MaxBody:  2 << 20,
	Workers:  4,
}

type title struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
	// Error is only the kind: the full text could tell a stranger what an internal name resolves to.
	Error crawler.ErrorKind `json:"error,omitempty"`
}

func main() {
	http.Handle("GET /titles", titles(forStrangers, new(crawler.Engine)))
	server := http.Server{Addr: "localhost:8080", ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func titles(c crawler.Crawler, engine *crawler.Engine) http.HandlerFunc {
	c.Engine = engine // so that many requests for one site are as polite as one
	running := make(chan struct{}, crawlsAtOnce)
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case running <- struct{}{}:
			defer func() { <-running }()
		default:
			http.Error(w, "busy", http.StatusServiceUnavailable)
			return
		}
		found := []title{}
		for p, err := range c.Pages(r.Context(), r.FormValue("url")) {
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			found = append(found, title{p.URL, p.Title, crawler.KindOf(p.Err)})
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(found); err != nil {
			log.Print(err)
		}
	}
}
