package login

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// maxStrikes is how often a run signs in again with nothing to show for it.
	maxStrikes = 2
	// keptAnswers must cover the URLs that await a retry.
	keptAnswers = 1 << 14
	// namedURLs is how many are logged of those that ask a member to sign in.
	namedURLs = 5
)

// A keeper is one run's [crawler.Authenticator].
type keeper struct {
	signer *signer
	// entrance and domains are set by the first sign-in, before any other request.
	entrance *entrance
	domains  []string
	evidence evidence
	// own are the answers that have proved to be their URLs' own.
	own *lru.Cache[answer, struct{}]
	// barred counts the URLs that ask a member to sign in. It is for Renew alone.
	barred int
}

type answer struct {
	url    uint64
	status int
}

func answerOf(p *crawler.Page) answer { return answer{urls.Key(p.URL), p.StatusCode} }

func newKeeper(s *signer) *keeper {
	own, _ := lru.New[answer, struct{}](keptAnswers) // fails only for a size below 1
	return &keeper{signer: s, own: own}
}

func (k *keeper) URL() string { return k.signer.url }

func (k *keeper) SignIn(ctx context.Context, v crawler.Visitor) error {
	e, landing, err := k.signer.signIn(ctx, v, atStart)
	if err != nil {
		return err
	}
	k.entrance, k.domains = e, []string{domainOf(e.url)}
	if landing.URL == "" {
		return nil
	}
	k.domains = append(k.domains, domainOf(landing.URL))
	s := e.signOf(landing)
	if e.hasForm(landing) {
		k.evidence.change(func(f *facts) { f.hints[box] = usualHints })
	}
	k.evidence.saw(landing, s, false)
	return nil
}

func domainOf(link string) string {
	domain, _ := urls.Domain(urls.Host(link))
	return urls.Hostname(domain) // cookies take no notice of ports
}

func (k *keeper) Doubts(p *crawler.Page) bool {
	switch {
	case p.Kind == crawler.KindOutside:
		return false
	case !slices.Contains(k.domains, domainOf(p.URL)): // another site may still use this one's sign-in page
		return p.Location != "" && k.entrance.signOf(p) == demand && !k.own.Contains(answerOf(p))
	}
	if s := k.entrance.signOf(p); s == none || k.evidence.read().overlooks(s) {
		k.evidence.saw(p, s, true)
		return false
	}
	return !k.own.Contains(answerOf(p))
}

func (k *keeper) Renew(ctx context.Context, v crawler.Visitor, p *crawler.Page) (bool, error) {
	s, said := k.entrance.signOf(p), k.evidence.askWitness(ctx, v, k.entrance)
	if err := ctx.Err(); err != nil {
		return false, err
	}
	if said != letIn && mayBeLimited(p) && k.refusesEveryone(ctx, v) { // which is for the crawler to wait out
		k.evidence.change(func(f *facts) { f.witness = witness{} })
		return false, nil
	}
	if !s.isHint() {
		k.evidence.change(func(f *facts) { f.doubts++ })
	}
	switch worth, err := worthSigningIn(k.evidence.read(), p.URL, s, said); {
	case err != nil:
		return false, fmt.Errorf("%.200s: %w", admit.WithoutTokens(p.URL), err)
	case !worth:
		k.accept(p, s)
		return false, nil
	}
	why := inDoubt
	if said == turnedAway {
		why = afterEnd
	}
	k.signer.settings.Logger.Info("signing in again", "url", p.URL)
	switch _, _, err := k.signer.signIn(ctx, v, why); {
	case why == inDoubt && is[noForm](err):
		k.accept(p, s)
		return false, nil
	case err != nil:
		return false, err
	}
	k.evidence.change(func(f *facts) { f.repeated, f.servedSince, f.strikes = p.URL, false, f.strikes+1 })
	return true, nil
}

func (k *keeper) refusesEveryone(ctx context.Context, v crawler.Visitor) bool {
	p, err := v.VisitWithoutCookies(ctx, k.entrance.url)
	return err == nil && mayBeLimited(p)
}

// worthSigningIn says no until the fields are known to be right, since a site may refuse them with
// what looks like any other page. It fails if the run cannot go on.
func worthSigningIn(f facts, link string, s sign, said testimony) (bool, error) {
	switch {
	case said == turnedAway && f.strikes < maxStrikes:
		return true, nil
	case said == turnedAway:
		return false, fmt.Errorf("%w, after %d of them in a row", ErrSignedOut, f.strikes)
	case said == noWitness && (s == demand && (!f.worked || !f.served) || s == denied && !f.worked && !f.served):
		return false, fmt.Errorf("%w: the fields may be wrong, or it may want a second factor", ErrSignedOut)
	case said == silent && f.repeated != link:
		return true, nil
	case !f.worked, !f.servedSince, f.repeated == link, s.isHint():
		return false, nil
	}
	// With no witness only a sign-in can tell. A part of a site may also have a session of its own. Both are tried ever more rarely.
	return (said == noWitness || s == demand) && isPowerOfFour(f.doubts), nil
}

func isPowerOfFour(n int) bool {
	return bits.OnesCount(uint(n)) == 1 && bits.TrailingZeros(uint(n))%2 == 0
}

// accept lets a response stand as what its URL says to a member.
func (k *keeper) accept(p *crawler.Page, s sign) {
	k.own.Add(answerOf(p), struct{}{})
	switch {
	case s.isHint() && !k.entrance.isAt(p.URL):
		k.evidence.change(func(f *facts) {
			if s != f.telling {
				f.hints[s]++
			}
			f.served, f.servedSince = true, true
		})
	case s == demand:
		if k.barred++; k.barred <= namedURLs {
			k.signer.settings.Logger.Warn("a URL asks for a sign-in even of this user", "url", p.URL)
		}
	}
}
