package testweb

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// What a [Club] accepts, in the fields user and pass.
const (
	ClubUser     = "me"
	ClubPassword = "s3cret&x"
)

// A Club is a site for members, titled Members: / and /1 upwards. The form at /login has a
// one-time token that is tied to a cookie.
type Club struct {
	Pages int
	// Uses is how many requests a session lasts. Zero is no limit.
	Uses int
	// Links and Footer are added to every page.
	Links  []string
	Footer string
	// Bounce answers a stranger, and Refusal a wrong password. The defaults are a redirect and the form.
	Bounce, Refusal http.HandlerFunc
	// HidesForm sends a member from /login to /.
	HidesForm bool

	mu            sync.Mutex
	serial, posts int
	tokens        map[string]bool
	used          map[string]int // by session
	closed        bool
}

// Site returns the club's handlers.
func (c *Club) Site() Site {
	c.tokens, c.used = map[string]bool{}, map[string]int{}
	return Site{"/login": c.login, "*": c.page}
}

// Posts counts the times that the form has been sent.
func (c *Club) Posts() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.posts
}

// Close makes every session useless, also those to come.
func (c *Club) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
}

// Admits spends one use of the request's session, if it has any left.
func (c *Club) Admits(r *http.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	session := cookieOf(r, "sid")
	used, known := c.used[session]
	if !known || c.closed || c.Uses > 0 && used >= c.Uses {
		return false
	}
	c.used[session]++
	return true
}

func cookieOf(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

func (c *Club) login(w http.ResponseWriter, r *http.Request) {
	if c.HidesForm && c.Admits(r) {
		Redirect("/")(w, r)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.serial++
	if r.Method == http.MethodPost {
		c.posts++
		token := r.PostFormValue("token")
		valid := c.tokens[token] && token == cookieOf(r, "token")
		delete(c.tokens, token)
		switch {
		case valid && r.PostFormValue("user") == ClubUser && r.PostFormValue("pass") == ClubPassword:
			c.used[fmt.Sprint(c.serial)] = 0
			Redirect("/", "Set-Cookie", fmt.Sprintf("sid=%d; Path=/; HttpOnly", c.serial))(w, r)
			return
		case c.Refusal != nil:
			c.Refusal(w, r)
			return
		}
	}
	c.tokens[fmt.Sprint(c.serial)] = true
	w.Header().Set("Set-Cookie", fmt.Sprintf("token=%d; Path=/", c.serial))
	HTML(fmt.Sprintf(`<title>Sign in</title><form method=post action=/login><input type=hidden name=token value=%d>
		<input name=user><input type=password name=pass><button>Sign in</button></form>`, c.serial))(w, r)
}

func (c *Club) page(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/login":
		c.login(w, r)
	case c.Admits(r):
		var page strings.Builder
		for i := 1; i < c.Pages; i++ {
			if fmt.Fprintf(&page, `<a href="/%d">page</a> `, i); i <= len(c.Links) {
				fmt.Fprintf(&page, `<a href="%s">link</a> `, c.Links[i-1])
			}
		}
		HTML("<title>Members</title>"+page.String()+c.Footer)(w, r)
	case c.Bounce != nil:
		c.Bounce(w, r)
	default:
		Redirect("/login?next="+r.URL.Path)(w, r)
	}
}
