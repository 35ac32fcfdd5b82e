package check

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

// A Severity says whether a finding fails the check.
type Severity string

const (
	// Error is a link that is broken.
	Error Severity = "error"
	// Warning is a link that may be fine in a browser.
	Warning Severity = "warning"
)

// MissingAnchor is the kind of fault of a fragment that names nothing.
const MissingAnchor crawler.ErrorKind = "missing_anchor"

// The other kinds of fault that are not the crawler's own.
const (
	wrongRedirect crawler.ErrorKind = "wrong_redirect"
	invalidURL    crawler.ErrorKind = "invalid_url"
	localFile     crawler.ErrorKind = "local_file"
	outsideFolder crawler.ErrorKind = "outside_folder"
)

// statusNoBots is how LinkedIn, among others, turns programs away.
const statusNoBots = 999

// A Fault is what is wrong with a link: a Status, or a Kind with its Message.
type Fault struct {
	Severity Severity
	Status   int
	Kind     crawler.ErrorKind
	Message  string
}

// String describes the fault to a person.
func (f Fault) String() string {
	if f.Kind != "" {
		return f.Message
	}
	return strings.TrimSpace(fmt.Sprint(f.Status, " ", http.StatusText(f.Status)))
}

func faultOf(severity Severity, kind crawler.ErrorKind, message string) *Fault {
	return &Fault{Severity: severity, Kind: kind, Message: message}
}

func (f Fault) as(severity Severity) *Fault {
	f.Severity = severity
	return &f
}

var leavesFolder = faultOf(Warning, outsideFolder, "the link leaves the folder, and only --base-url can say where to")

// pageFault returns what is wrong with a page that is not a redirect, or nil.
func pageFault(p *crawler.Page, accept []int) *Fault {
	if failedStatus(p) && !errors.Is(p.Err, crawler.ErrBlocked) {
		if slices.Contains(accept, p.StatusCode) {
			return nil
		}
		return &Fault{Severity: SeverityOf(p.StatusCode, ""), Status: p.StatusCode}
	}
	err, failed := errors.AsType[*crawler.Error](p.Err)
	switch {
	case !failed, successful(p) && !p.InScope(): // the body was only read for its anchors
		return nil
	case slices.Contains(accept, err.Status): // but this URL was not asked for
		return faultOf(Warning, err.Kind, err.Error())
	}
	return faultOf(SeverityOf(cmp.Or(err.Status, p.StatusCode), err.Kind), err.Kind, err.Error())
}

func successful(p *crawler.Page) bool {
	return p.StatusCode >= http.StatusOK && p.StatusCode < http.StatusMultipleChoices && !errors.Is(p.Err, crawler.ErrBlocked)
}

func failedStatus(p *crawler.Page) bool {
	switch p.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return p.Header.Get("Location") == "" // one to mailto: or an app is sound
	}
	return p.StatusCode >= http.StatusBadRequest
}

// SeverityOf grades a URL that failed with a status, a kind of error, or both.
func SeverityOf(status int, kind crawler.ErrorKind) Severity {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests, statusNoBots:
		return Warning
	}
	if kind == crawler.ErrRobots || kind == crawler.ErrPrivateAddress || kind == crawler.ErrTrap || kind == crawler.ErrBlocked ||
		kind == crawler.ErrTooLarge && status == http.StatusOK {
		return Warning
	}
	return Error
}

// writtenFault returns what is wrong with a link whatever any server says, or nil.
func writtenFault(link *crawler.Link) *Fault {
	switch {
	case errors.Is(link.Err, urls.ErrTooLong), link.Err == nil && len(link.URL) > urls.MaxLength:
		return faultOf(Warning, crawler.ErrTrap, urls.ErrTooLong.Error())
	case link.Err == nil:
		return nil
	case !errors.Is(link.Err, crawler.ErrNotHTTP):
		return faultOf(Error, invalidURL, link.Err.Error())
	}
	// A scheme of one letter is a Windows drive.
	if scheme, _, _ := strings.Cut(link.URL, ":"); len(scheme) == 1 || strings.EqualFold(scheme, "file") {
		return faultOf(Warning, localFile, "browsers do not open a local file from a web page")
	}
	return nil
}
