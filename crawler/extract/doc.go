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
package extract
