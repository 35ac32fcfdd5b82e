package urls

import "strings"

// Route returns the fragment of a link, from its '#', if that names a page of an application,
// as #/about and #!about do. An empty route is the page itself, and gives "".
//
// A canonical URL may have a route added. [Target], [Path], [Fill] and [Resolver.Reset] disregard it.
func Route(link string) string {
	_, fragment, _ := strings.Cut(link, "#")
	fragment = strings.TrimSpace(fragment)
	if name := strings.TrimLeft(fragment, "/!"); name == fragment || name == "" || name[0] == '#' {
		return ""
	}
	return "#" + fragment
}

// WithoutRoute returns the URL that is requested for one that may have a route.
func WithoutRoute(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return url
}
