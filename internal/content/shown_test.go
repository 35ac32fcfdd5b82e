package content_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/content"
	"github.com/crawl/crawl/internal/dom"
)

// pageOf parses as the crawler does when it runs no scripts.
func pageOf(t *testing.T, markup string) content.Page {
	tree, err := dom.Parse([]byte(markup), dom.Options{})
	require.NoError(t, err)
	return content.Page{Document: tree.Root}
}

// story returns paragraphs that each differ, and their Markdown.
func story(count int) (markup, markdown string) {
	for i := range count {
		text := fmt.Sprintf("On day %d the kettle was filled, warmed and emptied again, so that the leaves met water that was still hot. Nobody hurried, and the tea was good.", i)
		markup, markdown = markup+"<p>"+text+"</p>", markdown+"\n\n"+text
	}
	return markup, markdown
}

func TestMarkdownSaysWhatThePageSays(t *testing.T) {
	const site = "https://tea.example"
	for name, c := range map[string]struct{ markup, want string }{
		"a shadow root fills its slots": {
			`<x-note><template shadowrootmode=open><style>p{}</style><h2><slot name=head>Unused</slot></h2><p>Never <slot></slot>.<p><slot name=end>The end.</slot></template>boil<b slot=head>Care</b></x-note><template><p>Pattern</template>`,
			"## Care\n\nNever boil.\n\nThe end."},
		"streamed content replaces its fallback": {
			`<!--$?--><template id="B:1"></template><p>Loading</p><!--/$--><p>Last.</p><div hidden id="S:1"><p>First.</p><template id="P:2"></template></div><div hidden id="S:2"><p>Second.</div>`,
			"First.\n\nSecond.\n\nLast."},
		"a segment that holds its own place": {`<div hidden id="S:1"><p>Once.</p><template id="P:2"></template></div><template id="B:3"></template><div hidden id="S:3"><template id="B:3"></template>Twice.</div>`, "Once.\n\nTwice."},
		"tabs by id": {
			`<div role=tablist><button role=tab aria-controls=b>Mac</button><button role=tab aria-controls=a>Linux</button></div><div role=tabpanel id=a>apt</div><div role=tabpanel id=b hidden>brew</div>`,
			"**Linux**\n\napt\n\n**Mac**\n\nbrew"},
		"tabs in order": {
			`<ul role=tablist><li role=tab>Linux<li role=tab>Mac</ul><div role=tabpanel>apt</div><div role=tabpanel hidden>brew</div>`,
			"**Linux**\n\napt\n\n**Mac**\n\nbrew"},
		"tabs that are links": {
			`<ul class="nav nav-tabs"><li><a data-toggle=tab href=#a>Linux</a><li><a data-toggle=tab href=#b>Mac</a></ul><div class=tab-pane id=a>apt</div><div class=tab-pane id=b>brew</div>`,
			"**Linux**\n\napt\n\n**Mac**\n\nbrew"},
		"tabs that are radio buttons": {
			`<div><input type=radio><div class=tabbed-labels><label>Linux</label><label>Mac</label></div><div class=tabbed-block>apt</div><div class=tabbed-block>brew</div></div>`,
			"**Linux**\n\napt\n\n**Mac**\n\nbrew"},
		"radio buttons between their panels": {
			`<div><input type=radio><label>Linux</label> <div>apt</div><input type=radio><label>Mac</label><div>brew</div></div>`,
			"**Linux**\n\napt\n\n**Mac**\n\nbrew"},
		"a group of listings": {
			`<div><div class=tabs><input type=radio><label>Linux</label><input type=radio><label>Mac</label></div>` +
				`<div class=blocks><div class=language-sh><pre>apt</pre></div><div class=language-sh><pre>brew</pre></div></div></div>`,
			"**Linux**\n\n```sh\napt\n```\n\n**Mac**\n\n```sh\nbrew\n```"},
		"an accordion":          {`<button aria-expanded=false>How hot</button><div style="display: none">Eighty.</div><div hidden>Unseen.</div><button>Buy</button>`, "How hot\n\nEighty."},
		"an accordion by class": {`<div class=faq-item><h3>How hot?</h3><div class=answer hidden>Eighty.</div></div>`, "### How hot?\n\nEighty."},
		"a task list":           {`<ul><li><input type=checkbox checked> Warm<li><p><label><input type=checkbox>Pour</label></ul><p>Not <input type=checkbox>this.`, "- [x] Warm\n- [ ] Pour\n\nNot this."},
		"lazy images": {
			`<p>See <img alt=a src=/grey.gif data-lazy-src=/a.jpg> <img alt=b src="data:," srcset="/s.jpg 1x, /b.jpg 2x"> <img alt=c src=/x.gif><noscript><img alt=c src=/c.jpg></noscript> <picture><source srcset=/d.webp><img alt=d></picture>`,
			"See ![a](" + site + "/a.jpg) ![b](" + site + "/b.jpg) ![c](" + site + "/c.jpg) ![d](" + site + "/d.webp)"},
		"line numbers and buttons": {
			`<pre class=line-numbers><button>Copy</button><span class=line-number>1</span>warm` + "\n" + `<span style="user-select:none">2</span>42</pre>`, "```\nwarm\n42\n```"},
		"code that is all numbers": {`<pre class=line-numbers><code class=line-numbers>42</code></pre>`, "```\n42\n```"},
		"code in a table":          {`<table class=js-file-line-container><tr><td class=blob-num>1<td>if a:<tr><td class=blob-num>2<td>  b</table>`, "```\nif a:\n  b\n```"},
		"MathML": {
			`<p>Use <math><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>+</mo><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt></math> or <sup>1</sup>&frasl;<sub>2</sub>.`, "Use `\\frac{1}{2}+\\sqrt{x^{2}}` or 1⁄2."},
		"TeX": {
			`<p>As <span class=MathJax_Preview>x2</span><script type="math/tex; mode=display">x^2</script> and <span class="math">\(y_1\)</span>.`, "As `x^2` and `y_1`."},
		"KaTeX": {
			`<p>As <span class=katex><math><semantics><mi>x</mi><annotation encoding="application/x-tex">\xi</annotation></semantics></math><span aria-hidden=true>x</span></span>.`, "As `\\xi`."},
		"MathJax once it has run": {
			`<p>As <mjx-container class=MathJax><mjx-math aria-hidden=true><mjx-c></mjx-c></mjx-math><mjx-assistive-mml><math><mi>x</mi></math></mjx-assistive-mml></mjx-container>.`, "As `x`."},
		"spans that a sheet sets apart": {
			`<p><span class=a>Green tea</span><span class=b>$4</span><span class=c>In stock</span>, <span class=a>T</span><span class=b>ea</span> by <code><span class=a>get</span><span class=b>Tea</span></code>.`,
			"Green tea $4 In stock, Tea by `getTea`."},
		"the facts of a card": {
			`<p><a href=/a>Sencha</a><span class=by>Uji</span><svg><path/></svg><b>New</b>, <span class=f>1994</span><span class=f>2h</span>, <label><input type=radio>Tin</label><label><input type=radio>Bag</label>.`,
			"[Sencha](https://tea.example/a) Uji **New**, 1994 2h, Tin Bag."},
		"a word or a number in parts": {
			`<p><span>Java</span><span>Script</span>, You<span class=red>Tube</span>, <span class=d>4</span><span class=d>2</span>, <span class=a>20</span><span class=b>27</span>.`,
			"JavaScript, YouTube, 42, 2027."},
		"a price that is spoken from a label": {`<p aria-label="now 4 dollars"><span aria-hidden=true>$4</span> a tin<span class=d-none>unseen</span>.`, "$4 a tin."},
		"a button in a sentence":              {`<p><button>Sencha</button><span>: mild.</span> Try <button>matcha</button> too. <button>Buy</button> Enjoy.<p><button>Copy</button>./brew`, "Sencha: mild. Try matcha too. Enjoy.\n\n./brew"},
		"a button after a heading":            {`<h2>Steeping <button>Copy link</button></h2><p>Wait.`, "## Steeping\n\nWait."},
		"headings that label cells": {
			`<table><tr><td><h4>Leaf</h4><td><h4>Heat</h4><tr><td>Green<td>80</table>`, "|  |  |\n| --- | --- |\n| **Leaf** | **Heat** |\n| Green | 80 |"},
		"a table of links with a sticky header": {
			`<table class=sticky-header><tr><th>Leaf<tr><td><a href=/g>Green tea</a></table>`, "| Leaf |\n| --- |\n| [Green tea](" + site + "/g) |"},
		"names that only style a state": {`<p class="print:hidden [&_footer]:flex mdx_root__adKqa">Wait.`, "Wait."},
		"rules with nothing between":    {`<hr><hr><p>Wait.</p><hr>`, "***\n\nWait."},
		"a copy for each screen":        {`<div><h2>Green</h2><p>Mild.</div><div><h2>Green</h2><p>Mild.</div><div><h2>Green</h2><p>Mild.</div>`, "## Green\n\nMild."},
	} {
		t.Run(name, func(t *testing.T) {
			markup, markdown := story(4)
			got, err := pageOf(t, "<main><h1>Tea</h1>"+markup+c.markup+"</main>").Markdown(resolve)
			require.NoError(t, err)
			assert.Equal(t, "# Tea"+markdown+"\n\n"+c.want, got)
		})
	}
}

