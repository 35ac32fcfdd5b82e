package warc

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// titleBytes is how far into a page its title is looked for.
const titleBytes = 256 << 10

// An index is what a replay tool needs to know of a WARC file: where each response is, and which are pages.
type index struct {
	lines []string
	pages bytes.Buffer

	listed  map[uint64]bool // the pages
	scanner scan.Scanner
	block   *bufio.Reader
}

// A located response has the fields of a CDXJ line.
type located struct {
	URL      string `json:"url"`
	MIME     string `json:"mime"`
	Status   int    `json:"status,string"`
	Digest   string `json:"digest"`
	Length   int64  `json:"length,string"`
	Offset   int64  `json:"offset,string"`
	Filename string `json:"filename"`

	date   time.Time
	isPage bool
	title  string
}

type listedPage struct {
	ID    string    `json:"id"`
	URL   string    `json:"url"`
	Time  time.Time `json:"ts"`
	Title string    `json:"title,omitempty"`
}

// readIndex reads a compressed file that this package wrote, in which each response is followed by its request.
func readIndex(file io.Reader) (*index, error) {
	x := &index{listed: map[uint64]bool{}, block: bufio.NewReader(nil)}
	x.pages.WriteString(`{"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}` + "\n")
	records := newRecordReader(file, true)
	var response *located
	for {
		start := records.offset()
		if response != nil && response.Length == 0 {
			response.Length = start - response.Offset
		}
		more, err := records.next(func(header textproto.MIMEHeader, block io.Reader) error {
			x.block.Reset(block)
			switch header.Get("WARC-Type") {
			case "response":
				response = x.readResponse(header, start)
			case "request":
				// The answer to a script's POST would be replayed as the URL's own.
				if method, _ := x.block.ReadString(' '); method == "GET " && response != nil {
					return x.add(response)
				}
			}
			return nil
		})
		if !more {
			return x, err
		}
	}
}

// readResponse is lenient, since one that a server made oddly is still worth finding.
func (x *index) readResponse(record textproto.MIMEHeader, offset int64) *located {
	r := &located{URL: record.Get("WARC-Target-URI"), Digest: record.Get("WARC-Payload-Digest"), Offset: offset, Filename: warcName}
	r.date, _ = time.Parse(time.RFC3339, record.Get("WARC-Date"))
	head := textproto.NewReader(x.block)
	if line, _ := head.ReadLine(); len(line) >= len("HTTP/1.1 200") {
		r.Status, _ = strconv.Atoi(line[len("HTTP/1.1 "):len("HTTP/1.1 200")])
	}
	header, _ := head.ReadMIMEHeader()
	var charset string
	r.MIME, charset = fetch.ContentType(http.Header(header))
	if r.isPage = r.Status == http.StatusOK && (r.MIME == "text/html" || r.MIME == "application/xhtml+xml"); r.isPage {
		_ = body.ParseCodings(header["Content-Encoding"]).Decode(x.block, titleBytes, func(page io.Reader) error {
			start, err := io.ReadAll(io.LimitReader(page, titleBytes))
			r.title = x.scanner.HTML(start, scan.Options{Charset: charset}).Title
			return err
		})
	}
	return r
}

func (x *index) add(r *located) error {
	var resolver urls.Resolver
	ref, err := resolver.Resolve([]byte(r.URL))
	if err != nil {
		return err
	}
	url := string(ref.URL)
	fields, err := json.Marshal(r)
	x.lines = append(x.lines, surt(url)+" "+r.date.UTC().Format("20060102150405")+" "+string(fields)+"\n")
	if key := urls.Key(url); err == nil && r.isPage && !x.listed[key] && urls.Target(url) != "/robots.txt" {
		x.listed[key] = true
		err = json.NewEncoder(&x.pages).Encode(listedPage{strconv.FormatUint(key, 36), r.URL, r.date.Truncate(time.Millisecond), r.title})
	}
	return err
}

func (x *index) cdxj() io.Reader {
	slices.Sort(x.lines)
	return strings.NewReader(strings.Join(x.lines, ""))
}

// surt is the key by which the indexes of web archives sort a canonical URL: "https://www.Example.com/A?c&b" is "com,example)/a?b&c".
func surt(url string) string {
	host, port := urls.Host(url), ""
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host, port = host[:colon], host[colon:]
	}
	labels := strings.Split(strings.TrimPrefix(host, "www."), ".")
	slices.Reverse(labels)
	path, query, _ := strings.Cut(strings.ToLower(urls.Target(url)), "?")
	if query != "" {
		path += "?" + strings.Join(slices.Sorted(strings.SplitSeq(query, "&")), "&")
	}
	return strings.Join(labels, ",") + port + ")" + path
}
