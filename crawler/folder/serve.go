package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/crawl/crawl/internal/transport"
)

// serve answers for a path below the base. A file hides a redirect from its path, unless that is forced.
func (s *Site) serve(req *http.Request, name string) (*http.Response, error) {
	rule, to := s.redirectFor(req.URL)
	if rule == nil || !rule.forced {
		resp, err := s.serveName(req, name)
		if rule == nil || err != nil || resp.StatusCode != http.StatusNotFound {
			return resp, err
		}
	}
	status := rule.status
	if status == http.StatusOK {
		file, _, _ := strings.Cut(to, "?")
		if name, below := strings.CutPrefix(unescape(file), s.base.Path); below {
			return s.serveRewritten(req, name)
		}
		status = http.StatusFound // the host would fetch it for us
	}
	resp := reply(req, status)
	if status < http.StatusBadRequest {
		resp.Header.Set("Location", to)
	}
	return resp, nil
}

func (s *Site) serveRewritten(req *http.Request, name string) (*http.Response, error) {
	resp, err := s.serveName(req, name)
	if err == nil && resp.StatusCode == http.StatusMovedPermanently {
		name += "/"
		resp, err = s.serveName(req, name)
	}
	if err == nil && resp.Header.Get("Content-Location") == "" {
		s.setLocation(resp, name)
	}
	return resp, err
}

// serveName tries the file of that name, then a page that has .html after it, and then a folder.
func (s *Site) serveName(req *http.Request, name string) (*http.Response, error) {
	if name = strings.TrimLeft(name, "/"); name == "" || strings.HasSuffix(name, "/") {
		return s.serveFile(req, name+index)
	}
	resp, err := s.serveFile(req, name)
	if err != nil || resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusForbidden {
		return resp, err
	}
	page, err := s.serveFile(req, name+".html")
	if err != nil || page.StatusCode == http.StatusOK {
		if err == nil {
			s.setLocation(page, name+".html")
		}
		return page, err
	}
	return resp, nil
}

// setLocation says which file answered, since the URL does not.
func (s *Site) setLocation(resp *http.Response, name string) {
	resp.Header.Set("Content-Location", s.Base+escapeName.Replace(name))
}

func (s *Site) serveFile(req *http.Request, name string) (*http.Response, error) {
	file, err := s.last.open(s.root, name)
	switch {
	case transport.OutOfFiles(err):
		return nil, err
	case errors.Is(err, fs.ErrPermission):
		return reply(req, http.StatusForbidden), nil
	case err != nil:
		return reply(req, http.StatusNotFound), nil
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, errors.Join(err, file.Close())
	case info.IsDir():
		return addSlash(req), file.Close()
	case !info.Mode().IsRegular():
		return reply(req, http.StatusNotFound), file.Close()
	}
	resp := reply(req, http.StatusOK)
	resp.Body, resp.ContentLength = file, info.Size()
	resp.Header.Set("Last-Modified", info.ModTime().UTC().Format(http.TimeFormat))
	if mediaType := mediaType(name); mediaType != "" {
		resp.Header.Set("Content-Type", mediaType)
	}
	return resp, nil
}

// mediaType has no charset, which is for the file itself to declare.
func mediaType(name string) string {
	mediaType, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	return mediaType
}

func addSlash(req *http.Request) *http.Response {
	target, query, hasQuery := strings.Cut(req.URL.RequestURI(), "?")
	if target = "/" + strings.TrimLeft(target+"/", "/"); hasQuery {
		target += "?" + query
	}
	resp := reply(req, http.StatusMovedPermanently)
	resp.Header.Set("Location", target)
	return resp
}

func reply(req *http.Request, status int) *http.Response {
	return &http.Response{StatusCode: status, Status: fmt.Sprint(status, " ", http.StatusText(status)),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: http.Header{}, Body: http.NoBody, Request: req}
}
