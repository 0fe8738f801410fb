package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// repository is absolute, since the examples run in other directories.
var repository, _ = filepath.Abs("../..")

// page is a Markdown file.
type page struct {
	// name is relative to the repository.
	name string
	// prose has the lines outside the blocks, and blank ones in their place.
	prose  []string
	blocks []block
}

// block is what stands between two fences.
type block struct {
	line int
	// kind is the first word after the fence, and title the value of title="..." there.
	kind, title, text string
	// output is the block of that kind which follows this one, if any.
	output *string
}

var fence = regexp.MustCompile("^( *)(?:```+|~~~+)(\\w*)(?: title=\"(.+)\")?(.*)\n?$")

func parsePage(name, text string) (page, error) {
	p := page{name: name}
	var open *block
	var indent string
	for line := range strings.Lines(text) {
		p.prose = append(p.prose, "")
		switch m := fence.FindStringSubmatch(line); {
		case m == nil && open == nil:
			p.prose[len(p.prose)-1] = line
		case m == nil:
			open.text += strings.TrimPrefix(line, indent)
		case m[4] != "" || open != nil && m[2] != "":
			return p, fmt.Errorf("%s:%d: unexpected text after a fence", name, len(p.prose))
		case open == nil:
			open, indent = &block{line: len(p.prose), kind: m[2], title: m[3]}, m[1]
		case open.kind == "output" && len(p.blocks) > 0 && p.blocks[len(p.blocks)-1].output == nil:
			p.blocks[len(p.blocks)-1].output, open = &open.text, nil
		default:
			p.blocks, open = append(p.blocks, *open), nil
		}
	}
	if open != nil {
		return p, fmt.Errorf("%s:%d: the block does not end", name, open.line)
	}
	return p, nil
}

func readPages(t *testing.T, patterns ...string) (pages []page) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(repository, pattern))
		if len(paths) == 0 {
			t.Fatalf("there is no %s", pattern)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(t, err)
			p, err := parsePage(filepath.ToSlash(path[len(repository)+1:]), strings.ReplaceAll(string(text), "\r\n", "\n"))
			must(t, err)
			pages = append(pages, p)
		}
	}
	return pages
}

var (
	heading     = regexp.MustCompile(`^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\d _-]`)
	codeSpan    = regexp.MustCompile("`[^`]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]*)\)`)
)

// anchors names the headings as GitHub does.
func (p page) anchors() (all []string) {
	seen := map[string]int{}
	for _, line := range p.prose {
		if m := heading.FindStringSubmatch(line); m != nil {
			name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-")
			if seen[name]++; seen[name] > 1 {
				name = fmt.Sprint(name, "-", seen[name]-1)
			}
			all = append(all, name)
		}
	}
	return all
}

// brokenLinks does not follow those that leave the repository.
func (p page) brokenLinks(pages []page) (broken []string) {
	for i, line := range p.prose {
		for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, ""), -1) {
			if strings.Contains(m[1], "://") {
				continue
			}
			name, anchor, hasAnchor := strings.Cut(m[1], "#")
			if name == "" {
				name = filepath.Base(p.name)
			}
			name = filepath.ToSlash(filepath.Join(filepath.Dir(p.name), name))
			_, err := os.Stat(filepath.Join(repository, name))
			if err != nil || hasAnchor && !slices.ContainsFunc(pages, func(to page) bool { return to.name == name && slices.Contains(to.anchors(), anchor) }) {
				broken = append(broken, fmt.Sprintf("%s:%d: %s", p.name, i+1, m[1]))
			}
		}
	}
	return broken
}

func TestLinks(t *testing.T) {
	pages := readPages(t, "*.md", "docs/*.md")
	readme := strings.Join(readPages(t, "README.md")[0].prose, "")
	for _, p := range pages {
		for _, broken := range p.brokenLinks(pages) {
			t.Errorf("%s leads nowhere", broken)
		}
		if p.name != "README.md" && !strings.Contains(readme, "]("+p.name+")") {
			t.Errorf("the README does not link %s", p.name)
		}
	}

	p, err := parsePage("docs/sql.md", "# The `a.b` part\n[good](#the-ab-part) [good](../LICENSE) `[code](x)`\n[bad](#the-a-b-part) [bad](none.md)")
	must(t, err)
	if got, want := p.brokenLinks([]page{p}), []string{"docs/sql.md:3: #the-a-b-part", "docs/sql.md:3: none.md"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestEveryFlagIsDocumented(t *testing.T) {
	inHelp := regexp.MustCompile(`(?m)^ +(?:-\w, )?--([\w-]+)`)
	for command, name := range map[string]string{
		"serve": "running", "sql": "shell", "import": "import", "export": "loading", "backup": "reliability", "check": "reliability",
	} {
		// The flags that choose a database are the shell's.
		var text string
		for _, p := range readPages(t, "docs/"+name+".md", "docs/shell.md") {
			text += strings.Join(p.prose, "")
		}
		var help strings.Builder
		run(t.Context(), []string{command, "--help"}, nil, &help, &help)
		flags := inHelp.FindAllStringSubmatch(help.String(), -1)
		if len(flags) < 2 {
			t.Errorf("no flags in\n%s", &help)
		}
		for _, m := range flags {
			if m[1] != "help" && !regexp.MustCompile(`--(\[no-\])?`+strings.TrimPrefix(m[1], "no-")+"[ `=]|--"+m[1]+"[ `=]").MatchString(text) {
				t.Errorf("docs/%s.md lacks barge %s --%s", name, command, m[1])
			}
		}
	}
}
