package sitemap

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"golang.org/x/net/html/charset"
)

func readXML(text io.Reader, out *output) error {
	d := xml.NewDecoder(text)
	d.Strict, d.CharsetReader = false, charset.NewReaderLabel
	var loc []byte
	depth, root, inLoc := 0, "", false
	for {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading the sitemap: %w", err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			if depth++; depth == 1 {
				if root = t.Name.Local; root != "urlset" && root != "sitemapindex" {
					return ErrNotSitemap
				}
			}
			inLoc, loc = depth == 3 && t.Name.Local == "loc", loc[:0]
		case xml.CharData:
			loc = append(loc, t...)
		case xml.EndElement:
			if inLoc {
				if err := out.deliver(bytes.TrimSpace(loc), root != "urlset"); err != nil {
					return err
				}
			}
			depth, inLoc = depth-1, false
		}
	}
}
