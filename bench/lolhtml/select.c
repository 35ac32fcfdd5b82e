// Prints the text that a CSS selector matches in a folder's pages, with lol-html, which builds no tree.
// The pages are those that crawl has listed, so that both read the same.
// usage: lolhtml SELECTOR FOLDER URL-LIST
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <lol_html.h>

static lol_html_rewriter_directive_t print_text(lol_html_text_chunk_t *chunk, void *unused) {
  lol_html_text_chunk_content_t text = lol_html_text_chunk_content_get(chunk);
  fwrite(text.data, 1, text.len, stdout);
  return LOL_HTML_CONTINUE;
}

static void discard(const char *chunk, size_t length, void *unused) {}

// file_of turns a URL into the name of its file within the folder, in place.
static char *file_of(char *url) {
  char *name = strchr(strstr(url, "//") + 2, '/') + 1, *to = name;
  for (char *from = name; !strchr("?\n", *from); to++)
    if (*from == '%' && sscanf(from + 1, "%2hhx", (unsigned char *)to) == 1)
      from += 3;
    else
      *to = *from++;
  strcpy(to, to[-1] == '/' ? "index.html" : "");
  return name;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    puts("lol-html " VERSION);
    return argc == 2 ? 0 : 2;
  }
  FILE *list = fopen(argv[3], "r");
  lol_html_selector_t *selector = lol_html_selector_parse(argv[1], strlen(argv[1]));
  if (!list || !selector || chdir(argv[2]) != 0) {
    fputs("lolhtml: bad selector, folder or list\n", stderr);
    return 2;
  }
  lol_html_rewriter_builder_t *builder = lol_html_rewriter_builder_new();
  lol_html_rewriter_builder_add_element_content_handlers(builder, selector, NULL, NULL, NULL, NULL, print_text, NULL);

  static char url[PATH_MAX + sizeof "index.html"], chunk[1 << 16];
  while (fgets(url, PATH_MAX, list)) {
    char *name = file_of(url);
    int file = strstr(name, ".htm") ? open(name, O_RDONLY) : -1;
    if (file < 0)
      continue; // no page, or a broken link
    lol_html_rewriter_t *rewriter =
        lol_html_rewriter_build(builder, "utf-8", 5, (lol_html_memory_settings_t){1024, SIZE_MAX}, discard, NULL, false);
    int failed = 0;
    for (ssize_t n; !failed && (n = read(file, chunk, sizeof chunk)) > 0;)
      failed = lol_html_rewriter_write(rewriter, chunk, n);
    if (failed || lol_html_rewriter_end(rewriter)) {
      fprintf(stderr, "lolhtml: cannot parse %s\n", name);
      return 2;
    }
    lol_html_rewriter_free(rewriter);
    close(file);
    putchar('\n');
  }
}
