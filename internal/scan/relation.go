package scan

// Link relations, by what they make of a URL. Any other names a Related page.
var (
	leading   = []string{"next", "prev", "alternate", "canonical"}
	embedding = []string{
		"stylesheet", "icon", "preload", "modulepreload", "prefetch", "manifest", "image_src", "mask-icon", "fluid-icon",
		"apple-touch-icon", "apple-touch-icon-precomposed", "apple-touch-startup-image", "stylesheet/less",
	}
	// These name a host, an identifier or an address to post to, which need not answer a GET.
	unfetchable = []string{
		"preconnect", "dns-prefetch", "pingback", "webmention", "edituri", "profile", "hub", "micropub", "microsub",
		"authorization_endpoint", "token_endpoint", "openid.server", "openid2.provider",
	}
)

// kindFor returns the kind of a link with the given relations, and whether the options ask for it.
func (o *Options) kindFor(relations []byte) (kind Kind, wanted bool) {
	var leads, embeds, void bool
	for rel, rest := cutWord(relations); len(rel) > 0; rel, rest = cutWord(rest) {
		switch {
		case isOneOf(rel, embedding):
			embeds = true
		case isOneOf(rel, leading):
			leads = true
		case o.Assets && isOneOf(rel, unfetchable):
			void = true
		}
	}
	switch {
	case embeds: // even beside "alternate"
		return Asset, o.Assets
	case leads:
		return Page, true
	}
	return Related, o.Assets && !void
}

func (s *Scanner) readLinkElement() {
	kind, wanted := s.options.kindFor(s.text(attrRel))
	if wanted {
		s.addAttribute(attrHref, kind)
	}
	if wanted && kind == Asset {
		s.addSrcset(s.attribute(attrImageSrcset))
	}
}
