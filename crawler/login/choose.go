package login

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/form"
)

var (
	errNoPassword = errors.New("it has no form with a password field; if a script builds the form, or asks for the name first, sign in with a browser and use its cookies")

	signUpWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)regist|sign[-_ ]?up|create[-_ ]?(an[-_ ])?account|join`)
	})
)

func isPassword(field form.Field) bool { return field.Type == "password" }

func isTyped(field form.Field) bool {
	return field.Type == "text" || field.Type == "email" || field.Type == "tel"
}

func count(f *form.Form, is func(form.Field) bool) (n int) {
	for _, field := range f.Fields() {
		if is(field) {
			n++
		}
	}
	return n
}

// passwordForms returns the page's forms that have a password field. It parses only a page that has the word.
func passwordForms(p *crawler.Page) []*form.Form {
	if !mentionsPassword(p.Body) {
		return nil
	}
	forms, _ := form.All(p) // what is not HTML has none
	return slices.DeleteFunc(forms, func(f *form.Form) bool { return count(f, isPassword) == 0 })
}

func mentionsPassword(body []byte) bool {
	return slices.ContainsFunc([]string{"password", "Password", "PASSWORD"}, func(word string) bool { return bytes.Contains(body, []byte(word)) })
}

func hasFields(f *form.Form, fields url.Values) bool {
	has := f.Fields()
	for name := range fields {
		if !slices.ContainsFunc(has, func(field form.Field) bool { return field.Name == name }) {
			return false
		}
	}
	return true
}

// fillIn returns the request that signs in, by the likeliest of the page's [passwordForms]. It must have one.
func fillIn(p *crawler.Page, fields url.Values) (crawler.Request, error) {
	f := slices.MinFunc(passwordForms(p), func(a, b *form.Form) int { return slices.Compare(drawbacks(a, fields), drawbacks(b, fields)) })
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := f.Set(name, fields[name]...); err != nil {
			return crawler.Request{}, err
		}
	}
	if count(f, func(field form.Field) bool { return isPassword(field) && fields.Has(field.Name) }) == 0 {
		return crawler.Request{}, fmt.Errorf("no value was given for the form's password field; it asks for %s", askedFor(f))
	}
	r, err := f.Request()
	if _, stated := f.Element.Attr("method"); err == nil && r.Method == http.MethodGet && !stated {
		err = errors.New("its form is sent by a script, and without that the password would go into a URL: sign in with a browser and use its cookies")
	}
	return r, err
}

// drawbacks ranks a form, gravest first. One for signing up may have the same fields, and must not be sent.
func drawbacks(f *form.Form, fields url.Values) []int {
	naming := f.Element.AttrOr("action", "") + " " + f.Element.AttrOr("id", "") + " " + f.Element.AttrOr("class", "")
	for _, button := range f.Element.Find("button, input[type=submit]").First().EachIter() {
		naming += " " + cmp.Or(button.Text(), button.AttrOr("value", ""))
	}
	given := count(f, func(field form.Field) bool { return fields.Has(field.Name) })
	return []int{
		max(0, len(fields)-given),
		count(f, isPassword),
		len(signUpWords().FindAllString(naming, -1)) - len(signInWords().FindAllString(naming, -1)),
		count(f, func(field form.Field) bool { return field.Element.AttrOr("autocomplete", "") == "new-password" }),
		count(f, func(field form.Field) bool { return isTyped(field) && !fields.Has(field.Name) }),
	}
}

func askedFor(f *form.Form) string {
	var names []string
	for _, field := range f.Fields() {
		if isTyped(field) || isPassword(field) {
			names = append(names, strconv.Quote(field.Name))
		}
	}
	return fmt.Sprintf("%.500s", strings.Join(names, ", "))
}
