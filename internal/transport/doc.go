// Package transport is an HTTP/1.1 client for a caller that talks to each host
// in turn. It keeps a host's connection and uses it on the calling goroutine,
// which saves the two goroutines and the hand-offs that http.Transport spends
// on each. One [Dialer] owns DNS, the address guard and the descriptor budget.
//
// A caller that sends one request at a time would gain nothing from HTTP/2. net/http writes and parses
// the messages, but for the first lines of a plain GET.
//
// # Responses that break the rules
//
// A head is cleaned only after net/http has refused it, and its connection is then closed.
//
//   - Blank lines, or up to four stray characters, before the status line are skipped. An odd status
//     line is read, and a missing code means 200.
//   - A line with no colon or a bad name is dropped. Space before a colon is allowed.
//   - A control byte in a value becomes a space, or an escape in Location. A cookie that has one is
//     dropped.
//   - With a repeated or unknown Transfer-Encoding, the body is chunked if any of them says so.
//   - With a Content-Length that is no number, the body ends with the connection. If the value starts
//     with a number, a shorter body counts as cut.
//   - Two lengths that disagree, no status line or no end are an error.
//
// A connection on which the server sends anything between requests is closed. On Windows, or with a
// dialer that wraps its sockets, such bytes may go unseen.
//
// # TLS
//
// TLS 1.2 and 1.3 are spoken, with RSA key exchange as a last choice, and a server may renegotiate
// once. A missing intermediate certificate is fetched from the address in the server's: at most five
// files of 64 KiB, within 10 seconds. These requests pass the address guard and any proxy, carry no
// secrets, and are not subject to robots.txt or a delay.
//
// # Caches
//
//   - DNS answers: 10,000 names for 5 minutes, and a missing name for 5 seconds.
//   - TLS sessions: 2,048 hosts. Intermediate certificates: 256 files, and 1,024 hosts.
//   - Idle connections: what the open-file limit leaves, about 2,000 at most, for 60 seconds.
//
// Running out of descriptors is waited out, at no cost to the URL or its host. After a minute it fails
// the crawl.
package transport
