package admit

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/crawl/crawl/internal/urls"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// verbs act wherever they stand alone.
	verbs = wordSet(`delete del remove destroy erase purge trash untrash undelete approve unapprove disapprove reject
		block unblock ban unban edit subscribe unsubscribe activate deactivate enable disable publish unpublish
		restore revert rollback undo revoke uninstall unwatch unfollow unlock unspam markread markallread`)
	// vagueVerbs also name ordinary pages, as in /docs/install or /tag/spam. They act only
	// where a program is told what to do, or after the number of the thing to do it to.
	vagueVerbs = wordSet(`accept add archive cancel clear clone close confirm copy create dismiss drop duplicate empty
		flag flush follow hide import install invite join leave like lock mark merge move pin post promote protect
		rebuild recover refund rename reopen resend reset run save send spam star sticky submit suspend sync toggle
		unarchive unflag unhide unlike unpin unprotect unstar update upgrade upvote downvote vote watch draftdel`)
	// commandParams hold what a program is to do.
	commandParams = wordSet(`action action2 act do task op operation cmd command mode method _method func veaction mark`)
	// topicParams and topicFolders hold what a page is about, which may be any word.
	topicParams  = wordSet(`q s query search searchword term terms keyword keywords text tag tags category topic title id slug highlight`)
	topicFolders = wordSet(`tag tagged search wiki`)
	// actingParams act by being there, whatever their value.
	actingParams = wordSet(`add-to-cart watch hide mark mark_notification`)

	scriptEndings = wordSet(`.php .asp .aspx .jsp .do .action .cgi .pl .cfm`)
	staticEndings = wordSet(`.js .mjs .css .png .jpg .jpeg .gif .webp .avif .svg .ico .woff .woff2 .ttf .otf .eot .mp3 .mp4 .webm .vtt`)

	// Only MediaWiki's spelling has a letter before the word.
	logout = regexp.MustCompile(`(?i)(?:^|[^a-z])((?:user)?(?:log|sign)[-_]?(?:out|off))(?:$|[^a-z])`)
	token  = regexp.MustCompile(`nonce|csrf|xsrf|token$|^(sectok|sesskey|form_key|formhash|logout_hash)$`)
	// cursor is a token that only says where a list goes on.
	cursor = regexp.MustCompile(`page|paging|pagination|next|prev|continu|cursor|skip`)
	// Joomla's token is a parameter's name. Others are known by their length: phpBB's is eight digits named hash.
	joomlaToken = regexp.MustCompile(`^[0-9a-f]{32}=1$`)
	hexToken    = regexp.MustCompile(`^(hash=[0-9a-f]{8}|auth=[0-9a-f]{32,})$`)
	identifier  = regexp.MustCompile(`^(\d+|[0-9a-f-]{24,36})$`)
	// A name such as deleteUser may head a page of a manual, so it acts only as a script or before an id.
	verbAndObject = regexp.MustCompile(`^(delete|remove|destroy|approve|unsubscribe)_?[a-z_]{3,}$`)
	idFollows     = regexp.MustCompile(`(?i)^(/\d+($|[/?])|/?\?(.*&)?\w*id=)`)
	marksRead     = regexp.MustCompile(`^mark[-_]?(all[-_]?)?(as[-_]?)?(un)?read$`)
)

// A span is a range of a URL.
type span struct{ start, end int }

// Acts reports whether requesting a URL as a signed-in user may change something.
// A URL is let through if one of the patterns names the part of it that acts.
// Embedded says that a page loads the URL by itself, which is harmless for a static file.
func Acts(link string, embedded bool, include []*regexp.Regexp) bool {
	if embedded && staticEndings[strings.ToLower(path.Ext(urls.Path(link)))] {
		return false
	}
	signs := signsOf(link)
	return len(signs) > 0 && !names(include, link, signs)
}

// LogsOut reports whether a URL has a word for logging out.
func LogsOut(link string) bool { return logout.MatchString(urls.Target(link)) }

// NamesLink reports whether one of the patterns spells out the end of a URL, and not just its folder.
func NamesLink(include []*regexp.Regexp, link string) bool {
	folder := strings.LastIndexByte(strings.TrimSuffix(urls.Path(link), "/"), '/')
	return names(include, link, []span{{len(link) - len(urls.Target(link)) + folder + 1, len(link)}})
}

// names reports whether a pattern matches the URL only as long as the spans keep their spelling.
func names(patterns []*regexp.Regexp, link string, spans []span) bool {
	masked := []byte(link)
	for _, s := range spans {
		for i := s.start; i < s.end; i++ {
			masked[i] = neighbour(link[i])
		}
	}
	return slices.ContainsFunc(patterns, func(re *regexp.Regexp) bool { return re.MatchString(link) && !re.Match(masked) })
}

