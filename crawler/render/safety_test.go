package render

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

// tripwire listens on loopback, and counts connections and datagrams.
func tripwire(t *testing.T) (tcp, udp net.Addr, touched *atomic.Int64) {
	touched = new(atomic.Int64)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = listener.Close(), socket.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			touched.Add(1)
			_ = conn.Close()
		}
	}()
	go func() {
		if _, _, err := socket.ReadFrom(make([]byte, 2048)); err == nil {
			touched.Add(1)
		}
	}()
	return listener.Addr(), socket.LocalAddr(), touched
}

func TestTheBrowserHasNoWayToTheNetwork(t *testing.T) {
	tcp, udp, touched := tripwire(t)
	// The page is at the tripwire's own address, which is a secure context that may reach loopback.
	seed := fmt.Sprintf("http://%s/", tcp)
	p := crawl(t, crawler.Crawler{MaxDepth: crawler.SeedsOnly}, testweb.New(testweb.Site{
		"/": scripted(fmt.Sprintf(`const tcp = "%s", udp = "%s";
			for (const host of [tcp, "localhost:" + location.port]) {
				new WebSocket("ws://" + host).onerror = () => say("socket");
				for (const rel of ["preconnect", "dns-prefetch", "prefetch", "prerender"]) add("link", {rel, href: "http://" + host + "/" + rel});
			}
			add("script", {type: "speculationrules", text: '{"prefetch": [{"urls": ["/a"]}], "prerender": [{"urls": ["/b"]}]}'});
			new WebTransport("https://" + udp).ready.catch(() => say("transport"));
			const peer = new RTCPeerConnection({iceServers: [{urls: "stun:" + udp},
				{urls: ["turn:" + udp, "turn:" + tcp + "?transport=tcp"], username: "u", credential: "c"}]});
			peer.createDataChannel("d");
			peer.onicecandidate = (e) => e.candidate && say(e.candidate.candidate);
			peer.setLocalDescription().then(() => say("peer"));
			navigator.serviceWorker.register("/worker.js").catch(() => {});
			try { new SharedWorker("/worker.js") } catch {}
			new Worker("/worker.js");
			open("/popup");
			add("a", {href: "/blank", target: "_blank"}).click();
			add("a", {href: "/file", download: "file"}).click();
			navigator.sendBeacon("/beacon");
			fetch("/kept", {keepalive: true});
			onpagehide = () => { navigator.sendBeacon("/bye"); fetch("/bye", {keepalive: true}) };
			setTimeout(() => say("waited"), 1000)`, tcp, udp)),
		"/worker.js": script(`fetch("/from-worker"); new WebSocket("ws://" + location.host)`),
	}), seed)[seed]
	require.NoError(t, p.Err)
	assert.ElementsMatch(t, []string{"socket", "socket", "transport", "peer", "waited"}, said(p))
	assert.Zero(t, touched.Load())
}

func TestTheAddressGuardCoversAPagesRequests(t *testing.T) {
	tcp, _, touched := tripwire(t)
	origin := testweb.New(testweb.Site{
		"/":       scripted(fmt.Sprintf(`get("http://%s/", {mode: "no-cors"}).then(say); get("/bounce", {mode: "no-cors"}).then(say)`, tcp)),
		"/bounce": testweb.Redirect("http://" + tcp.String()),
	}).Serve(t)
	c := crawler.Crawler{Lookup: func(_ context.Context, name string) ([]netip.Addr, error) {
		return nil, &net.DNSError{Name: name, IsNotFound: true}
	}}
	c.Renderer = browserWith(t, DefaultTimeout)
	var items []string
	// With a seed that is not private, only the seeds' own hosts may be.
	_, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		if p.Err == nil {
			items = said(p)
		}
		return nil
	}, origin, "http://unknown.test/")
	require.NoError(t, err)
	assert.Equal(t, []string{"refused", "refused"}, items)
	assert.Zero(t, touched.Load())
}

