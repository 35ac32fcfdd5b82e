// Gallery saves the pictures in a site's figures, wherever they are hosted, each
// named after its caption. Its test shows how to try a processor with no network.
//
//	go run ./examples/gallery https://example.com/ pictures
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/crawl/crawl/crawler"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gallery URL DIR")
	}
	if err := os.MkdirAll(os.Args[2], 0o777); err != nil {
		log.Fatal(err)
	}
	var c crawler.Crawler
	if _, err := c.Run(context.Background(), savePictures(os.Args[2]), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func savePictures(dir string) crawler.Processor {
	return func(_ context.Context, p *crawler.Page) error {
		switch {
		case p.Location != "": // the redirect is followed, and takes the caption along
		case p.Err != nil || p.StatusCode != http.StatusOK:
			log.Printf("%s: status %d, error %v", p.URL, p.StatusCode, p.Err)
		case p.Kind != crawler.KindAsset:
			followPictures(p)
		case strings.HasPrefix(p.ContentType, "image/"):
			return os.WriteFile(filepath.Join(dir, fileName(p)), p.Body, 0o666)
		case !p.Retry():
			log.Printf("%s is not a picture", p.URL)
		}
		return nil
	}
}

func followPictures(p *crawler.Page) {
	for _, picture := range p.Find("figure img[src]").EachIter() {
		caption := picture.Closest("figure").Find("figcaption").Text()
		var skipped error
		if err := p.FollowFile(picture.AttrOr("src", ""), crawler.Data([]byte(caption)), crawler.WhyNot(&skipped)); err != nil {
			skipped = err
		}
		if skipped != nil {
			log.Print(skipped)
		}
	}
}

// fileName keeps only a caption's words, and adds a hash since captions repeat.
func fileName(p *crawler.Page) string {
	words := strings.FieldsFunc(string(p.Data), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	name := fmt.Sprintf("%.50s-%.4x", strings.Join(words, "-"), sha256.Sum256([]byte(p.URL)))
	if endings, _ := mime.ExtensionsByType(p.ContentType); len(endings) > 0 {
		name += endings[len(endings)-1]
	}
	return name
}