func TestContentIsFoundWhereverItIs(t *testing.T) {
	menu := "<nav><ul>" + strings.Repeat("<li><a href=/x>Section</a>", 8) + "</ul></nav>"
	teasers := `<section class=related-posts><h2>You may also like</h2>` +
		strings.Repeat(`<div class=card><h3><a href=/c>Coffee</a></h3><p>Beans are roasted, ground and brewed in ways that...</p></div>`, 3) + "</section>"
	for name, page := range map[string]string{
		"in noscript":        `<div id=app></div><noscript>` + menu + `<div>HEAD TEXT</div></noscript>`,
		"beside noscript":    `<body><noscript><p>Turn scripts on.</noscript><div>HEAD TEXT</div>`,
		"behind a dialog":    `<x-app aria-hidden=true><article>HEAD TEXT</article></x-app><div role=dialog><p>We and our partners would like to store things on your device, as is our way.</div>`,
		"hidden until ready": `<body style="display:none">` + menu + `<div>HEAD TEXT</div>`,
		"outside main":       `<main><a href=/next>Next: coffee</a></main><div class=post>HEAD TEXT</div>`,
		"before readers' comments": `<meta property=og:type content=article><article>HEAD TEXT</article><div class=comments>` +
			strings.Repeat(`<div><p>I have made tea in this way for years, and I would not think of making it in any other. It is the water that matters.</div>`, 2) + `</div>`,
		"in a news story": menu + `<article>HEAD<p class=byline>By <a href=/a>The Tea Desk</a>, 3 March</p><div class=share-bar><a href=/f>Facebook</a> <a href=/m>Email</a></div>` +
			`<div class=story-body>TEXT</div></article>` + teasers + `<div id=respond><h3>Leave a Reply</h3></div><footer>All rights reserved.</footer>`,
	} {
		for _, paragraphs := range []int{4, 40} {
			t.Run(fmt.Sprint(name, " ", paragraphs), func(t *testing.T) {
				markup, markdown := story(paragraphs)
				got, err := pageOf(t, strings.NewReplacer("HEAD", "<h1>Tea</h1>", "TEXT", markup).Replace(page)).Markdown(resolve)
				require.NoError(t, err)
				assert.Equal(t, "# Tea"+markdown, got)
			})
		}
	}
}

