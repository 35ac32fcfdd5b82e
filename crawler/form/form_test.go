package form_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/form"
	"github.com/crawl/crawl/internal/testweb"
)

const here = "https://site.test/a/page?old=1"

func formOf(t *testing.T, markup string) *form.Form {
	t.Helper()
	f, err := form.Find(&crawler.Page{URL: here, ContentType: "text/html", Body: []byte(markup)}, "form")
	require.NoError(t, err)
	return f
}

func sent(t *testing.T, f *form.Form) string {
	t.Helper()
	r, err := f.Request()
	require.NoError(t, err)
	return fmt.Sprintf("%s %s %s", r.Method, r.URL, r.Body)
}

// bodies maps a page to what its first form sends. The browser's test holds Chromium to the same.
var bodies = map[string]string{
	`<form method=post><input name=b value="x y*~&é"><input type=hidden name=a><input value=nameless><input type=odd name=c value=1>`: "b=x+y*%7E%26%C3%A9&a=&c=1",
	`<form method=post><input type=checkbox name=a checked><input type=checkbox name=b><input type=CHECKBOX name=c value=1 checked>`:  "a=on&c=1",
	`<form method=post><input type=radio name=a value=1 checked><input type=radio name=a value=2 checked><input type=radio name=b>`:   "a=2",
	`<form method=post><select name=a><option disabled>0<option> x  y <option>2</select><select name=b size=3><option>1</select>`:     "a=x+y",
	`<form method=post><select name=a><option selected>1<option selected value=b>2</select><select name=c></select>`:                  "a=b",
	`<form method=post><select name=a multiple><option selected>1<option>2<option selected>3<optgroup disabled><option selected>4`:    "a=1&a=3",
	"<form method=post><textarea name=a>\n1\n2</textarea><input name=b value='1\n2'><input type=email name=c value=' a@b '>":          "a=1%0D%0A2&b=12&c=a%40b",
	`<form method=post><input name=a disabled><fieldset disabled><legend><input name=b></legend><input name=c></fieldset>`:            "b=",
	`<form method=post><input type=reset name=a><button type=button name=b></button><button name=c value=1></button><button name=d>`:  "c=1",
	`<form method=post><input type=image name=go><input type=submit name=a>`:                                                          "go.x=0&go.y=0",
	`<form method=post><input type=submit name=a><input type=file name=f><input type=hidden name=_charset_>`:                          "a=Submit&f=&_charset_=UTF-8",
	`<input form=f name=a><form method=post id=f><input name=b><input form=g name=c></form><input name=d><input form=f name=e>`:       "a=&b=&e=",
	`<form method=post><template><input name=a></template><input name=b dirname=b.dir>`:                                               "b=&b.dir=ltr",
	`<table><form method=post><tr><td><input name=a><table><tr><td><input name=b></table><input name=c></form></table><input name=d>`: "a=&b=&c=",
	`<form method=post accept-charset="x iso-8859-1"><input name=a value="é茶">`:                                                       "a=%E9%26%2333590%3B",
	`<form method=post enctype=TEXT/plain><input name=a value="x y"><input name=b>`:                                                   "a=x y\r\nb=\r\n",
}

func TestOnlySuccessfulControlsAreSent(t *testing.T) {
	for markup, want := range bodies {
		assert.Equal(t, "POST "+here+" "+want, sent(t, formOf(t, markup)), markup)
	}
}

func TestAFormGoesWhereABrowserWouldSendIt(t *testing.T) {
	for markup, want := range map[string]string{
		`<form action="find?x=1#top" method=put><input name=q value=1>`:                "GET https://site.test/a/find?q=1 ",
		`<base href=/b/><form action=find>`:                                            "GET https://site.test/b/find? ",
		`<base href=/b/><form action="" method=POST>`:                                  "POST " + here + " ",
		`<form action=/a><input name=q><button formaction=/b formmethod=post>`:         "POST https://site.test/b q=",
		"<meta charset=windows-1251><form><input name=q value=\xf7\xe0\xe9>":           "GET https://site.test/a/page?q=%F7%E0%E9 ",
		`<form><input type=submit name=a disabled><input type=submit name=b value=on>`: "GET https://site.test/a/page?b=on ",
	} {
		assert.Equal(t, want, sent(t, formOf(t, markup)), markup)
	}
	for _, markup := range []string{`<form action="mailto:a@b">`, `<form action="javascript:go()">`, `<form method=dialog>`} {
		_, err := formOf(t, markup).Request()
		assert.Error(t, err, markup)
	}
}

