package audit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAListingMayBeLikeThePagesThatItQuotes(t *testing.T) {
	alike := func(path string, edits ...string) string {
		quoting := page(path, append(edits, "PROSE", prose("/", 250)+"besides")...)
		bare, _, _ := strings.Cut(path, "?")
		return brief(audited(t, site{"/": home(path), path: quoting, bare: quoting}, Options{}))
	}
	for path := range strings.FieldsSeq("/page/2/ /author/ann/ /tags/tea /2025/01/ /2025/01/14/ /news?page=2") {
		assert.Empty(t, alike(path), path)
	}
	assert.Empty(t, alike("/x", "<body>", `<body class="archive tax-tea">`))
	for path := range strings.FieldsSeq("/x /category/tea/sencha /2025/01/sencha/ /item/1234 /page/about") {
		assert.Equal(t, "near_duplicate /, near_duplicate "+path, alike(path))
	}
}

func TestALaterPageOfAListMayShareTheFirstOnesWords(t *testing.T) {
	continued := func(path string) string {
		return brief(audited(t, site{"/": home(path), path: page(path, "<h1>Tea</h1>", "", "about "+path, "about /", "brewing "+path, "brewing /")}, Options{}))
	}
	assert.Empty(t, continued("/page/2/"))
	assert.Equal(t, "title_duplicate /, title_duplicate /tag/tea, description_duplicate /, description_duplicate /tag/tea, h1_missing /tag/tea", continued("/tag/tea"))
}

func TestALinkBetweenViewsIsOnlyANotice(t *testing.T) {
	view := page("/Special:Changes", "HEAD", noIndexTag, "BODY", anchors("/Special:None", "/gone"))
	severities := map[string]Severity{}
	for f := range audited(t, site{"/": home("/Special:Changes", "/Special:Gone"), "/Special:Changes": view}, Options{}).All() {
		if f.Rule == "broken_link" {
			severities[strings.TrimPrefix(f.URL, "https://a")] = f.Severity
		}
	}
	assert.Equal(t, map[string]Severity{"/Special:None": Notice, "/gone": Error, "/Special:Gone": Error}, severities)
}
