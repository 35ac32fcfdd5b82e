// Package changes compares a crawl with the records of an earlier one.
//
//	var c crawler.Crawler
//	tracker, err := changes.Track(&c, "old.jsonl", nil)
//	...
//	defer tracker.Close()
//	_, err = c.Run(ctx, func(_ context.Context, p *crawler.Page) error {
//		records, err := tracker.Compare(p, changes.RecordOf(p))
//		... // written as JSON lines, these are the next crawl's old.jsonl
//	}, "https://example.com/")
//
// A [record.Writer] does that if it is given the tracker as its Since. Requests are conditional
// where the old record allows it, and the old file says that its crawl finished: see [record.FinishedOf].
// A page that answers 304 shows no links, so every old URL is queued as soon as a seed has answered.
// They are queued as links, not as seeds: the scope, the limits and the rule on
// secrets apply to them as to any other.
//
// Memory holds under a hundred bytes for each old URL. The URLs and their
// records wait in a temporary file.
//
// # What is compared
//
// If the old record has text, Markdown, a Markdown file or data, that is compared. Text and Markdown
// bring in the title, and metadata counts if both records have it. The whole body is compared if the
// old record has none of these, or if it was made with other selectors, as its recipe field shows. An
// oEmbed response is compared less the token that WordPress changes in each, and a body that is not
// downloaded by its validators and size.
//
// A URL that gives no answer to judge by keeps its last hash, for the next run. Where there is a record
// for each match, an old page that no longer has one gets one record with no data. A page that the old
// file left out is revisited if it was an old record's referrer, or if a page that is fetched whole
// links to it.
//
// # When a page is fetched whole
//
//   - Its old record lacks a wanted field, or its Markdown file is missing.
//   - The recipe differs, or the page is a seed and not every page gets a record.
//   - It was on the deepest level and the crawl now goes further, or assets are newly wanted.
//   - The old file does not say that its crawl finished, or that crawl followed links by other rules.
//   - The crawl renders or archives its pages, or is asked to refetch them.
package changes
