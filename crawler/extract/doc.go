// Package extract gets data out of a crawl's pages: fields by CSS selector or XPath,
// metadata, and the main content as text or Markdown.
//
//	query, err := extract.Compile(".product", "name=h2", "link=a@href")
//	...
//	_, err = c.Run(ctx, func(_ context.Context, p *crawler.Page) error {
//		rows, _ := query.Rows(p)
//		for _, row := range rows {
//			fmt.Println(row.Get("name"), row.Get("link"))
//		}
//		return nil
//	}, "https://shop.example/")
//
// Everything here reads [crawler.Page.Document] and leaves it as it was, so a
// page is parsed once however much is taken from it. An error that is the
// page's fault also becomes its Err, and need not end the crawl.
//
// # Selected values
//
// No-break spaces count as white space, and blocks and br part words. These attributes are made
// absolute: href, src, srcset, action, formaction, poster, cite, data, data-src, data-srcset and
// data-href. Inner HTML keeps its links as they are written. A list leaves out the matches that lack
// its attribute.
//
// XPath gives the first match in document order, passes over text nodes that are only white space, and
// turns a number or a boolean into a string.
//
// XML that is ill formed is read as far as its tags go, and so is a feed that is served as HTML or
// plain text. XPath minds letter case in its names, and CSS does not. @html on an element that holds
// only text or CDATA gives that text, which is how feeds carry HTML.
//
// # Where metadata comes from
//
// The headline is the heading that the page's titles bear out, or else its title without the site's
// name. The author and the date come from JSON-LD, meta tags or the byline by the heading, and the date
// also from the URL. A person goes before a company. A date such as 03/04/2026 is ambiguous, and is not
// read.
//
// # What the main content is made of
//
// It is what a browser would show, or would show after a click. Content that React streams takes the
// place of its fallback, and a declarative shadow root has its slots filled. Every tab is read under
// its label, and accordions as if open. A page behind a dialog is read, and the dialog is not. Hidden
// elements and noscript are left out unless they hold most of the page, as on a Discourse forum.
// Buttons, form fields, scripts and templates always are.
//
// The model chooses among blocks, and a few rules follow:
//
//   - Documentation, and any page of 30 blocks or fewer, keeps all of its main element but what is
//     plainly clutter. Code within the content is kept.
//   - Other pages lose captions, and the copies that they have for other sizes of screen. Articles also
//     lose bylines, share bars and links to other stories.
//   - If only headings are left, the page is an index, and its menus are put back. A page that has text
//     never gives nothing.
//   - Content with no heading gets the page's title.
//   - A page with more than 300,000 elements and pieces of text is kept whole.
//
// # How Markdown is written
//
//   - A pre element is a fenced block, less line numbers and buttons, with the language of its
//     highlighter's class.
//   - A table's spans keep their columns, and a short cell that spans rows is repeated in each. A table
//     with no header that holds code, headings, tables or long passages is written cell after cell.
//   - A javascript: or data: address is dropped, and its text kept. A lazy image takes its address from
//     data-src or the like, srcset, or its noscript twin.
//   - A checkbox that opens an item or a cell is [x] or [ ]. Raised and lowered text is 2^31 and log_2.
//   - MathML, KaTeX and MathJax become TeX, as code. Inline SVG gives the words in the drawing.
//   - Text that looks like Markdown or HTML is escaped.
package extract
