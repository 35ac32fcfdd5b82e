package report

import (
	"net/http"
	"slices"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
)

// longestChain is one hop more than a crawl follows.
const longestChain = 12

// An outcome is how a URL fared. The page's script knows the values.
type outcome int

const (
	ok outcome = iota
	redirected
	blocked
	broken
)

func (d *details) outcome() outcome {
	switch {
	case d.errorKind == "" && d.status >= http.StatusOK && d.status < http.StatusMultipleChoices, d.status == http.StatusNotModified:
		return ok
	case d.errorKind == "" && d.status >= http.StatusMultipleChoices && d.status < http.StatusBadRequest:
		return redirected
	case check.SeverityOf(d.status, crawler.ErrorKind(d.errorKind)) == check.Warning:
		return blocked
	}
	return broken
}

func (d *details) isPage() bool {
	return d.outcome() == ok && (d.contentType == "text/html" || d.contentType == "application/xhtml+xml")
}

// next returns where a URL redirects to, or nil.
func (n *node) next() *node {
	if n.details == nil {
		return nil
	}
	return n.location
}

// chains returns every run of redirects from its start, longest first. A loop
// ends with the URL that it returns to.
func (s *Site) chains() (chains [][]*node) {
	isTarget, listed := map[*node]bool{}, map[*node]bool{}
	for _, n := range s.rows {
		isTarget[n.location] = true
	}
	// Starts come first. What they do not reach is a closed loop, or the rest of an overlong chain.
	for _, targets := range []bool{false, true} {
		for _, n := range s.rows {
			if n.location == nil || listed[n] || isTarget[n] != targets {
				continue
			}
			chain := n.chain()
			for _, hop := range chain[:len(chain)-1] {
				listed[hop] = true
			}
			chains = append(chains, chain)
		}
	}
	slices.SortStableFunc(chains, func(a, b []*node) int { return len(b) - len(a) })
	return chains
}

func (n *node) chain() []*node {
	chain := []*node{n}
	for hop := n.next(); hop != nil && len(chain) < longestChain; hop = hop.next() {
		loops := slices.Contains(chain, hop)
		if chain = append(chain, hop); loops {
			break
		}
	}
	return chain
}

// markLoops fails the redirects that lead back to themselves. A crawl does not, if it had seen both ends already.
func (s *Site) markLoops() {
	for _, n := range s.rows {
		if n.location != nil && n.errorKind == "" && slices.Contains(n.chain()[1:], n) {
			n.errorKind, n.errorText = string(crawler.ErrRedirectLoop), "the redirects lead back to this URL"
		}
	}
}

// groups returns the sets of two or more rows that share a value other than "", largest first.
func (s *Site) groups(value func(*node) string) [][]int {
	var all [][]int
	indexes := map[string]int{}
	for _, n := range s.rows {
		if v := value(n); v != "" {
			i, seen := indexes[v]
			if !seen {
				i, indexes[v], all = len(all), len(all), append(all, nil)
			}
			all[i] = append(all[i], n.row)
		}
	}
	all = slices.DeleteFunc(all, func(group []int) bool { return len(group) < 2 })
	slices.SortStableFunc(all, func(a, b []int) int { return len(b) - len(a) })
	return all
}

// content leaves out error pages and empty bodies, which are alike by nature.
func content(n *node) string {
	if n.outcome() != ok || n.bytes == 0 {
		return ""
	}
	return n.hash
}

func pageTitle(n *node) string {
	if !n.isPage() {
		return ""
	}
	return n.title
}

// isUntitled needs the hash as proof that the body was read.
func (d *details) isUntitled() bool { return d.isPage() && d.title == "" && d.hash != "" }
