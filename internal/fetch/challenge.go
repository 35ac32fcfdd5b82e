package fetch

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/crawl/crawl/internal/failure"
)

// challenges are the headers by which bot walls say that they have answered in the site's place.
var challenges = []struct{ vendor, header, values string }{
	{"Cloudflare", "Cf-Mitigated", "challenge"},
	{"AWS WAF", "X-Amzn-Waf-Action", "challenge captcha"},
	{"Vercel", "X-Vercel-Mitigated", "challenge deny"},
	{"SiteGround", "Sg-Captcha", "challenge"},
	{"Bunny", "Cdn-Challenge", "true"},
	{"DataDome", "X-Dd-B", ""},
	{"Sucuri", "X-Sucuri-Block", ""},
}

// challengeOf returns an error if a response is a bot wall's, whatever its status.
func challengeOf(header http.Header) error {
	for _, c := range challenges {
		if values := header[c.header]; len(values) > 0 && values[0] != "" && (c.values == "" || strings.Contains(c.values, strings.ToLower(values[0]))) {
			return failure.New(failure.Blocked, fmt.Errorf("%s answered with a bot challenge; ask the site's owner to let the crawler in", c.vendor))
		}
	}
	return nil
}
