package main

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/redistest"
	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

// TestManualWorksAsWritten follows each page from top to bottom, in a folder of its own. It needs
// Linux, where SSL_CERT_FILE lets a server on loopback stand in for https://example.com.
func TestManualWorksAsWritten(t *testing.T) {
	for _, page := range manualPages(t) {
		blocks := readManualPage(t, page).blocks
		if len(blocks) == 0 || page == "docs/performance.md" || page == "CHANGELOG.md" {
			continue
		}
		t.Run(page, func(t *testing.T) {
			r := newReader(t)
			if strings.Contains(blocks[0].code, "$REDIS_URL") {
				r.env = append(r.env, "REDIS_URL="+redistest.Start(t).URL)
			}
			for _, block := range blocks {
				r.follow(t, block)
			}
		})
	}
}

// A reader has the folder and the shell's variables of someone who follows a page.
type reader struct {
	dir  string
	env  []string
	seed string // for Go programs, which use no proxy
}

const shopByScript = `<title>New teas</title><button class=more onclick="add('Mate'); this.remove()">More</button><script>
function add(name) { document.body.insertAdjacentHTML('beforeend', '<div class=item><a>' + name + '</a></div>') }
add('Rooibos')</script>`

func newReader(t *testing.T) *reader {
	r := &reader{dir: folderOf(t, map[string]string{
		"sites.txt":             "example.com\nshop.example.com\n",
		"cookies.txt":           "example.com\tFALSE\t/\tTRUE\t0\tsession\tsecret\n",
		"password.txt":          testweb.ClubPassword + "\n",
		"public/new/index.html": shopByScript,
		"public/_redirects":     "/team /about.html\n",
		"public/history.html":   "<title>Our history</title>", // mends the sample's broken link, so that checks pass
	})}
	public, bin := filepath.Join(r.dir, "public"), t.TempDir()
	require.NoError(t, os.CopyFS(public, os.DirFS(sampleSite)))
	require.NoError(t, os.CopyFS(filepath.Join(r.dir, "testdata", "site"), os.DirFS(sampleSite)))
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(bin, "crawl")))

	site := http.NewServeMux()
	site.Handle("/", http.FileServer(http.Dir(public)))
	site.Handle("/login", testweb.New(new(testweb.Club).Site()))
	proxy, certificate := serveAsTheWeb(t, site)
	r.seed = proxy
	r.env = []string{asCommand + "=1", "PATH=" + bin + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TERM=dumb", "NO_COLOR=1",
		"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy, "SSL_CERT_FILE=" + certificate, "TOKEN=secret", "PASSWORD=secret"}
	return r
}

// serveAsTheWeb returns a proxy at which every host is the site, and the file of its certificate.
func serveAsTheWeb(t *testing.T, site http.Handler) (proxyURL, certificate string) {
	secure := httptest.NewTLSServer(site)
	t.Cleanup(secure.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnel(w, secure.Listener.Addr().String())
		} else {
			site.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	dir := folderOf(t, map[string]string{"site.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))})
	return proxy.URL, filepath.Join(dir, "site.pem")
}

// tunnel leaves any failure to show in the command that asked for it.
func tunnel(w http.ResponseWriter, address string) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}

var stepOfCI = regexp.MustCompile(`(?m)^ *- (?:run: )?(crawl .*)`)

func (r *reader) follow(t *testing.T, block codeBlock) {
	language, file, isFile := strings.Cut(block.info, " ")
	switch {
	case isFile:
		require.NoError(t, os.WriteFile(filepath.Join(r.dir, file), []byte(block.code), 0o644))
	case language == "sh":
		for line := range strings.Lines(strings.ReplaceAll(block.code, "\\\n", "")) {
			if !strings.HasPrefix(line, "go ") { // those install the project, or run these tests
				r.succeed(t, line)
			}
		}
	case language == "yaml":
		step := stepOfCI.FindStringSubmatch(block.code)
		require.NotNil(t, step)
		r.succeed(t, step[1])
	case language == "console":
		for _, step := range strings.Split("\n"+block.code, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			output, _ := r.run(t, command) // what it prints shows whether it failed
			require.Regexp(t, patternOfShown(shown), output, command)
		}
	case language == "go":
		require.Contains(t, runSnippet(t, block.code, r.seed), "Sencha", "every snippet prints something of the shop")
	default:
		require.Fail(t, "this kind of block cannot be followed")
	}
}

func (r *reader) succeed(t *testing.T, command string) {
	output, err := r.run(t, command)
	require.NoError(t, err, "%s\n%s", command, output)
	require.NotContains(t, output, "matched nothing", command)
}

var isOptionalProgram = regexp.MustCompile(`^(python3|redis-cli) `)

// run returns what a command shows on a terminal, where the default formats differ from a pipe's.
func (r *reader) run(t *testing.T, command string) (string, error) {
	if strings.Contains(command, "--render") {
		rendertest.NeedBrowser(t)
	}
	if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil && isOptionalProgram.MatchString(command) && os.Getenv(redistest.RequireVariable) == "" {
		t.Skip(err)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-o", "pipefail", "-uc", command)
	cmd.Dir, cmd.Env = r.dir, r.env
	terminal, err := pty.Start(cmd)
	require.NoError(t, err)
	defer terminal.Close()
	output, err := io.ReadAll(terminal)
	require.ErrorIs(t, err, syscall.EIO, "which is how a terminal ends")
	return strings.ReplaceAll(string(output), "\r\n", "\n"), cmd.Wait()
}

// patternOfShown lets a line of "…" stand for any lines, and a crawl take any time.
func patternOfShown(shown string) string {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line = strings.TrimSuffix(line, "\n"); line == "…" {
			pattern.WriteString(`(.*\n)+`)
		} else {
			pattern.WriteString(regexp.MustCompile(` in \d+ms `).ReplaceAllLiteralString(regexp.QuoteMeta(line), ` in \S+ `) + `\n`)
		}
	}
	return "^" + pattern.String() + "$"
}
