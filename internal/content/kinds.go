package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A kind is what an element's tag, role or names suggest that it is. Names
// mislead, so the model weighs them against everything else.
type kind uint8

const (
	navigation kind = iota
	footer
	header
	sidebar
	comments
	sharing
	related
	promotion
	byline
	caption
	popup
	contents
	form
	control
	offscreen
	body
	card
	review
	accordion
	manual
	note
	quotation
	details
	shipping
	mainElement
	articleElement
	kindCount
	// dated is a kind of wording only.
	dated = kindCount
)

// kinds is a set of them.
type kinds uint32

func (s kinds) has(k kind) bool { return s&(1<<k) != 0 }

// nameKinds holds the words of class names and ids.
var nameKinds = lexicon(map[kind]string{
	navigation: "nav navbar navbox navigation navheader navfooter menu menubar mainmenu submenu megamenu subnav topnav sidenav breadcrumb " +
		"breadcrumbs crumbs pagination pager paging prev next toolbar dropdown contentsub catlinks skip",
	footer:    "footer foot sitesub colophon copyright legal disclaimer disclosure printfooter",
	header:    "header masthead topbar logo tagline hero",
	sidebar:   "sidebar sphinxsidebar aside rail complementary secondary",
	comments:  "comment comments commentlist disqus respond responses",
	sharing:   "share shares sharing sharedaddy sharebar social socials addtoany addthis follow print likes",
	related:   "related relatedposts recommended recommendations recirc recirculation popular trending latest recent similar teaser teasers more readmore outbrain taboola upsell",
	promotion: "ad ads advert advertisement advertising sponsor sponsored promo banner cta newsletter subscribe subscription signup optin donate paywall",
	byline:    "byline author authors bio meta metadata date dateline time timestamp published updated posted tags tag categories category signature",
	caption:   "caption figcaption credit credits cutline gallery slideshow",
	popup:     "cookie cookies consent gdpr onetrust modal popup dialog overlay drawer popover tooltip offcanvas",
	contents:  "toc",
	form:      "form search login filter filters facet facets sort cart feedback",
	control:   "btn button buttons actions controls",
	offscreen: "hidden hide sr visually visuallyhidden reader invisible",
	body:      "content article articlebody entry post story body text prose rich richtext wysiwyg message cooked",
	card:      "card cards product products item tile grid listing results carousel slider swiper slide",
	review:    "review reviews testimonial testimonials rating",
	accordion: "accordion faq faqs collapse collapsible answer tabs tabcontent spoiler",
	manual:    "docs doc documentation docstring markdown rst sphinxsidebar bodywrapper documentwrapper refentry refsect sect chapter navheader mw apidoc rustdoc admonition dokuwiki",
	details:   "description details detail features feature specs spec specification specifications overview highlights pdp about",
	shipping:  "shipping delivery returns warranty payment financing guarantee",
	note:      "footnote footnotes references",
})

// wordKinds holds the words that tell, in a short text, of something other than content.
var wordKinds = lexicon(map[kind]string{
	navigation: "next previous prev home back skip menu",
	footer:     "copyright reserved privacy terms affiliate commission disclaimer disclosure",
	comments:   "comment comments reply replies responses",
	sharing:    "share tweet facebook twitter linkedin pinterest whatsapp instagram follow print",
	related:    "related recommended popular trending latest recent also more similar",
	promotion:  "subscribe newsletter sign signup inbox advertisement sponsored donate demo trial click",
	byline:     "by posted reporting editing contributed published updated author written tags tagged filed min minute ago views",
	caption:    "photo foto photograph image images credit getty source reuters courtesy",
	popup:      "cookie cookies javascript browser",
	contents:   "contents",
	form:       "email login log search cart helpful required",
	accordion:  "faq faqs frequently",
	review:     "review reviews stars rating ratings verified reviewed",
	details:    "description details features specs specifications overview highlights about",
	shipping:   "shipping delivery returns warranty payment financing refund orders",
	dated:      "jan january feb february mar march apr april may jun june jul july aug august sep sept september oct october nov november dec december am pm gmt utc",
})