const order = `<form method=post><input name=note value=old><input type=hidden name=gift value=0><input type=checkbox name=gift value=1>
	<input type=checkbox name=tea value=green checked><input type=checkbox name=tea value=black><input type=checkbox name=tea value=white>
	<select name=size><option>S<option>L<option disabled>XL</select><input type=radio name=pay value=cash checked><input type=radio name=pay value=card>
	<button name=do value=save></button><button name=do value=buy></button><button id=preview formaction=/preview></button></form>`

func TestFieldsAreFilledIn(t *testing.T) {
	f := formOf(t, order)
	for _, set := range [][]string{{"note", "a\nb"}, {"gift", "1"}, {"tea", "white", "black"}, {"size", "L"}, {"pay", "card"}, {"do", "buy"}} {
		require.NoError(t, f.Set(set[0], set[1:]...))
	}
	f.Add("js", "1")
	assert.Equal(t, "POST "+here+" note=a%0D%0Ab&gift=0&gift=1&tea=black&tea=white&size=L&pay=card&do=buy&js=1", sent(t, f))
	require.NoError(t, f.Set("tea"))
	require.NoError(t, f.Press("#preview"))
	assert.Equal(t, "POST https://site.test/preview note=a%0D%0Ab&gift=0&gift=1&size=L&pay=card&js=1", sent(t, f))
}

func TestWhatAUserCouldNotEnterIsRefused(t *testing.T) {
	f := formOf(t, order)
	before := sent(t, f)
	for want, set := range map[string][]string{
		`which has "note", "gift", "tea"`: {"nope", "secret"},
		`takes only "S", "L"`:             {"size", "XL"},
		`takes only "save", "buy"`:        {"do", "secret"},
		`"pay" was given 2 values`:        {"pay", "cash", "card"},
		`"note" was given 2 values`:       {"note", "secret", "secret"},
	} {
		err := f.Set(set[0], set[1:]...)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "secret")
	}
	assert.Equal(t, before, sent(t, f))
	assert.ErrorIs(t, f.Press("#none"), form.ErrNotFound)
}

func TestMultipartIsTheSameEveryTime(t *testing.T) {
	const markup = `<form method=post enctype=multipart/form-data><input name=a value="é 1"><input type=file name=f>`
	r, err := formOf(t, markup).Request()
	require.NoError(t, err)
	assert.Equal(t, sent(t, formOf(t, markup)), sent(t, formOf(t, markup)))
	received := http.Request{Method: r.Method, Header: r.Header, Body: io.NopCloser(bytes.NewReader(r.Body))}
	assert.Equal(t, "é 1", received.PostFormValue("a"))
	assert.Contains(t, string(r.Body), `name="f"; filename=""`)
}

func Example() {
	c := crawler.Crawler{Transport: testweb.New(testweb.Site{
		"/": testweb.HTML(`<form method=post action=/search><input type=hidden name=shop value=7><input name=q></form>`),
		"/search": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "<title>%s in shop %s</title>", r.FormValue("q"), r.FormValue("shop"))
		},
	})}
	_, err := c.Run(context.Background(), func(_ context.Context, p *crawler.Page) error {
		if !p.IsSeed() {
			fmt.Println(p.Title)
			return nil
		}
		f, err := form.Find(p, "[name=q]")
		if err != nil {
			return err
		}
		if err := f.Set("q", "Green tea"); err != nil {
			return err
		}
		return f.Follow()
	}, "https://shop.example/")
	fmt.Println(err)
	// Output:
	// Green tea in shop 7
	// <nil>
}
