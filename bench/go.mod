module github.com/crawl/crawl/bench

go 1.26.0

require (
	github.com/alitto/pond/v2 v2.7.1
	github.com/panjf2000/ants/v2 v2.12.1
	github.com/crawl/crawl v0.0.0
)

require golang.org/x/sync v0.25.0 // indirect

replace github.com/crawl/crawl => ../
