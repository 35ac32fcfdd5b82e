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
// A page that answers
// 304 shows no links, so every old URL is queued as soon as a seed has answered.
// They are queued as links, not as seeds: the scope, the limits and the rule on
// secrets apply to them as to any other.
//
// Memory holds under a hundred bytes for each old URL. The URLs and their
// records wait in a temporary file.
package changes
