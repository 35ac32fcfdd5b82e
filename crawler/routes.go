package crawler

import (
	"path"
	"slices"
	"strings"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// dataEndings are of files in which #/a/b points at a part, and is no route.
var dataEndings = []string{".json", ".yaml", ".yml", ".xml", ".pdf", ".svg"}

// routeOf returns the canonical route of a link that leads to page, or "".
func routeOf(link, page string) string {
	route := urls.Route(link)
	if route == "" || slices.Contains(dataEndings, strings.ToLower(path.Ext(urls.Path(page)))) {
		return ""
	}
	var resolver urls.Resolver
	resolver.Reset(page, nil)
	ref, err := resolver.Resolve([]byte(route))
	if err != nil {
		return ""
	}
	return "#" + string(ref.Fragment)
}

// addRoute makes an entry stand for the route that its link names, if any. Only a crawl that renders does so.
func addRoute(e *frontier.Entry, link string) {
	if route := routeOf(link, e.URL); route != "" && Kind(e.Kind) == KindPage && urls.Route(e.URL) == "" {
		e.URL += route
		e.Key ^= urls.Key(route)
	}
}

// inheritRoute gives a redirect's target the route of the page that redirects, as a browser does.
func inheritRoute(e *frontier.Entry, from *Page) {
	if addRoute(e, from.URL); urls.Route(e.URL) != "" && setsCookie(from) && slices.Contains(e.Chain, e.Key) {
		e.IfSeen = frontier.Repeat // a check for cookies has led back to it
	}
}

// offerRoute collects the route that a link names, if its page is in scope.
func (c *collector) offerRoute(found *scan.Link, resolver *urls.Resolver, noFollow bool) {
	written := string(found.Value)
	if kindOf(found) != KindPage || urls.Route(written) == "" {
		return
	}
	ref, err := resolver.Resolve(found.Value)
	if c.spent += len(ref.URL) + len(written); err != nil || len(ref.URL)+len(written) > storedURLBytes {
		return
	}
	name, request := c.rules.Normalizer.Apply(ref.URL)
	e := frontier.Entry{URL: string(request), Key: urls.Key(name), Referrer: c.page.URL}
	addRoute(&e, written)
	if urls.Route(e.URL) != "" && c.rules.Inside(e.URL) && !c.task.run.Frontier.Seen(e.Key) && !c.repeats(e.Key) {
		c.offer(e, c.linkOf(found, noFollow))
	}
}

// admit is [admit.Rules.Admit], and knows that an application acts on #/items/7/delete as a server does on that path.
func (c *collector) admit(link *admit.Link) (why SkipReason, ok bool) {
	why, ok = c.rules.Admit(link)
	if !ok || !c.page.scripted {
		return why, ok
	}
	route := strings.TrimLeft(urls.Route(link.URL), "#!/")
	if route != "" && c.rules.Acts(&admit.Link{URL: urls.Origin(link.URL) + "/" + route}) {
		return SkipAction, false
	}
	return why, true
}
