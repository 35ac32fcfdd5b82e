package job_test

import (
	"context"
	"log"
	"os"

	"github.com/crawl/crawl/job"
)

func ExampleRun() {
	spec := job.Spec{Seeds: []string{"../testdata/site"}, Depth: new(0), Task: &job.List{Format: "urls"}}
	if _, err := job.Run(context.Background(), spec, job.Env{Stdout: os.Stdout}); err != nil {
		log.Fatal(err)
	}
	// Output: http://site.invalid/
}