func TestALongDialogIsLeftOutUnlessItIsThePage(t *testing.T) {
	short, shortMarkdown := story(4)
	long, longMarkdown := story(40)
	terms := strings.ReplaceAll(long, "kettle", "contract")
	for _, dialog := range []string{"dialog", "div role=dialog", "div aria-modal=true", "div popover"} {
		got, err := pageOf(t, "<div><h1>Tea</h1>"+short+"</div><"+dialog+"><h1>Terms</h1>"+terms).Markdown(resolve)
		require.NoError(t, err)
		assert.Equal(t, "# Tea"+shortMarkdown, got, dialog)
	}
	got, err := pageOf(t, "<div aria-hidden=true><h2>Tea</h2>"+short+"</div><dialog open><h1>Your privacy</h1>"+terms).Markdown(resolve)
	require.NoError(t, err)
	assert.Equal(t, "## Tea"+shortMarkdown, got)

	for name, page := range map[string]string{
		"a story over its index": "<div>" + strings.ReplaceAll(short, "kettle", "teaser") + "</div><div role=dialog><article><h1>Tea</h1>" + long,
		"a shop's drawer":        "<main><h1>Tea</h1>" + strings.ReplaceAll(short, "kettle", "pot") + "<div role=dialog><h2>Description</h2>" + long,
	} {
		got, err := pageOf(t, page).Markdown(resolve)
		require.NoError(t, err)
		assert.Contains(t, got, longMarkdown, name)
	}
}

