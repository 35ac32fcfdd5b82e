package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/login"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/display"
)

const maxSecretFile = 64 << 10

func addLogin(j *job) error {
	spec := j.spec
	switch {
	case spec.Login == "" && len(spec.LoginField) > 0:
		return UsageError{errors.New("--login-field needs --login, with the URL of the sign-in page")}
	case spec.Login == "":
		if spec.Cookies != "" || j.settings.Header.Get("Cookie") != "" {
			watchForSignIn(j)
		}
		return nil
	}
	options := login.Options{URL: spec.Login, Fields: url.Values{}}
	if err := options.Check(); err != nil {
		return UsageError{fmt.Errorf("--login: %w", err)}
	}
	for i, field := range spec.LoginField {
		name, value, err := parseLoginField(j, field)
		if err != nil {
			return UsageError{fmt.Errorf("the %s --login-field %w", humanize.Ordinal(i+1), err)}
		}
		options.Fields.Add(name, value)
	}
	j.use(login.Plugin(options))
	return nil
}

// parseLoginField quotes nothing in an error, not even a file's name, which may be a password that starts with @.
func parseLoginField(j *job, field string) (name, value string, err error) {
	name, value, ok := strings.Cut(field, "=")
	if name = strings.TrimSpace(name); !ok || name == "" {
		return "", "", errors.New("is not of the form NAME=VALUE or NAME=@FILE")
	}
	path, inFile := strings.CutPrefix(value, "@")
	if !inFile || strings.HasPrefix(path, "@") {
		return name, path, nil
	}
	j.reads(path)
	if value, err = readSecret(path); err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return "", "", fmt.Errorf("names a file that cannot be read (%w); a value that starts with @ is written with @@", pathErr.Err)
		}
		return "", "", fmt.Errorf("names a file that %w", err)
	}
	return name, value, nil
}

// readSecret returns a file's one line that is not blank, without the spaces that an editor or echo may leave around it.
func readSecret(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSecretFile+1))
	lines := strings.FieldsFunc(string(data), func(c rune) bool { return c == '\r' || c == '\n' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	switch {
	case err != nil:
		return "", err
	case len(data) > maxSecretFile:
		return "", fmt.Errorf("is over the limit of %d KiB", maxSecretFile>>10)
	case !utf8.Valid(data) || slices.Contains(data, 0):
		return "", errors.New("is not text in UTF-8: save it so")
	case len(lines) == 0:
		return "", errors.New("is empty")
	case len(lines) > 1:
		return "", fmt.Errorf("has %d lines, and must hold the value alone", len(lines))
	}
	return strings.TrimSpace(lines[0]), nil
}

// watchForSignIn tells when the cookies seem to have stopped working, at once and again after the summary.
func watchForSignIn(j *job) {
	var asked atomic.Int64
	j.use(crawler.Plugin{Process: func(_ context.Context, p *crawler.Page) error {
		if login.AsksToSignIn(p) && asked.Add(1) == 1 {
			j.Warn(fmt.Sprintf("%.200s has landed on a sign-in page: the cookies' session may have expired", admit.WithoutTokens(p.URL)))
		}
		return nil
	}})
	j.onClose(func() error {
		if n := asked.Load(); n > 0 {
			j.Warn(fmt.Sprintf("%s landed on a sign-in page, so pages may be missing: export the cookies again, or use --login, which signs in again by itself",
				display.Plural(n, "URL")))
		}
		return nil
	})
}