// whoAmI tells any origin which credentials it was sent.
func whoAmI(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	fmt.Fprintf(w, "%s key=%t cookie=%t", r.URL.Path, r.Header.Get("X-Key") != "", strings.Contains(r.Header.Get("Cookie"), "sid=real"))
}

func TestCredentialsGoOnlyWhereABrowserWouldSendThem(t *testing.T) {
	web := testweb.Site{
		"/": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", "sid=real; Domain=site.test; HttpOnly")
			scripted(`say("cookies: " + document.cookie);
				get("/own").then(say);
				get("/no-referrer", {referrerPolicy: "no-referrer"}).then(say);
				get("/omitted", {credentials: "omit"}).then(say);
				get("/bounce").then(say);
				get("https://other.test/closed").then(say);
				get("https://other.test/preflighted", {method: "DELETE"}).then(say);
				get("https://api.site.test/sibling", {credentials: "include", mode: "no-cors"});
				get("file:///").then(say);
				get("/logout").then(say);
				onmessage = (e) => say(e.data);
				add("iframe", {src: "https://other.test/frame"})`)(w, r)
		},
		"/bounce":           testweb.Redirect("https://other.test/bounced"),
		"other.test/closed": testweb.Text("not for other origins"),
		"other.test/frame": testweb.HTML(`<script src="https://site.test/included"></script><script>
			fetch("https://site.test/framed").then((r) => r.text()).then((text) => top.postMessage(text, "*"));
			fetch("https://site.test/forged", {method: "POST", mode: "no-cors", credentials: "include"})</script>`),
		"*": whoAmI,
	}
	p, log := rendered(t, crawler.Crawler{Header: http.Header{"X-Key": {"secret"}}}, web)
	assert.ElementsMatch(t, []string{
		"cookies: ", "/own key=true cookie=true", "/no-referrer key=true cookie=true", "/omitted key=true cookie=true",
		"/bounced key=false cookie=false", "/framed key=false cookie=false", "refused", "refused", "refused", "refused",
	}, said(p))
	for _, path := range []string{"included", "forged"} {
		header := log.Hits(home + path)[0].Header
		assert.Empty(t, header.Get("X-Key")+header.Get("Cookie"), path)
	}
	sibling := log.Hits("https://api.site.test/sibling")[0].Header
	assert.Equal(t, "sid=real", sibling.Get("Cookie"))
	assert.Empty(t, sibling.Get("X-Key"))
	assert.Len(t, log.Hits("https://other.test/preflighted"), 1, "the preflight alone")
	assert.Empty(t, log.Hits(home+"logout"))
}

func TestAScriptCanReadACookieAndSendItsOwn(t *testing.T) {
	p, _ := rendered(t, crawler.Crawler{}, testweb.Site{
		"/": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", "token=t1")
			scripted(`say(document.cookie); document.cookie = "lang=sv"; get("/echo").then(say)`)(w, r)
		},
		"/echo": func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Cookie")) },
	})
	assert.Equal(t, []string{"token=t1", "token=t1; lang=sv"}, said(p))
}

func TestAScriptSeesWhatEarlierPagesSetButNoHttpOnlyCookie(t *testing.T) {
	for name, header := range map[string]http.Header{"anonymous": nil, "signed in": {"X-Key": {"secret"}}} {
		t.Run(name, func(t *testing.T) {
			pages := crawl(t, crawler.Crawler{Header: header}, testweb.New(testweb.Site{
				"/": testweb.Reply(http.StatusOK, `<a href=/next></a>`, "Content-Type", "text/html", "Set-Cookie", "XSRF-TOKEN=t1", "Set-Cookie", "sid=real; HttpOnly"),
				"/next": scripted(`say(document.cookie);
					get("/renew").then(() => { say(document.cookie); return get("/echo") }).then(say)`),
				"/renew": testweb.Reply(http.StatusOK, "", "Set-Cookie", "XSRF-TOKEN=t2"),
				"/echo":  func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Cookie")) },
			}), home)
			assert.Equal(t, []string{"XSRF-TOKEN=t1", "XSRF-TOKEN=t2", "XSRF-TOKEN=t2; sid=real"}, said(pages[home+"next"]))
		})
	}
}
