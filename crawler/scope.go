package crawler

import "github.com/crawl/crawl/internal/admit"

// A Scope says which URLs belong to a crawl, given its seeds. Where a seed redirects
// out of the scope, its target counts as a seed too. Its String and UnmarshalText
// methods use the names host, domain, path and any.
type Scope = admit.Scope

const (
	// ScopeHost is the seeds' hosts and their www twins.
	ScopeHost Scope = admit.ScopeHost
	// ScopeDomain is every host under the seeds' registered domains.
	ScopeDomain Scope = admit.ScopeDomain
	// ScopePath is what lies in or below a seed's folder. A last segment with no
	// file ending counts as a folder, so /docs means /docs/.
	ScopePath Scope = admit.ScopePath
	// ScopeAny is every URL.
	ScopeAny Scope = admit.ScopeAny
)

// A PrivatePolicy says which loopback, private and link-local addresses a crawl
// may dial. It is applied to the address, whatever name led there.
type PrivatePolicy uint8

const (
	// PrivateSeeds trusts the seeds: their own hosts may be anywhere. Other hosts
	// may be loopback or private only if every seed is, and never link-local.
	PrivateSeeds PrivatePolicy = iota
	// PrivateNone refuses them all, seeds too. Use it for seeds that strangers supply.
	PrivateNone
	// PrivateAll allows loopback and private addresses. Link-local ones must still be seeds.
	PrivateAll
)
