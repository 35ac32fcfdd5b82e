package admit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func normalized(n *Normalizer, target string) (name, request string) {
	a, b := n.Apply([]byte("http://a" + target))
	return strings.TrimPrefix(string(a), "http://a"), strings.TrimPrefix(string(b), "http://a")
}

func TestTrackingParametersAreDropped(t *testing.T) {
	for link, want := range map[string]string{
		"/a?utm_source=x&UTM_Medium=y": "/a", "/b?id=1&fbclid=2": "/b?id=1", "/c?gclid=1&x=%41&&_ga=2&y": "/c?x=%41&y",
		"/d?": "/d?", "/e?q=utm_source": "/e?q=utm_source", "/f;v=1?gclid": "/f;v=1", "/g?a&&b": "/g?a&&b",
	} {
		name, request := normalized(nil, link)
		assert.Equal(t, []string{want, want}, []string{name, request}, link)
	}
}

func TestASessionIsKnownByItsNameAndItsLook(t *testing.T) {
	const id = "0f3a9c1be2d74455a6b7c8d9e0f1a2b3"
	for link, want := range map[string]string{
		"/a;jsessionid=" + id + ".node1?x=1": "/a?x=1", "/b?PHPSESSID=" + id: "/b", "/c?t=4&sid=" + id: "/c?t=4",
		"/story?sid=7": "", "/talk?session=2026-opening-keynote-and-welcome": "", "/d?sid=507f1f77bcf86cd799439011": "", "/e?id=" + id: "",
	} {
		if want == "" {
			want = link
		}
		name, request := normalized(nil, link)
		assert.Equal(t, []string{want, link}, []string{name, request})
	}
}

func TestParametersAreDroppedAndKeptByName(t *testing.T) {
	n := NewNormalizer([]string{"sort", "f[*]"}, []string{"utm_c*"}, strings.ToLower)
	name, _ := normalized(n, "/A?sort=1&f%5Bsize%5D=2&sorted=3&utm_campaign=4&utm_source=5")
	assert.Equal(t, "/a?sorted=3&utm_campaign=4", name)
}