// neighbour returns another character of the same class, which \w or \d would still match.
func neighbour(c byte) byte {
	switch {
	case c == '9', c == 'z', c == 'Z':
		return c - 1
	case '0' <= c && c < '9', 'a' <= c && c < 'z', 'A' <= c && c < 'Z':
		return c + 1
	}
	return c
}

// signsOf returns the parts of a URL that say that it acts.
func signsOf(link string) (signs []span) {
	target := urls.Target(link)
	at := len(link) - len(target)
	for _, match := range logout.FindAllStringSubmatchIndex(target, -1) {
		signs = append(signs, span{at + match[2], at + match[3]})
	}
	path, query, _ := strings.Cut(target, "?")
	previous, rest := "", strings.TrimSuffix(target, "/")
	for segment := range strings.SplitSeq(path, "/") {
		word := plain(segment)
		isTopic := topicFolders[previous] && rest == segment
		isCall := verbAndObject.MatchString(word) && idFollows.MatchString(link[at+len(segment):])
		if isCall || segmentActs(word, previous) && (!isTopic || strings.Contains(word, ":")) {
			signs = append(signs, span{at, at + len(segment)})
		}
		previous, rest, at = word, rest[min(len(rest), len(segment)+1):], at+len(segment)+1
	}
	for pair := range strings.SplitSeq(strings.ReplaceAll(query, ";", "&"), "&") {
		if parameterActs(plain(pair)) {
			signs = append(signs, span{at, at + len(pair)})
		}
		at += len(pair) + 1
	}
	return signs
}

func plain(escaped string) string {
	if text, err := url.QueryUnescape(escaped); err == nil {
		escaped = text
	}
	return strings.ToLower(escaped)
}

func segmentActs(segment, previous string) bool {
	segment, _, _ = strings.Cut(strings.TrimPrefix(segment, "special:"), ";")
	if ending := path.Ext(segment); scriptEndings[ending] {
		// WordPress lists posts at edit.php, and makes a draft at post-new.php.
		name := strings.TrimSuffix(segment, ending)
		return name != "edit" && verbs[name] || name == "post-new" || destroys(name) || verbAndObject.MatchString(name)
	}
	if marksRead.MatchString(segment) {
		return true
	}
	if identifier.MatchString(previous) {
		words := wordsOf(segment)
		return len(words) == 1 && vagueVerbs[segment] && segment != "post" || len(words) <= 2 && slices.ContainsFunc(words, isVerb) && !strings.Contains(segment, "-")
	}
	return verbs[segment]
}

func parameterActs(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	if list, key, ok := strings.Cut(strings.TrimSuffix(name, "]"), "["); ok && commandParams[list] { // DokuWiki's do[save]
		name, value = list, key
	}
	name = strings.TrimSuffix(name, "[]")
	switch {
	case isToken(pair), verbs[name], actingParams[name], destroys(name):
		return true
	case commandParams[name]:
		return slices.ContainsFunc(wordsOf(value), isCommand)
	case topicParams[name] && !strings.Contains(value, "/"):
		return false
	case strings.Contains(value, "/"): // a route, such as Drupal's ?q=node/7/delete
		return slices.ContainsFunc(strings.Split(strings.TrimPrefix(value, "special:"), "/"), isVerb)
	}
	return verbs[value]
}

func isToken(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	return value != "" && token.MatchString(name) && !cursor.MatchString(name) || joomlaToken.MatchString(pair) || hexToken.MatchString(pair)
}

func isVerb(word string) bool { return verbs[word] }

// isCommand also knows a verb that is run together with its object, as in deletecomment or markpatrolled.
func isCommand(word string) bool {
	for end := len("mark"); end < len(word); end++ {
		if verb := word[:end]; verbs[verb] || verb == "spam" || word == "markpatrolled" {
			return true
		}
	}
	return verbs[word] || vagueVerbs[word] || strings.HasSuffix(word, "delete")
}

// destroys is true of a name such as delete_id or user-remove.
func destroys(name string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return word == "delete" || word == "remove" || word == "trash" || word == "destroy"
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
}

// WithoutTokens returns a URL that is safe to show, with its one-time tokens left out.
func WithoutTokens(link string) string {
	address, query, ok := strings.Cut(link, "?")
	if !ok {
		return link
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, _, _ := strings.Cut(pair, "="); joomlaToken.MatchString(pair) {
			pairs[i] = "…=1"
		} else if isToken(plain(pair)) {
			pairs[i] = name + "=…"
		}
	}
	return address + "?" + strings.Join(pairs, "&")
}
