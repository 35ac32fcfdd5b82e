package admit

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/crawl/crawl/internal/urls"
)

var (
	// trackingParams tell a site's statistics where a visitor came from, and do not change the page.
	trackingParams = wordSet(`gclid gclsrc gbraid wbraid dclid gad_source gad_campaignid srsltid _ga _gl fbclid igshid igsh msclkid
		twclid ttclid yclid ysclid li_fat_id epik rdt_cid sccid irclickid mc_cid mc_eid mkt_tok vero_id vero_conv oly_anon_id oly_enc_id
		_hsenc _hsmi __hssc __hstc __hsfp hsctatracking _openstat s_kwcid ef_id wickedid _kx ml_subscriber ml_subscriber_hash
		pk_campaign pk_kwd pk_source pk_medium pk_content piwik_campaign piwik_kwd`)
	trackingPrefixes = []string{"utm_", "mtm_", "hsa_"}

	// sessionParams name nothing but a session. vagueSessionParams may also name a story or a talk.
	sessionParams      = wordSet(`phpsessid jsessionid oscsid zenid cfid cftoken moodlesession fe_typo_user`)
	vagueSessionParams = wordSet(`sid _sid s sess sessid session sessionid session_id`)
	sessionValue       = regexp.MustCompile(`^[\w.,!%*+-]{6,}$`)
	// randomValue is longer than the ids that databases give, and has none of a UUID's or a slug's dashes.
	randomValue = regexp.MustCompile(`^[0-9A-Za-z]{26,}$`)
)

// A Normalizer decides as which URL a link is queued. Nil applies only the defaults.
type Normalizer struct {
	drop, keep *regexp.Regexp
	hook       func(url string) string
}

// NewNormalizer takes names of parameters, in which * is a wildcard, and a last step that may be nil.
func NewNormalizer(drop, keep []string, hook func(url string) string) *Normalizer {
	return &Normalizer{drop: wildcards(drop), keep: wildcards(keep), hook: hook}
}

func wildcards(names []string) *regexp.Regexp {
	if len(names) == 0 {
		return nil
	}
	var patterns []string
	for _, name := range names {
		patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "")), `\*`, ".*"))
	}
	return regexp.MustCompile("(?i)^(?:" + strings.Join(patterns, "|") + ")$")
}

// Apply returns the URL that a canonical link is known by, and the one to request. They differ
// by a session id, which makes no URL new but which the site may need. Either may be link itself.
func (n *Normalizer) Apply(link []byte) (name, request []byte) {
	if n == nil {
		n = &Normalizer{}
	}
	request = link
	if bytes.IndexByte(link, '?') >= 0 || bytes.IndexByte(link, ';') >= 0 {
		request = withoutParams(link, n.isMeaningless)
	}
	if n.hook != nil {
		var resolver urls.Resolver
		if ref, err := resolver.Resolve([]byte(n.hook(string(request)))); err == nil {
			request = ref.URL
		}
	}
	return n.WithoutSession(request), request
}

// WithoutSession returns a URL without its session ids.
func (n *Normalizer) WithoutSession(url []byte) []byte {
	if bytes.IndexByte(url, '=') < 0 {
		return url
	}
	return withoutParams(url, n.isSession)
}

func (n *Normalizer) keeps(name string) bool { return n.keep != nil && n.keep.MatchString(name) }

func (n *Normalizer) isMeaningless(name string, _ []byte) bool {
	tracks := trackingParams[name]
	for _, prefix := range trackingPrefixes {
		tracks = tracks || strings.HasPrefix(name, prefix)
	}
	return (tracks || n.drop != nil && n.drop.MatchString(name)) && !n.keeps(name)
}

func (n *Normalizer) isSession(name string, value []byte) bool {
	switch {
	case sessionParams[name] || strings.HasPrefix(name, "aspsessionid"):
		return sessionValue.Match(value) && !n.keeps(name)
	case vagueSessionParams[name]:
		return randomValue.Match(value) && bytes.ContainsAny(value, "0123456789") && len(bytes.Trim(value, "0123456789")) > 0 && !n.keeps(name)
	}
	return false
}

// withoutParams takes parameters out of a URL's query and the end of its path, and leaves the rest as it is spelt.
func withoutParams(url []byte, unwanted func(lowerName string, value []byte) bool) []byte {
	address, query, hasQuery := bytes.Cut(url, []byte("?"))
	last := bytes.LastIndexByte(address, '/')
	segment, pathParams, hasPathParams := bytes.Cut(address[last+1:], []byte(";"))
	pathParams, pathChanged := filter(pathParams, ';', unwanted)
	query, queryChanged := filter(query, '&', unwanted)
	if !pathChanged && !queryChanged {
		return url
	}
	cleaned := bytes.Clone(address[:last+1+len(segment)])
	if len(pathParams) > 0 || hasPathParams && !pathChanged {
		cleaned = append(append(cleaned, ';'), pathParams...)
	}
	if len(query) > 0 || hasQuery && !queryChanged {
		cleaned = append(append(cleaned, '?'), query...)
	}
	return cleaned
}

func filter(params []byte, separator byte, unwanted func(string, []byte) bool) (kept []byte, changed bool) {
	if len(params) == 0 {
		return params, false
	}
	at := 0
	for pair := range bytes.SplitSeq(params, []byte{separator}) {
		name, value, _ := bytes.Cut(pair, []byte("="))
		switch drop := unwanted(plain(string(name)), value); {
		case drop && !changed:
			kept, changed = bytes.Clone(params[:max(0, at-1)]), true
		case drop, !changed, len(pair) == 0:
		case len(kept) > 0:
			kept = append(append(kept, separator), pair...)
		default:
			kept = append(kept, pair...)
		}
		at += len(pair) + 1
	}
	if !changed {
		return params, false
	}
	return kept, true
}
