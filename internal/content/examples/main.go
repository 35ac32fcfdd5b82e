// Command examples describes pages' blocks for scripts/train-content, so that the
// model is trained on the very features that it will be given.
//
// It reads a JSON object a line, with a page's "html". For each it writes a line with a JSON
// list of the blocks' texts and terms, and a line with their features as little-endian float32s in base64.
package main

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/PuerkitoBio/goquery"

	"github.com/crawl/crawl/internal/content"
	"github.com/crawl/crawl/internal/dom"
)

type page struct {
	HTML string `json:"html"`
}

func main() {
	for in := json.NewDecoder(os.Stdin); ; {
		var p page
		err := in.Decode(&p)
		if errors.Is(err, io.EOF) {
			return
		}
		if err == nil {
			err = describe(os.Stdout, p)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func describe(w io.Writer, p page) error {
	examples, features := []content.Example{}, []float32{}
	// A page that is too deep to parse has no blocks.
	if tree, err := dom.Parse([]byte(p.HTML), dom.Options{}); err == nil {
		title := goquery.NewDocumentFromNode(tree.Root).Find("title").First().Text()
		examples = content.Examples(tree.Root, title)
	}
	for _, e := range examples {
		features = append(features, e.Features...)
	}
	packed, err := binary.Append(nil, binary.LittleEndian, features)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(w).Encode(examples); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, base64.StdEncoding.EncodeToString(packed))
	return err
}
