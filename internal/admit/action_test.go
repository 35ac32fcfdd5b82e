package admit

import (
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLinksThatActAreKnown(t *testing.T) {
	for software, targets := range map[string]string{
		"WordPress": `/wp-admin/post.php?post=4&action=trash&_wpnonce=9f3a1c77be /wp-admin/post.php?post=4&action=edit
			/wp-admin/comment.php?c=3&action=spamcomment /wp-admin/post-new.php?post_type=page /wp-login.php?action=logout
			/wp-admin/plugins.php?action=deactivate&plugin=a.php /shop/?add-to-cart=7 /cart/?remove_item=ab12`,
		"MediaWiki": `/index.php?title=Tea&action=rollback /index.php?title=Tea&action=watch /index.php?title=Special:UserLogout
			/wiki/Special:Block/Bob /index.php?title=Tea&action=markpatrolled&rcid=3 /wiki/Tea?veaction=edit /wiki/Special:Undelete`,
		"DokuWiki": `/doku.php?id=start&do=edit /doku.php?id=start&do=admin&sectok=1f /doku.php?do%5Bsave%5D=1 /doku.php?id=a&do=draftdel`,
		"Drupal":   `/node/7/delete /?q=node/7/delete /admin/reports/status/run-cron?token=Zx9 /comment/3/approve /user/logout`,
		"Joomla":   `/index.php?option=com_content&task=articles.unpublish /index.php?0123456789abcdef0123456789abcdef=1`,
		"Moodle":   `/course/mod.php?sesskey=Xy12Ab34Cd&hide=7 /course/delete.php?id=2 /course/view.php?id=2&edit=on`,
		"phpBB":    `/viewforum.php?f=2&hash=1a2b3c4d /index.php?mark=forums /posting.php?mode=soft_delete&p=3 /ucp.php?mode=delete_cookies`,
		"Django":   `/admin/shop/item/7/delete/ /a?csrfmiddlewaretoken=x /orders/7/cancel/`,
		"Rails":    `/posts/7/edit /users/sign_out /posts/7?_method=DELETE /posts/7/toggle /users/7/approve_account /a?authenticity_token=x`,
		"others": `/list?unsubscribe=1 /items/7/%44elete /x?what=Delete /tag/delete/7 /a.cgi?id=1;action=delete
			/deletePost.php /Posts/DeletePost/3 /removeUser?userId=3 /inbox/mark-all-read /notes/7/mark_as_read /vote?auth=0123456789abcdef0123456789abcdef`,
	} {
		for target := range strings.FieldsSeq(targets) {
			assert.True(t, Acts("http://a"+target, false, nil), "%s: %s", software, target)
		}
	}
}

func TestPagesThatOnlySpeakOfActingAreFetched(t *testing.T) {
	for target := range strings.FieldsSeq(`/ /docs/sql-delete.html /blog/how-to-remove-stains /search?q=delete /tag/spam /tag/delete/
		/list?page=2&sort=name /docs/install /wiki/Block /index.php?title=Delete /index.php?title=Tea&action=history /u/blogout
		/wp-admin/edit.php?post_type=page /wp-admin/edit-comments.php /items?pageToken=Cg4 /doku.php?id=start&do=index&sectok=
		/2024/05/remove-stains /2024/05/post /watch?v=abc /editorial /a?mode=list /a?action=view /?s=edit
		/api/DeleteObject /deleted.php /blog/remove-stains/2 /docs?auth=basic`) {
		assert.False(t, Acts("http://delete"+target, false, nil), target)
	}
}

func TestAnEmbeddedStaticFileDoesNotAct(t *testing.T) {
	assert.False(t, Acts("http://a/blocks/block/style.css?token=1", true, nil))
	assert.True(t, Acts("http://a/files/delete/photo.png", false, nil))
	assert.True(t, Acts("http://a/post.php?action=trash", true, nil))
}

func TestIncludeMustNameThePartThatActs(t *testing.T) {
	include := func(pattern string) []*regexp.Regexp { return []*regexp.Regexp{regexp.MustCompile(pattern)} }
	const link = "http://a/admin/post.php?action=edit&_wpnonce=9f"
	for pattern, acts := range map[string]bool{"/admin/": true, `post\.php\?\w+=\w+`: true, "action=edit": false, "nonce": false} {
		assert.Equal(t, acts, Acts(link, false, include(pattern)), pattern)
	}
	for pattern, named := range map[string]bool{"/items/": false, `/items/\d+`: false, "/items/7": true} {
		assert.Equal(t, named, NamesLink(include(pattern), "http://a/items/7/"), pattern)
	}
}

func TestMarkupThatSaysALinkActs(t *testing.T) {
	for attributes, acts := range map[string]bool{
		`data-method="delete"`: true, `DATA-TURBO-METHOD=post`: true, `onclick="return confirm('Sure?')"`: true, `data-confirm`: true,
		`hx-delete="/a"`: true, `data-method='GET'`: false, `onclick="track()"`: false, `title="data-confirm"`: false,
	} {
		assert.Equal(t, acts, MarkupActs([]byte(`<p><a href="/a" `+attributes+`>x</a><a data-confirm>`), len("<p>")), attributes)
	}
}

func TestTokensAreNotShown(t *testing.T) {
	assert.Equal(t, "http://a/p?action=trash&_wpnonce=…", WithoutTokens("http://a/p?action=trash&_wpnonce=9f3a"))
}

func TestAScriptMayQueryButNotWrite(t *testing.T) {
	const form, parts = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"
	for _, c := range []struct {
		method, contentType, content string
		acts                         bool
	}{
		{"POST", form, "action=query&list=search", false},
		{"POST", "application/json", `{"query":"query { mutation }"}`, false},
		{"POST", form, "action=options&token=4f1c", true},
		{"POST", parts, "--b\r\nContent-Disposition: form-data; name=\"token\"\r\n\r\n4f1c\r\n--b--\r\n", true},
		{"POST", "application/json", `{"query": "\n mutation { like }"}`, true},
		{"DELETE", "", "", true},
	} {
		req := httptest.NewRequest(c.method, "http://a/api.php", nil)
		req.Header.Set("Content-Type", c.contentType)
		assert.Equal(t, c.acts, RequestActs(req, []byte(c.content), nil), c)
	}
}
