package polite

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/trap"
)

// state is what the frontier keeps for a host between leases. Its JSON form
// is part of the stored format: fields may be added, never changed.
type state struct {
	storedPace
	HTTP  originState `json:"http,omitzero"`
	HTTPS originState `json:"https,omitzero"`
	// Down is set while the host is given up.
	Down verdict `json:"down,omitzero"`
	// ProbeByGET says that the host refuses HEAD.
	ProbeByGET bool `json:"probe_by_get,omitempty"`
	// Sent are the keys of the requests under way that must not be sent twice.
	Sent []uint64 `json:"sent,omitempty"`
	// Gates are the keys of the URLs through which the host sends a visitor who lacks a cookie.
	Gates []uint64      `json:"gates,omitempty"`
	Traps trap.Detector `json:"traps,omitzero"`
}

// originState is kept for each scheme, since one may work where the other does not.
type originState struct {
	// Served says that a page has been served.
	Served bool `json:"served,omitempty"`
	// Good is a URL that has worked, for a probe.
	Good string `json:"good,omitempty"`
	// RobotsUntil is when the rules expire. They are in Robots unless Large says that they did not fit.
	RobotsUntil time.Time `json:"robots_until,omitzero"`
	Robots      []byte    `json:"robots,omitempty"`
	Large       bool      `json:"large,omitempty"`
	// Tries counts failed requests for robots.txt, and Barred is set once they have run out.
	Tries  int     `json:"tries,omitempty"`
	Barred verdict `json:"barred,omitzero"`

	// rules are parsed for the length of a lease, if known. Nil allows all.
	rules *robots.Rules
	known bool
}

// A verdict is an error that every URL gets, unasked, until a time.
type verdict struct {
	Until  time.Time    `json:"until"`
	Kind   failure.Kind `json:"kind"`
	Reason string       `json:"reason"`
	Status int          `json:"status,omitempty"`
	// Asked says that the host itself named the time.
	Asked bool `json:"asked,omitempty"`
}

func (v *verdict) holds(now time.Time) bool { return v.Kind != "" && now.Before(v.Until) }

func (v *verdict) err() *failure.Error {
	return &failure.Error{Kind: v.Kind, Status: v.Status, Err: errors.New(v.Reason)}
}

func (s *state) origin(url string) *originState {
	if strings.HasPrefix(url, "https") {
		return &s.HTTPS
	}
	return &s.HTTP
}

func (s *state) served() bool { return s.HTTP.Served || s.HTTPS.Served }

func readState(info frontier.HostInfo) (s state, err error) {
	if len(info.State) > 0 {
		if err := json.Unmarshal(info.State, &s); err != nil {
			return s, fmt.Errorf("the stored state of host %s is damaged: %w", info.Name, err)
		}
	}
	if info.Interrupted { // what failed for an earlier process gets a fresh chance
		s.storedPace = storedPace{learned: s.learned}
		s.HTTP.Tries, s.HTTP.Barred = 0, verdict{}
		s.HTTPS.Tries, s.HTTPS.Barred = 0, verdict{}
		if !s.Down.Asked {
			s.Down = verdict{}
		}
	}
	return s, nil
}

func (s *state) encode() []byte {
	encoded, _ := json.Marshal(s) // it holds nothing that could fail
	return encoded
}
