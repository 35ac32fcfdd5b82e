// Package journal keeps an appended output, such as JSON Lines, CSV or WARC,
// in step with a crawl's frontier.
//
// A processor does not write its records; it attaches them to the page with
// Page.Append. They reach the [File] in the step that marks the page done, so at
// any moment the file holds the records of exactly the pages that are done.
//
// The frontier decides how a File opens. One in memory replaces what was there
// ([File.Replace]), a shared one adds to it ([File.Extend]), and one on disk
// cuts it back to the [Mark] that it last committed ([File.Resume]), which is
// what makes every record appear exactly once however the process ended.
package journal
