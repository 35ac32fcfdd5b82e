// Cursor saves every item of a JSON API that is paged by POST, exactly once,
// however often it is killed and run again. The API takes {"cursor": "..."} and
// answers {"items": [...], "next": "..."}. Its key is read from API_TOKEN.
//
//	go run ./examples/cursor https://api.example.com/items state items.jsonl
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier/diskfrontier"
	"github.com/crawl/crawl/journal"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: cursor URL STATE-DIR OUTPUT")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, api, dir, path string) error {
	state, err := diskfrontier.Open(dir)
	if err != nil {
		return err
	}
	out := journal.New("items", path)
	c := crawler.Crawler{Requests: []crawler.Request{listFrom(api, "")}, Frontier: state, Outputs: []*journal.File{out}}
	if token := os.Getenv("API_TOKEN"); token != "" {
		c.Header = http.Header{"Authorization": {"Bearer " + token}} // unlike a request's own header, it is never stored
	}
	_, err = c.Run(ctx, saveItems(out))
	return errors.Join(err, out.Close(), state.Close())
}

// listFrom asks for the items after a cursor. That changes nothing, so it may be sent twice.
func listFrom(api, cursor string) crawler.Request {
	body, _ := json.Marshal(map[string]string{"cursor": cursor}) // strings cannot fail
	return crawler.Request{Method: http.MethodPost, URL: api, Body: body, Retryable: true}
}

// saveItems commits a page's items together with the request for the next page.
// An error ends the crawl with the page still queued, so the next run starts from there.
func saveItems(out *journal.File) crawler.Processor {
	return func(_ context.Context, p *crawler.Page) error {
		switch {
		case p.Err != nil:
			return p.Err
		case p.Location != "":
			return nil
		case p.StatusCode != http.StatusOK:
			return fmt.Errorf("%s answered %d", p.URL, p.StatusCode)
		}
		var answer struct {
			Items []json.RawMessage `json:"items"`
			Next  string            `json:"next"`
		}
		if err := json.Unmarshal(p.Body, &answer); err != nil {
			if p.Retry() { // such as a proxy's error page with status 200
				return nil
			}
			return fmt.Errorf("%s: %w", p.URL, err)
		}
		var lines bytes.Buffer
		for _, item := range answer.Items {
			_ = json.Compact(&lines, item) // it has been parsed
			lines.WriteByte('\n')
		}
		p.Append(out, lines.Bytes())
		if answer.Next == "" {
			return nil
		}
		return p.FollowRequest(listFrom(p.URL, answer.Next))
	}
}
