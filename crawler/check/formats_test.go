package check

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func written(t *testing.T, r *Result, format Format) string {
	var out strings.Builder
	require.NoError(t, r.Write(&out, format))
	return out.String()
}

func TestFormats(t *testing.T) {
	r := check(t, testweb.New(site{
		"/":  html("<a href=/wall>=1+1</a>\n<a href=/old#x>5% &lt;b&gt;\x1b[2J</a><a href=/x></a><a href=#no></a>"),
		"/x": html("\n\n<a href=/old>again</a>"), "/old": redirect("/gone"), "/wall": status(403),
	})).Result()
	for name, want := range map[string]string{
		"text": `error: http://a/old
  404 Not Found (redirected to http://a/gone)
    http://a/:2  "5% <b>�[2J"
    http://a/x:3  "again"

error: http://a/#no
  the page has no anchor "no"
    http://a/:2

warning: http://a/wall
  403 Forbidden
    http://a/:1  "=1+1"

`,
		"jsonl": `{"severity":"error","page":"http://a/","line":2,"text":"5% <b>�[2J","url":"http://a/old#x","final_url":"http://a/gone","status":404}
{"severity":"error","page":"http://a/x","line":3,"text":"again","url":"http://a/old","final_url":"http://a/gone","status":404}
{"severity":"error","page":"http://a/","line":2,"text":"","url":"http://a/#no","error_kind":"missing_anchor","error":"the page has no anchor \"no\""}
{"severity":"warning","page":"http://a/","line":1,"text":"=1+1","url":"http://a/wall","status":403}
`,
		"csv": `severity,page,file,line,text,url,final_url,status,error_kind,error
error,http://a/,,2,5% <b>�[2J,http://a/old#x,http://a/gone,404,,
error,http://a/x,,3,again,http://a/old,http://a/gone,404,,
error,http://a/,,2,,http://a/#no,,,missing_anchor,"the page has no anchor ""no"""
warning,http://a/,,1,'=1+1,http://a/wall,,403,,
`,
		"github": `::error title=Broken link::http://a/old#x: 404 Not Found (redirected to http://a/gone), at http://a/:2 "5%25 <b>�[2J"
::error title=Broken link::http://a/old: 404 Not Found (redirected to http://a/gone), at http://a/x:3 "again"
::error title=Broken link::http://a/#no: the page has no anchor "no", at http://a/:2
::warning title=Doubtful link::http://a/wall: 403 Forbidden, at http://a/:1 "=1+1"
`,
	} {
		assert.Equal(t, want, written(t, r, Format{Name: name}), name)
	}
	assert.Contains(t, written(t, r, Format{Name: "text", Colour: true}), "\x1b[1;31merror:\x1b[0m")

	var report suites
	require.NoError(t, xml.Unmarshal([]byte(written(t, r, Format{Name: "junit"})), &report))
	assert.Equal(t, counts{Name: "crawl check", Tests: 4, Failures: 3, Skipped: 1}, report.Suite.counts)
	assert.Contains(t, report.Suite.Cases[0].Failure.Detail, `http://a/:2 "5% <b>`)
	assert.Equal(t, "403 Forbidden", report.Suite.Cases[3].Skipped.Message)
}

func TestACleanJUnitReportHasAPassingCase(t *testing.T) {
	var report suites
	require.NoError(t, xml.Unmarshal([]byte(written(t, new(Result), Format{Name: "junit"})), &report))
	require.Len(t, report.Suite.Cases, 1)
	assert.Nil(t, report.Suite.Cases[0].Failure)
}

func TestOnlyATerminalGetsAShortenedList(t *testing.T) {
	p := &Problem{Severity: Error, Status: 404, URL: "http://a/gone"}
	for i := range 25 {
		p.Findings = append(p.Findings, Finding{Source: &Source{URL: fmt.Sprint("http://a/page", i)}, Line: 1})
	}
	r := &Result{Problems: []*Problem{p}}
	assert.Equal(t, 25, strings.Count(written(t, r, Format{Name: "text"}), "/page"))
	short := written(t, r, Format{Name: "text", Terminal: true})
	assert.Equal(t, 10, strings.Count(short, "/page"))
	assert.Contains(t, short, "and 15 more")
}

type counts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type caseOutcome struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

type suites struct {
	counts
	Suite struct {
		counts
		Cases []struct {
			Class   string       `xml:"classname,attr"`
			Name    string       `xml:"name,attr"`
			Failure *caseOutcome `xml:"failure"`
			Skipped *caseOutcome `xml:"skipped"`
			Output  string       `xml:"system-out"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}
