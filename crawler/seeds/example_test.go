package seeds_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/crawl/crawl/crawler/seeds"
)

func ExampleRead() {
	list := strings.NewReader("Name;Website\nTea;https://tea.example/\nCoffee;coffee.example\n")
	if err := seeds.Read(list, "shops.csv", func(seed string) { fmt.Println(seed) }, func(err error) { fmt.Println(err) }); err != nil {
		log.Fatal(err)
	}
	// Output:
	// https://tea.example/
	// coffee.example
}
