package console

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/display"
)

const (
	refresh = 200 * time.Millisecond
	// rateSamples is how many refreshes the rate is measured over.
	rateSamples = 25
)

// Follow shows a live progress line, if the console is a terminal, until the returned function is called.
func (c *Console) Follow(m *crawler.Monitor) (stop func()) {
	if Width(c.w) == 0 || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		ticker := time.NewTicker(refresh)
		defer ticker.Stop()
		samples := []crawler.Stats{{}}
		for {
			select {
			case <-stopped:
				c.setStatus("")
				return
			case <-ticker.C:
			}
			now := m.Stats()
			line := progress(samples[0], now)
			c.setStatus(line[:min(len(line), max(0, Width(c.w)-1))]) // a line that wraps cannot be erased
			samples = append(samples[max(0, len(samples)-rateSamples):], now)
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}

func progress(earlier, now crawler.Stats) string {
	rate := float64(now.Pages-earlier.Pages) / max(now.Elapsed-earlier.Elapsed, refresh).Seconds()
	line := fmt.Sprintf("%s done, %s queued, %s failed, %s pages/s", display.Count(now.Done), display.Count(now.Queued), display.Count(now.Failed), perSecond(rate))
	if len(now.Slowed) > 0 {
		line += fmt.Sprintf("; %s slowed to %s/s", Plain(now.Slowed[0].Host), perSecond(now.Slowed[0].PerSecond))
	}
	if now.Waiting != "" {
		line += "; waiting for " + Plain(now.Waiting)
	}
	return line
}

func perSecond(rate float64) string {
	if rate < 10 {
		return fmt.Sprintf("%.1f", rate)
	}
	return display.Count(int64(rate))
}
