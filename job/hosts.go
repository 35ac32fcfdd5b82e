package job

import (
	"errors"
	"fmt"
	"time"

	"github.com/crawl/crawl/crawler"
)

// A Host is the options that replace a [Spec]'s for one host. They are declared in the same way.
type Host struct {
	Delay   *time.Duration `sets:"Delay" min:"0" zero:"-1"`
	PerHost *int           `sets:"PerHost" min:"1"`
	Header  []string       `placeholder:"'NAME: VALUE'" sep:"none"`
}

func setHosts(j *job) error {
	if len(j.spec.Hosts) == 0 {
		return nil
	}
	j.settings.Hosts = map[string]crawler.HostRules{}
	for name, host := range j.spec.Hosts {
		header, err := parseHeaders(host.Header)
		rules := crawler.HostRules{Header: header}
		if err := errors.Join(err, applyTags(&host, &rules)); err != nil {
			return fmt.Errorf("for %s, %w", name, err)
		}
		j.settings.Hosts[name] = rules
	}
	return crawler.CheckHostRules(j.settings.Hosts)
}