func TestAPictureStaysWhenItsCaptionGoes(t *testing.T) {
	markup, _ := story(4)
	got, err := pageOf(t, "<article><h1>Tea</h1>"+markup+"<figure><img src=/p.jpg alt=Pot><figcaption>A pot in the sun.</figcaption></figure><p>The end came.</article>").Markdown(resolve)
	require.NoError(t, err)
	assert.Contains(t, got, "![Pot](https://tea.example/p.jpg)\n\nThe end came.")
}

func TestAThreadKeepsItsRepliesAndWhoWroteThem(t *testing.T) {
	var markup, want string
	for i := range 5 {
		said := fmt.Sprintf("I tried it with %d spoons of leaves, and the tea came out far better than before. Thank you all.", i)
		markup += fmt.Sprintf("<div itemprop=comment class=topic-body><div class=post-meta>Drinker %d, 3 March</div><div class=post><p>%s</div></div>", i, said)
		want += fmt.Sprintf("\n\nDrinker %d, 3 March\n\n%s", i, said)
	}
	got, err := pageOf(t, "<h1>How much tea?</h1>"+strings.Replace(markup, "itemprop=comment", "", 1)).Text()
	require.NoError(t, err)
	assert.Equal(t, "How much tea?"+want, got)
}

func TestOneChoiceIsWrittenInBothForms(t *testing.T) {
	choice := pageOf(t, "<h1>Tea</h1><p>Warm <b>the pot</b>.").Choose()
	defer choice.Release()
	text, err := choice.Text()
	require.NoError(t, err)
	markdown, err := choice.Markdown(resolve)
	require.NoError(t, err)
	assert.Equal(t, "Tea\n\nWarm the pot.", text)
	assert.Equal(t, "# Tea\n\nWarm **the pot**.", markdown)
}

func TestAPageWithTextNeverGivesNothing(t *testing.T) {
	for _, page := range []string{"tea", "<nav><a href=/>tea</a></nav>", "<footer>tea</footer>", "<div role=dialog>tea</div>", "<div hidden>tea</div>",
		"<button>tea</button>", "<h1>tea</h1>", "<body><noscript>tea</noscript>", "<span aria-hidden=true>tea</span>", "<figure><img src=x><figcaption>tea</figure>",
		"<main></main><div class=comments>tea</div>"} {
		text, err := pageOf(t, page).Text()
		require.NoError(t, err)
		assert.Equal(t, "tea", text, page)
	}
}

func TestRulesOverruleTheModel(t *testing.T) {
	const markup = `<main><p>Story.<p class=ad>Buy.</main><footer hidden><b>One</b><b>Two</b><pre>a<i class=ad>b</i></pre></footer>`
	for _, c := range []struct{ keep, drop, want string }{
		{"footer", ".ad, b", "a"},
		{"b", "x", "One\n\nTwo"},
		{"x", ".ad", "Story."},
		{".ad", ".ad", ""},
	} {
		page := pageOf(t, markup)
		page.Rules = content.Rules{Keep: cascadia.MustCompile(c.keep), Drop: cascadia.MustCompile(c.drop)}
		text, err := page.Text()
		require.NoError(t, err)
		assert.Equal(t, c.want, text, c)
	}
}
