package admit

import (
	"bytes"

	"github.com/crawl/crawl/internal/scan"
)

// Attributes by which Rails, Turbo, htmx and ASP.NET turn a link into another request, or ask before they follow it.
var (
	methodAttributes = []string{"data-method", "data-turbo-method", "data-ajax-method", "up-method"}
	actingAttributes = []string{
		"data-confirm", "data-turbo-confirm", "data-ajax-confirm", "up-confirm", "hx-confirm",
		"hx-post", "hx-put", "hx-patch", "hx-delete",
	}
)

// MarkupActs reports whether the element that starts at tagStart says that its link acts.
func MarkupActs(body []byte, tagStart int) bool {
	for _, name := range methodAttributes {
		if method, ok := scan.AttrValue(body, tagStart, name); ok && len(method) > 0 && !bytes.EqualFold(method, []byte("get")) {
			return true
		}
	}
	for _, name := range actingAttributes {
		if _, ok := scan.AttrValue(body, tagStart, name); ok {
			return true
		}
	}
	handler, _ := scan.AttrValue(body, tagStart, "onclick")
	return bytes.Contains(bytes.ToLower(handler), []byte("confirm"))
}
