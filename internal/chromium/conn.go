package chromium

import (
	"bufio"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// ErrGone is the error of a call to a browser that has exited.
var ErrGone = errors.New("the browser has exited")

// anyText lets through the unpaired surrogates that a page's strings may hold.
func anyText() json.Options { return jsontext.AllowInvalidUTF8(true) }

type command[P any] struct {
	ID      int64            `json:"id"`
	Session target.SessionID `json:"sessionId,omitempty"`
	Method  string           `json:"method"`
	Params  P                `json:"params"`
}

// A message is a reply, which has an ID, or an event.
type message struct {
	Event
	ID      int64            `json:"id"`
	Session target.SessionID `json:"sessionId"`
	Result  jsontext.Value   `json:"result"`
	Error   *struct {
		Message string `json:"message"`
	} `json:"error"`
}

// An Event is something that a session reports unasked.
type Event struct {
	Method string         `json:"method"`
	Params jsontext.Value `json:"params"`
}

// Decode reads JSON that came from the browser.
func Decode[T any](value jsontext.Value) (decoded T, err error) {
	err = json.Unmarshal(value, &decoded, anyText())
	return decoded, err
}

type conn struct {
	replies  io.ReadCloser
	commands io.WriteCloser
	outbox   chan []byte
	gone     chan struct{}
	pumps    sync.WaitGroup
	lastID   atomic.Int64

	mu        sync.Mutex
	calls     map[int64]chan *message
	listeners map[target.SessionID]func(Event)
}

func newConn(replies io.ReadCloser, commands io.WriteCloser) *conn {
	c := &conn{replies: replies, commands: commands, outbox: make(chan []byte), gone: make(chan struct{}),
		calls: map[int64]chan *message{}, listeners: map[target.SessionID]func(Event){}}
	c.pumps.Go(c.read)
	c.pumps.Go(c.write)
	return c
}

// Gone is closed once the browser can answer no more.
func (c *conn) Gone() <-chan struct{} { return c.gone }

func (c *conn) hangUp() {
	_, _ = c.commands.Close(), c.replies.Close() // nothing is buffered that matters now
	c.pumps.Wait()
}

// write has a goroutine of its own so that a caller can give up on a browser that has stopped reading.
func (c *conn) write() {
	for {
		select {
		case encoded := <-c.outbox:
			_, _ = c.commands.Write(encoded) // read notices a browser that has gone
		case <-c.gone:
			return
		}
	}
}

func (c *conn) read() {
	defer close(c.gone)
	for r := bufio.NewReaderSize(c.replies, 64<<10); ; {
		encoded, err := r.ReadBytes(0)
		if err != nil {
			return
		}
		m, err := Decode[message](encoded[:len(encoded)-1])
		if err != nil {
			continue
		}
		c.mu.Lock()
		call, listener := c.calls[m.ID], c.listeners[m.Session]
		delete(c.calls, m.ID)
		c.mu.Unlock()
		if call != nil {
			call <- &m
		} else if m.ID == 0 && listener != nil {
			listener(m.Event)
		}
	}
}

// A Session addresses the browser itself, or one of its tabs, frames or workers.
type Session struct {
	conn *conn
	id   target.SessionID
}

// Root is the browser's own session.
func (c *conn) Root() Session { return Session{conn: c} }

// Session is one that the browser has attached.
func (c *conn) Session(id target.SessionID) Session { return Session{c, id} }

// Listen passes the session's events to listener in order, until stop is called.
// No reply is read while the listener runs, so it must not wait for one.
func (s Session) Listen(listener func(Event)) (stop func()) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.conn.listeners[s.id] = listener
	return func() {
		s.conn.mu.Lock()
		defer s.conn.mu.Unlock()
		delete(s.conn.listeners, s.id)
	}
}

// Call sends a command and waits for its result.
func (s Session) Call[P, R any](ctx context.Context, cmd cdp.Command[P, R], params P) (result R, err error) {
	id := s.conn.lastID.Add(1)
	encoded, err := json.Marshal(command[P]{id, s.id, cmd.Method, params}, anyText())
	if err != nil {
		return result, err
	}
	reply, err := s.conn.exchange(ctx, id, append(encoded, 0))
	switch {
	case err != nil:
		return result, err
	case reply.Error != nil:
		return result, fmt.Errorf("%s: %s", cmd.Method, reply.Error.Message)
	}
	return Decode[R](reply.Result)
}

// Do is [Session.Call] for a command whose result is not wanted.
func (s Session) Do[P, R any](ctx context.Context, cmd cdp.Command[P, R], params P) error {
	_, err := s.Call(ctx, cmd, params)
	return err
}

func (c *conn) exchange(ctx context.Context, id int64, encoded []byte) (*message, error) {
	reply := make(chan *message, 1)
	c.mu.Lock()
	c.calls[id] = reply
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, id)
	}()
	for outbox := c.outbox; ; {
		select {
		case outbox <- encoded:
			outbox = nil
		case m := <-reply:
			return m, nil
		case <-c.gone:
			return nil, ErrGone
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