func lexicon(lists map[kind]string) map[string]kinds {
	words := map[string]kinds{}
	for k, list := range lists {
		for word := range strings.FieldsSeq(list) {
			words[word] |= 1 << k
		}
	}
	return words
}

// lookUp returns the kinds of a text's words. One in camel case counts both whole and in its parts.
func lookUp(lexicon map[string]kinds, text string) (found kinds) {
	var buffer [24]byte
	word, part := buffer[:0], 0
	for i := 0; i <= len(text); i++ {
		var c byte
		if i < len(text) {
			c = text[i]
		}
		letter := c|0x20 >= 'a' && c|0x20 <= 'z'
		if len(word) > 0 && (!letter || c < 'a' && text[i-1] >= 'a') {
			if len(word)-part > 2 || part == 0 && !letter { // the hash in a generated name has many short parts
				found |= lexicon[string(word[part:])]
			}
			if !letter && part > 0 {
				found |= lexicon[string(word)]
			}
			part = len(word)
		}
		if !letter {
			word, part = word[:0], 0
		} else if len(word) < len(buffer) {
			word = append(word, c|0x20)
		}
	}
	return found
}

func kindsOf(n *html.Node) kinds {
	found := kindsOfTag(n.DataAtom)
	if n.DataAtom == 0 && n.Type == html.ElementNode {
		found = lookUp(nameKinds, n.Data)
	}
	for i := range n.Attr {
		switch a := &n.Attr[i]; a.Key {
		case "class":
			found |= kindsOfClasses(a.Val[:min(len(a.Val), shortText)])
		case "itemprop", "data-testid", "data-component":
			found |= lookUp(nameKinds, a.Val[:min(len(a.Val), shortText)])
		case "id": // that of a section or a definition is made from its heading, and says nothing of its part in the page
			if n.DataAtom != atom.Section && n.DataAtom != atom.Dt && headingLevel(n.DataAtom) == 0 && strings.Count(a.Val, "-") <= 2 && !hasClass(n, "section") {
				found |= lookUp(nameKinds, a.Val[:min(len(a.Val), shortText)])
			}
		case "role":
			found |= kindsOfRole(a.Val)
		}
	}
	return found
}

// kindsOfClasses passes over those that only style a state, such as print:hidden and [&_nav]:flex.
func kindsOfClasses(classes string) (found kinds) {
	for class := range strings.SplitSeq(classes, " ") {
		if strings.IndexByte(class, ':') < 0 && strings.IndexByte(class, '[') < 0 {
			found |= lookUp(nameKinds, class)
		}
	}
	return found
}

func kindsOfTag(tag atom.Atom) kinds {
	switch tag {
	case atom.Nav:
		return 1 << navigation
	case atom.Footer:
		return 1 << footer
	case atom.Header:
		return 1 << header
	case atom.Aside:
		return 1 << sidebar
	case atom.Figcaption, atom.Figure:
		return 1 << caption
	case atom.Dialog:
		return 1 << popup
	case atom.Form, atom.Label:
		return 1 << form
	case atom.Button:
		return 1 << control
	case atom.Time, atom.Address:
		return 1 << byline
	case atom.Details:
		return 1 << accordion
	case atom.Blockquote:
		return 1 << quotation
	case atom.Main:
		return 1 << mainElement
	case atom.Article:
		return 1 << articleElement
	}
	return 0
}

func kindsOfRole(role string) kinds {
	switch role {
	case "navigation", "menu", "menubar":
		return 1 << navigation
	case "contentinfo":
		return 1 << footer
	case "banner":
		return 1 << header
	case "complementary":
		return 1 << sidebar
	case "dialog", "alertdialog":
		return 1 << popup
	case "search":
		return 1 << form
	case "tabpanel":
		return 1 << accordion
	case "note", "doc-footnote", "doc-endnotes":
		return 1 << note
	case "main":
		return 1 << mainElement
	}
	return 0
}
